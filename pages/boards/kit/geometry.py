"""Gaussians in the plane: ellipses, the points that steer them, boundaries and projections."""

import numpy as np
from contourpy import contour_generator

from lrcore.classes.error import Models
from lrcore.classes.gaussian import Gaussian

_TURN = np.linspace(0, 2 * np.pi, 49)
_RING = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def ellipse(p: Gaussian, deviations: float) -> np.ndarray:
    return p.mean + deviations * _RING @ p.root.T


def grips(p: Gaussian) -> np.ndarray:
    """The mean, then for each variable a point two standard deviations out.

    They are the columns of the Cholesky factor, so each shape has exactly one set of grips.
    """
    return p.mean + np.vstack([np.zeros(p.dim), 2 * p.root.T])


def move_grip(p: Gaussian, grip: int, to: np.ndarray) -> Gaussian:
    """The Gaussian with one grip moved. A spread can shrink to a tenth in one move, not vanish."""
    if grip == 0:
        return Gaussian(to, p.cov)
    root, column = p.root.copy(), grip - 1
    root[column:, column] = (to - p.mean)[column:] / 2
    root[column, column] = max(root[column, column], min(0.1, p.root[column, column]))
    return Gaussian(p.mean, root @ root.T)


def extent(*classes: Gaussian) -> np.ndarray:
    """d × 2: for each variable, a range that holds the classes out to 2.5 deviations."""
    ends = [c.mean + side * np.sqrt(np.diag(c.cov)) for c in classes for side in (-2.5, 2.5)]
    return np.column_stack([np.min(ends, axis=0), np.max(ends, axis=0)])


def grid(window: np.ndarray, across: int, up: int) -> np.ndarray:
    """up × across × 2 points that cover a 2 × 2 window."""
    (left, right), (low, high) = window
    return np.stack(np.meshgrid(np.linspace(left, right, across), np.linspace(low, high, up)), -1)


def contours(points: np.ndarray, values: np.ndarray, level: float) -> list[np.ndarray]:
    """The paths on a `grid` along which `values` equals `level`."""
    tracer = contour_generator(points[..., 0], points[..., 1], values, line_type="Separate")
    return [np.asarray(path, dtype=np.float32) for path in tracer.lines(level)]


def regions(points: np.ndarray, values: np.ndarray) -> list[np.ndarray]:
    """Paths round where `values` is positive, closed along the `grid`'s edge so they can fill."""
    framed = np.pad(points, [(1, 1), (1, 1), (0, 0)], mode="edge")
    return contours(framed, np.pad(values, 1, constant_values=-1), 0)


def log_ratio(models: Models, points: np.ndarray) -> np.ndarray:
    return models[0].logpdf(points) - models[1].logpdf(points)


def crossings(x: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Where a finely sampled curve changes sign."""
    i = np.flatnonzero(np.diff(values > 0))
    return x[i] - values[i] * (x[i + 1] - x[i]) / (values[i + 1] - values[i])


def telling_plane(p: Gaussian, q: Gaussian) -> np.ndarray:
    """A 2 × d projection: Fisher's direction, then the one in which the spreads differ most."""
    white = Gaussian(p.mean, (p.cov + q.cov) / 2).whitener
    gap, contrast = white @ (q.mean - p.mean), white @ (p.cov - q.cov) @ white.T
    rest = np.eye(p.dim)
    found = []
    if gap.any():
        found.append(gap / np.linalg.norm(gap))
        rest = np.linalg.svd(gap[None])[2][1:]
    sizes, axes = np.linalg.eigh(rest @ contrast @ rest.T)
    found += list((axes.T @ rest)[np.argsort(-np.abs(sizes))])
    return np.array(found[:2]) @ white


def project(p: Gaussian, plane: np.ndarray, origin: np.ndarray) -> Gaussian:
    return Gaussian(plane @ (p.mean - origin), plane @ p.cov @ plane.T)
