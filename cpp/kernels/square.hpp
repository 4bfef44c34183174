// Single passes over a user's dense matrices, which NumPy would make several times over.
#pragma once

#include <cmath>

#include "kernels/blocks.hpp"

namespace kronlink {

constexpr Index kSquareTile = 64;

// Returns the largest visit(i, first, a[i] + first, column i of a from `first` on, count), over
// runs of the rows of `a`. With `upper_only` the runs start at the row's tile.
template <class Visit>
double max_with_transpose(View<const double> a, bool upper_only, const Team& team,
                          const Visit& visit) {
  std::vector<Buffer> scratch(team.threads);
  std::vector<double> largest(team.threads);
  team.for_tiles(a.rows, kSquareTile, [&](Index begin, Index end, int worker) {
    const Index span = std::min<Index>(a.cols, 512), stride = span + 8;
    for (Index first = upper_only ? begin : 0; first < a.cols; first += span) {
      const Index count = std::min(span, a.cols - first);
      const View<double> turned{scratch[worker].reserve<double>(kSquareTile * stride), end - begin,
                                count, stride};
      transpose(a.block(first, begin, count, end - begin), turned);
      largest[worker] = vectorised([&] {
        double found = largest[worker];
        for (Index i = begin; i < end; ++i) {
          found = std::max(found, visit(i, first, a[i] + first, turned[i - begin], count));
        }
        return found;
      });
    }
  });
  return *std::max_element(largest.begin(), largest.end());
}

// out = (a + aᵀ) / 2. Returns the largest |a - out|, or infinity if an entry is not finite.
inline double symmetrise(View<const double> a, View<double> out, const Team& team) {
  const auto mean = [=](Index i, Index first, const double* row, const double* col, Index count) {
    double* to = out[i] + first;
    double gap = 0, poison = 0;
#pragma omp simd reduction(max : gap) reduction(+ : poison)
    for (Index j = 0; j < count; ++j) {
      to[j] = 0.5 * row[j] + 0.5 * col[j];
      const double own = std::abs(0.5 * row[j] - 0.5 * col[j]);
      gap = own > gap ? own : gap;
      poison += 0 * own;
    }
    return poison == 0 ? gap : HUGE_VAL;
  };
  return max_with_transpose(a, false, team, mean);
}

// Whether a = aᵀ, where NaN equals NaN.
inline bool is_symmetric(View<const double> a, const Team& team) {
  const auto differ = [](Index, Index, const double* row, const double* col, Index count) {
    Index found = 0;
#pragma omp simd reduction(+ : found)
    for (Index j = 0; j < count; ++j) {
      found += (row[j] != col[j]) & ((row[j] == row[j]) | (col[j] == col[j]));
    }
    return static_cast<double>(found);
  };
  return max_with_transpose(a, true, team, differ) == 0;
}

}  // namespace kronlink
