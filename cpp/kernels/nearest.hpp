// The largest entries of each row of a product of sparse matrices, without the product.
#pragma once

#include <functional>

#include "kernels/accumulator.hpp"
#include "kernels/team.hpp"

namespace kronlink {

// Keeps the k largest entries and those that tie with the last, unless that makes more than `most`:
// then the whole tie is left out, since any part of it would depend on the order of the nodes.
inline void keep_nearest(SparseRow<double>& row, Index k, Index most) {
  constexpr double kRounding = 1e-9;
  if (std::ssize(row) <= k) return;
  std::ranges::nth_element(row, row.begin() + (k - 1), std::greater<>(), &Entry<double>::value);
  const double last = row[k - 1].value;
  std::erase_if(row, [=](const auto& entry) { return entry.value < last * (1 - kRounding); });
  if (std::ssize(row) <= most) return;
  std::erase_if(row, [=](const auto& entry) { return entry.value <= last * (1 + kRounding); });
}

struct SparseRows {
  std::vector<Index> lengths;
  std::vector<std::int32_t> indices;
  std::vector<double> values;
};

// Each row's nearest positive entries of left times right, off the diagonal.
inline SparseRows nearest_of_product(const Csr<double>& left, const Csr<double>& right, Index k,
                                     Index most, const Team& team) {
  constexpr Index tile = 64;
  SparseRows result{std::vector<Index>(left.rows), {}, {}};
  std::vector<SparseRow<double>> tiles(ceil_div(left.rows, tile));
  std::vector<Accumulator<double>> sums(team.threads, Accumulator<double>(right.cols));
  std::vector<SparseRow<double>> lines(team.threads);
  team.for_tiles(left.rows, tile, [&](Index begin, Index end, int worker) {
    SparseRow<double>&line = lines[worker], &kept = tiles[begin / tile];
    for (Index row = begin; row < end; ++row) {
      for (Index e = left.starts[row]; e < left.starts[row + 1]; ++e) {
        sums[worker].add_row(right, left.indices[e], left.values[e]);
      }
      sums[worker].drain(line);
      std::erase_if(line,
                    [=](const auto& entry) { return entry.index == row || !(entry.value > 0); });
      keep_nearest(line, k, most);
      result.lengths[row] = std::ssize(line);
      kept.insert(kept.end(), line.begin(), line.end());
    }
  });
  for (const SparseRow<double>& kept : tiles) {
    for (const auto [index, value] : kept) {
      result.indices.push_back(index);
      result.values.push_back(value);
    }
  }
  return result;
}

}  // namespace kronlink
