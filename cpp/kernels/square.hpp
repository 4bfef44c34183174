// Single passes over a user's dense matrices, which NumPy would make several times over.
#pragma once

#include <cmath>
#include <span>

#include "kernels/blas.hpp"
#include "kernels/blocks.hpp"

namespace kronlink {

constexpr Index kSquareTile = 64;

// Adds visit(i, first, a[i] + first, column i of a from `first` on, count) over the rows of `a`,
// where first is 0, or for `upper_only` the start of the row's tile.
template <class Visit>
Index sum_with_transpose(View<const double> a, bool upper_only, const Team& team,
                         const Visit& visit) {
  std::vector<Buffer> scratch(team.threads);
  return team.sum_tiles(a.rows, kSquareTile, [&](Index begin, Index end, int worker) {
    constexpr Index span = 512;
    Index total = 0;
    for (Index first = upper_only ? begin : 0; first < a.cols; first += span) {
      const Index count = std::min(span, a.cols - first);
      const View<double> turned{scratch[worker].reserve<double>(kSquareTile * (span + 8)),
                                end - begin, count, span + 8};
      transpose(a.block(first, begin, count, end - begin), turned);
      total += vectorised([&] {
        Index found = 0;
        for (Index i = begin; i < end; ++i) {
          found += visit(i, first, a[i] + first, turned[i - begin], count);
        }
        return found;
      });
    }
    return total;
  });
}

// out = (a + aᵀ) / 2. Returns the number of its entries that are not finite.
inline Index symmetrise(View<const double> a, View<double> out, const Team& team) {
  const auto mean = [=](Index i, Index first, const double* row, const double* col, Index count) {
    double* to = out[i] + first;
    Index bad = 0;
#pragma omp simd reduction(+ : bad)
    for (Index j = 0; j < count; ++j) {
      to[j] = 0.5 * row[j] + 0.5 * col[j];
      bad += !(to[j] - to[j] == 0);
    }
    return bad;
  };
  return sum_with_transpose(a, false, team, mean);
}

// Whether a = aᵀ, where NaN equals NaN.
inline bool is_symmetric(View<const double> a, const Team& team) {
  const auto differ = [](Index, Index, const double* row, const double* col, Index count) {
    Index found = 0;
#pragma omp simd reduction(+ : found)
    for (Index j = 0; j < count; ++j) {
      found += (row[j] != col[j]) & ((row[j] == row[j]) | (col[j] == col[j]));
    }
    return found;
  };
  return sum_with_transpose(a, true, team, differ) == 0;
}

}  // namespace kronlink
