"""The static host: the same boards, worked out in the visitor's browser under Pyodide."""
