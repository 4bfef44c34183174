// Single cells of a product of matrices, without the product.
#pragma once

#include <span>

#include "kernels/accumulator.hpp"
#include "kernels/team.hpp"

namespace kronlink {

// out[e] = (left[0] left[1] ... rightᵀ)[rows[e], cols[e]]. A run of pairs from one row shares the
// work on the left.
inline void chain_at(const std::vector<Csr<double>>& left, const Csr<double>& right,
                     std::span<const Index> rows, std::span<const Index> cols, const Team& team,
                     double* out) {
  Index widest = 0;
  for (const Csr<double>& matrix : left) widest = std::max(widest, matrix.cols);
  std::vector<Accumulator<double>> sums(team.threads, Accumulator<double>(widest));
  team.for_tiles(std::ssize(rows), 2048, [&](Index begin, Index end, int worker) {
    Accumulator<double>& sum = sums[worker];
    SparseRow<double> line;
    for (Index e = begin; e < end; ++e) {
      if (e == begin || rows[e] != rows[e - 1]) {
        sum.drain(line);
        sum.add_row(left[0], rows[e], 1);
        for (std::size_t step = 1; step < left.size(); ++step) {
          sum.drain(line);
          for (const auto [index, value] : line) sum.add_row(left[step], index, value);
        }
      }
      out[e] = sum.dot(right, cols[e]);
    }
    sum.drain(line);
  });
}

// out[e] = (left rightᵀ)[rows[e], cols[e]]
inline void dots_at(View<const float> left, View<const float> right, std::span<const Index> rows,
                    std::span<const Index> cols, const Team& team, double* out) {
  team.for_tiles(std::ssize(rows), 2048, [&](Index begin, Index end, int) {
    vectorised([=] {
      for (Index e = begin; e < end; ++e) {
        if (e + 4 < end) prefetch(right[cols[e + 4]], right.cols);
        const float *a = left[rows[e]], *b = right[cols[e]];
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (Index j = 0; j < left.cols; ++j) sum += a[j] * b[j];
        out[e] = sum;
      }
    });
  });
}

}  // namespace kronlink
