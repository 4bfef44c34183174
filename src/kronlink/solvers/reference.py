"""Link Propagation in plain NumPy, to be read beside Kashima et al. (2009).

It shares no arithmetic with the native solver, which it cross-checks.
"""

import numpy as np

from kronlink._types import Floats


def mode_product(tensor: Floats, matrix: Floats, mode: int) -> Floats:
    """Multiply the fibres along `mode` by `matrix`, as in (4.11)."""
    return np.moveaxis(np.tensordot(matrix, tensor, axes=(1, mode)), 0, mode)


def split_laplacian(w: Floats, normalized: bool) -> tuple[Floats, Floats]:
    """Return the two terms of a mode's Laplacian: D and W, or I and S."""
    degrees = w.sum(axis=1)
    if not normalized:
        return np.diag(degrees), w
    w = w + np.diag(degrees == 0)  # a node similar to nothing has S_ii = 1
    roots = np.sqrt(w.sum(axis=1))
    return np.eye(len(w)), w / np.outer(roots, roots)


def laplacian(b: Floats, terms: list[tuple[Floats, Floats]], kronecker: str) -> Floats:
    """Apply the Laplacian of the Kronecker sum (4.17) or product (4.16)."""
    if kronecker == "sum":
        x, z, y = (mode_product(b, d - w, mode) for mode, (d, w) in enumerate(terms))
        return x + z + y
    by_degrees = by_similarities = b
    for mode, (d, w) in enumerate(terms):
        by_degrees = mode_product(by_degrees, d, mode)
        by_similarities = mode_product(by_similarities, w, mode)
    return by_degrees - by_similarities


def solve(
    targets: Floats,
    g: Floats,
    similarities: list[Floats],
    *,
    kronecker: str,
    normalized: bool,
    sigma: float,
    tol: float,
    max_iter: int,
) -> tuple[Floats, int, float]:
    """Run Algorithm 2. Return F, the number of iterations and the true relative residual."""
    terms = [split_laplacian(w, normalized) for w in similarities]

    def a(b: Floats) -> Floats:
        return sigma * laplacian(b, terms, kronecker) + g * b

    scale = np.linalg.norm(targets) or 1.0
    f = targets.copy()
    p = r = targets - a(f)
    steps = 0
    while np.linalg.norm(r) > tol * scale and steps < max_iter:
        q = a(p)
        before = np.vdot(r, r)
        alpha = before / np.vdot(p, q)
        f += alpha * p
        r = r - alpha * q
        p = r + np.vdot(r, r) / before * p
        steps += 1
        if np.linalg.norm(r) <= tol * scale:  # r drifts from the true residual: start again from it
            p = r = targets - a(f)
    return f, steps, float(np.linalg.norm(targets - a(f)) / scale)
