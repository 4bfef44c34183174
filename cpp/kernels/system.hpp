// The linear system (diag(g) + sigma (D - W)) F = F*, where W is a Kronecker sum or product.
#pragma once

#include <optional>

#include "kernels/coupling.hpp"

namespace kronlink {

// One number for each row, type and column.
using ModeVectors = std::array<std::span<const double>, 3>;

struct System {
  Layout layout;
  Kronecker kronecker = Kronecker::sum;
  Factors factors;
  // A cheaper, nearby W. Steps taken with it are corrected with `factors`.
  std::optional<Factors> sketches;
  ModeVectors degrees, diagonals;  // of D and of W
  // Their outer product is a vector that D - W maps to zero, or is zero itself.
  ModeVectors flat;
  double sigma = 0, mu = 1;
  Cells cells;  // g is 1 on known cells and mu on the others
  // F* is scale * value + offset on the known cells of `targets`, and 0 on the others.
  Cells targets;
  double target_scale = 1, target_offset = 0;
};

// The diagonal parts of a system along one line. They are cheaper to recompute than to load.
template <class T>
struct LineDiagonal {
  const T *weights, *col_degrees, *col_diagonals, *col_flat;
  T degree_base, degree_scale, self_base, self_scale, flat_scale;

  T flat(Index j) const { return flat_scale * col_flat[j]; }
  T degree(Index j) const { return degree_base + degree_scale * col_degrees[j]; }
  // g + sigma D
  T outer(Index j) const { return weights[j] + degree(j); }
  // The diagonal of the whole matrix, which rounding must not take below g.
  T jacobi(Index j) const {
    const T laplacian = degree(j) - (self_base + self_scale * col_diagonals[j]);
    return weights[j] + (laplacian > 0 ? laplacian : T{0});
  }
};

// Which cells are known. At mu = 1 that makes no difference, and nothing is stored.
class KnownMask {
 public:
  KnownMask(const System& system, const Team& team) : shape_(system.layout.shape) {
    if (system.mu == 1) return;
    known_ = storage_.reserve<std::uint8_t>(shape_.size());
    team.for_tiles(shape_.rows, 64, [&](Index begin, Index end, int) {
      for (Index row = begin; row < end; ++row) {
        for (Index type = 0; type < shape_.types; ++type) {
          system.cells.fill_line(row, type, system.layout.first_col(row),
                                 known_ + shape_.offset(row, type),
                                 [](double state) -> std::uint8_t { return !std::isnan(state); });
        }
      }
    });
  }

  const std::uint8_t* line(Index row, Index type) const {
    return known_ + shape_.offset(row, type);
  }

 private:
  Shape shape_;
  Buffer storage_;
  std::uint8_t* known_ = nullptr;
};

template <class T>
class Diagonal {
 public:
  Diagonal(const System& system, const KnownMask& mask, const Team& team)
      : system_(system),
        mask_(mask),
        weights_(team.threads, std::vector<T>(system.layout.shape.cols, T{1})),
        col_degrees_(system.degrees[2].begin(), system.degrees[2].end()),
        col_diagonals_(system.diagonals[2].begin(), system.diagonals[2].end()),
        col_flat_(system.flat[2].begin(), system.flat[2].end()) {}

  // The result holds until this worker asks for another line.
  LineDiagonal<T> line(Index row, Index type, int worker) {
    T* weights = weights_[worker].data();
    if (system_.mu != 1) {
      // Compilers do not vectorise a sum that reads bytes, so they are widened here.
      vectorised([=, known = mask_.line(row, type), first = system_.layout.first_col(row),
                  last = system_.layout.shape.cols, mu = static_cast<T>(system_.mu)] {
        for (Index j = first; j < last; ++j) weights[j] = known[j] + (1 - known[j]) * mu;
      });
    }
    const auto [degree_base, degree_scale] = combine(system_.degrees, row, type);
    const auto [self_base, self_scale] = combine(system_.diagonals, row, type);
    return {weights,
            col_degrees_.data(),
            col_diagonals_.data(),
            col_flat_.data(),
            degree_base,
            degree_scale,
            self_base,
            self_scale,
            static_cast<T>(system_.flat[0][row] * system_.flat[1][type])};
  }

 private:
  // Sigma times the sum or product of three mode vectors, as base + scale * column's entry.
  std::pair<T, T> combine(const ModeVectors& modes, Index row, Index type) const {
    const double a = modes[0][row], b = modes[1][type], sigma = system_.sigma;
    if (system_.kronecker == Kronecker::product) return {T{0}, static_cast<T>(sigma * a * b)};
    return {static_cast<T>(sigma * (a + b)), static_cast<T>(sigma)};
  }

  const System& system_;
  const KnownMask& mask_;
  std::vector<std::vector<T>> weights_;
  std::vector<T> col_degrees_, col_diagonals_, col_flat_;
};

}  // namespace kronlink
