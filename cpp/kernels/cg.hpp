// Preconditioned conjugate gradients, in three fused passes an iteration. The preconditioner is the
// diagonal, plus an exact solve along the flat vector v, for which the diagonal is far too large.
#pragma once

#include "kernels/system.hpp"

namespace kronlink {

struct Dots {
  double squares = 0, rz = 0, rv = 0;
  Dots operator+(Dots other) const {
    return {squares + other.squares, rz + other.rz, rv + other.rv};
  }
};

// Adds line(row, type, worker) over all lines.
template <class Line>
auto sum_lines(const Shape& shape, const Team& team, const Line& line) {
  const Index tile = std::min(ceil_div(1 << 16, shape.types * shape.cols), ceil_div(shape.rows, 2));
  return team.sum_tiles(shape.rows, tile, [&](Index begin, Index end, int worker) {
    decltype(line(begin, begin, worker)) total{};
    for (Index row = begin; row < end; ++row) {
      for (Index type = 0; type < shape.types; ++type) total = total + line(row, type, worker);
    }
    return total;
  });
}

// The residual, direction and product have precision T. The solution always adds up in double.
template <class T>
class ConjugateGradients {
 public:
  ConjugateGradients(const System& system, const KnownMask& mask, const Team& team, double* x, T* r,
                     T* p, T* q)
      : layout_(system.layout),
        sigma_(static_cast<T>(system.sigma)),
        diagonal_(system, mask, team),
        team_(team),
        x_(x),
        r_(r),
        p_(p),
        q_(q) {}

  // Iterates from the residual in r until its norm is at most `goal`, `limit` steps are taken or
  // rounding breaks the method down. `unit` is the true size of 1 in r. Returns the steps taken.
  Index run(Coupling<T>& coupling, double unit, double goal, Index limit,
            const std::function<void(double)>& on_step) {
    double rz = first_direction();
    for (Index step = 1; step <= limit; ++step) {
      const double alpha = rz / multiply(coupling);
      if (!(alpha > 0 && std::isfinite(alpha))) return step - 1;
      const Dots dots = update_residual(static_cast<T>(alpha));
      const double along_flat = dots.rv * flat_weight_, next_rz = dots.rz + along_flat * dots.rv;
      const bool last = step == limit || !(unit * std::sqrt(dots.squares) > goal);
      advance(unit * static_cast<T>(alpha), static_cast<T>(next_rz / rz),
              static_cast<T>(along_flat), last);
      on_step(unit * std::sqrt(dots.squares));
      if (last) return step;
      rz = next_rz;
    }
    return 0;
  }

 private:
  // Adds run(diagonal, line's offset, first, last) over all stored cells.
  template <class Run>
  auto sum_cells(const Run& run) {
    return sum_lines(layout_.shape, team_, [&](Index row, Index type, int worker) {
      const LineDiagonal<T> diagonal = diagonal_.line(row, type, worker);
      const Index offset = layout_.shape.offset(row, type);
      return layout_.sum_line(row, [&](Index first, Index last) {
        return vectorised([=] { return run(diagonal, offset, first, last); });
      });
    });
  }

  // The same for sums that steer the method, which must cover every process's cells.
  template <class Run>
  Dots sum_dots(const Run& run) {
    const Dots own = sum_cells(run);
    std::array sums{own.squares, own.rz, own.rv};
    if (layout_.peers) layout_.peers->add_up(sums);
    return {sums[0], sums[1], sums[2]};
  }

  double first_direction() {
    const Dots dots =
        sum_dots([r = r_, p = p_](LineDiagonal<T> d, Index at, Index first, Index last) {
          double vav = 0, rz = 0, rv = 0;
#pragma omp simd reduction(+ : vav, rz, rv)
          for (Index j = first; j < last; ++j) {
            const T z = r[at + j] / d.jacobi(j), v = d.flat(j);
            p[at + j] = z;
            vav += double{v} * (d.weights[j] * v);
            rz += double{r[at + j]} * z;
            rv += double{r[at + j]} * v;
          }
          return Dots{vav, rz, rv};
        });
    if (dots.squares == 0) return dots.rz;
    flat_weight_ = 1 / dots.squares;
    const auto along_flat = static_cast<T>(dots.rv * flat_weight_);
    sum_cells([=, p = p_](LineDiagonal<T> d, Index at, Index first, Index last) {
#pragma omp simd
      for (Index j = first; j < last; ++j) p[at + j] += along_flat * d.flat(j);
      return 0;
    });
    return dots.rz + along_flat * dots.rv;
  }

  // q = A p. Returns p . q.
  double multiply(Coupling<T>& coupling) {
    return coupling.apply(p_, q_, [&](Index row, Index type, const T* coupled, int worker) {
      const LineDiagonal<T> line = diagonal_.line(row, type, worker);
      const Index at = layout_.shape.offset(row, type);
      return layout_.sum_line(row, [&](Index first, Index last) {
        return vectorised([=, p = p_ + at, q = q_ + at, sigma = sigma_] {
          const LineDiagonal<T> d = line;
          double pq = 0;
#pragma omp simd reduction(+ : pq)
          for (Index j = first; j < last; ++j) {
            const T product = d.outer(j) * p[j] - sigma * coupled[j];
            q[j] = product;
            pq += double{p[j]} * product;
          }
          return pq;
        });
      });
    });
  }

  Dots update_residual(T alpha) {
    return sum_dots([=, r = r_, q = q_](LineDiagonal<T> d, Index at, Index first, Index last) {
      double rr = 0, rz = 0, rv = 0;
#pragma omp simd reduction(+ : rr, rz, rv)
      for (Index j = first; j < last; ++j) {
        const T residual = r[at + j] - alpha * q[at + j];
        r[at + j] = residual;
        rr += double{residual} * residual;
        rz += double{residual} * (residual / d.jacobi(j));
        rv += double{residual} * d.flat(j);
      }
      return Dots{rr, rz, rv};
    });
  }

  // Moves x along p, and turns p unless this step is the last.
  void advance(double length, T beta, T along_flat, bool last_step) {
    sum_cells([=, x = x_, r = r_, p = p_](LineDiagonal<T> d, Index at, Index first, Index last) {
      if (last_step) {
#pragma omp simd
        for (Index j = first; j < last; ++j) x[at + j] += length * p[at + j];
        return 0;
      }
#pragma omp simd
      for (Index j = first; j < last; ++j) {
        x[at + j] += length * p[at + j];
        p[at + j] = r[at + j] / d.jacobi(j) + along_flat * d.flat(j) + beta * p[at + j];
      }
      return 0;
    });
  }

  Layout layout_;
  T sigma_;
  Diagonal<T> diagonal_;
  const Team& team_;
  double* x_;
  T *r_, *p_, *q_;
  double flat_weight_ = 0;  // 1 / (v . A v)
};

}  // namespace kronlink
