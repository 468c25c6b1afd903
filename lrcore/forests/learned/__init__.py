"""Forests learned from an array of rows. Start with `nested`, and then `curves`.

`x` is rows × columns of numbers, with NaN for gaps, and `y` is each row's class number. A family
(`gaussian` or `binned`) encodes `x` as `rows`, and expands those into features `z`.
"""
