"""Other ways to solve a workload, written as a careful NumPy user would. Each returns F."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

TOL = 1e-6


class Problem:
    """The system of a workload over types × rows × columns, in float64."""

    def __init__(self, work):
        links = np.ascontiguousarray(np.moveaxis(np.atleast_3d(work.links), 2, 0))
        is_link, is_nonlink = links == 1, links == 0
        n_links, n_nonlinks = np.count_nonzero(is_link), np.count_nonzero(is_nonlink)
        self.b = is_nonlink * (-(n_links + n_nonlinks) / n_nonlinks)
        self.b[is_link] = (n_links + n_nonlinks) / n_links
        self.g = 1.0 if work.mu == 1 else np.where(is_link | is_nonlink, 1.0, work.mu)
        self.work, self.types, self.symmetric = work, len(links), work.cols is None
        self.wx, self.wy = work.rows, work.rows if self.symmetric else work.cols
        self.dx, self.dy = self.wx.sum(axis=1), self.wy.sum(axis=1)
        self.is_sum = work.kronecker == "sum"
        assert self.is_sum or self.types == 1
        # Types have a similarity of all ones, whose Laplacian is T I - 1.
        if self.is_sum:
            degrees = self.dx[:, None] + (self.dy + (self.types if self.types > 1 else 0))
        else:
            degrees = np.outer(self.dx, self.dy)
        self.outer = self.g + work.sigma * degrees
        self.scaled_wx = work.sigma * self.wx
        self.scaled_wy = self.scaled_wx if self.symmetric else work.sigma * self.wy

    def apply(self, f, shortcut=False):
        out = self.outer * f
        for result, one in zip(out, f, strict=True):
            left = self.scaled_wx @ one
            if not self.is_sum:
                result -= left @ self.wy
                continue
            result -= left
            result -= left.T if shortcut and self.symmetric else one @ self.scaled_wy
        if self.types > 1:
            out -= self.work.sigma * f.sum(axis=0)
        return out

    def diagonal(self):
        x, y = self.wx.diagonal()[:, None], self.wy.diagonal()
        return self.outer - self.work.sigma * (x + y + (self.types > 1) if self.is_sum else x * y)

    def as_scores(self, f):
        return np.moveaxis(f.reshape(self.b.shape), 0, 2).reshape(self.work.links.shape)

    def residual(self, scores):
        f = np.ascontiguousarray(np.moveaxis(np.atleast_3d(scores), 2, 0))
        return np.linalg.norm(self.b - self.apply(f)) / np.linalg.norm(self.b)


def paper(work):
    """Algorithm 2 with the vec-trick."""
    problem = Problem(work)
    f = problem.b.copy()
    r = problem.b - problem.apply(f)
    p, squares, goal = r.copy(), np.vdot(r, r), TOL**2 * np.vdot(f, f)
    while squares > goal:
        q = problem.apply(p)
        alpha = squares / np.vdot(p, q)
        f += alpha * p
        q *= alpha
        r -= q
        before, squares = squares, np.vdot(r, r)
        p *= squares / before
        p += r
    return problem.as_scores(f)


def _scipy_cg(problem, matvec, precondition=None):
    shape = (problem.b.size,) * 2
    operator = LinearOperator(shape, matvec, dtype=float)
    inverse = precondition and LinearOperator(shape, precondition, dtype=float)
    f, failed = cg(operator, problem.b.ravel(), rtol=TOL, M=inverse)
    assert not failed
    return problem.as_scores(f)


def with_pykronecker(work):
    """SciPy's cg on pykronecker's operators, for one type and dense similarities."""
    from pykronecker import KroneckerProduct, KroneckerSum

    problem = Problem(work)
    coupling = (KroneckerSum if problem.is_sum else KroneckerProduct)([problem.wx, problem.wy])
    outer = problem.outer.ravel()
    return _scipy_cg(problem, lambda f: outer * f - work.sigma * (coupling @ f))


def expert_cg(work):
    """SciPy's cg with a diagonal preconditioner and the symmetry shortcut."""
    problem = Problem(work)
    inverse = np.broadcast_to(1 / problem.diagonal(), problem.b.shape).ravel()
    return _scipy_cg(
        problem,
        lambda f: problem.apply(f.reshape(problem.b.shape), shortcut=True).ravel(),
        lambda r: inverse * r,
    )


def expert_eigh(work):
    """Use the closed form of the sum at mu = 1, for one type."""
    problem = Problem(work)

    def spectrum(degrees, w):
        return np.linalg.eigh(np.diag(degrees) - (w.toarray() if sparse.issparse(w) else w))

    a, u = spectrum(problem.dx, problem.wx)
    b, v = (a, u) if problem.symmetric else spectrum(problem.dy, problem.wy)
    turned = u.T @ problem.b[0] @ v
    turned /= 1 + work.sigma * (a[:, None] + b)
    return problem.as_scores(u @ turned @ v.T)


def applicable(work):
    """Return the rivals that can solve a workload, by name."""
    rivals = {"expert cg": expert_cg}
    if work.kronecker == "sum" and work.mu == 1:
        rivals["expert eigh"] = expert_eigh
    if not sparse.issparse(work.rows):
        rivals |= {"paper": paper, "pykronecker": with_pykronecker}
    return rivals
