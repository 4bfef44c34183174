// Single rows of F = sum over a and b of weight[a][b] Rᵃ A Cᵇ, where R, A and C are sparse and
// non-negative. Each step keeps its largest entries only, so no score comes out too high.
#pragma once

#include <span>

#include "kernels/accumulator.hpp"
#include "kernels/team.hpp"

namespace kronlink {

struct Series {
  // A long row holds its largest entries first.
  Csr<float> row_graph, links, col_graph;
  View<const double> weights;
};

// Keeps the `count` largest entries. Ties go by position.
inline void keep_largest(SparseRow<float>& row, Index count) {
  if (std::ssize(row) <= count) return;
  std::nth_element(row.begin(), row.begin() + count, row.end(), [](const auto& a, const auto& b) {
    return a.value > b.value || (a.value == b.value && a.index < b.index);
  });
  row.resize(count);
}

class RowSolver {
 public:
  RowSolver(const Series& series, Index width)
      : series_(series),
        least_width_(width),
        sums_(std::max(series.links.rows, series.links.cols)),
        walks_(series.weights.rows) {}

  // Leaves the row in sums(), which the caller must drain.
  void solve(Index row) {
    // A hub needs room for its own neighbours.
    const Index* starts = series_.row_graph.starts;
    width_ = least_width_ + starts[row + 1] - starts[row];
    walks_[0] = {{static_cast<std::int32_t>(row), 1.0f}};
    for (std::size_t a = 1; a < walks_.size(); ++a) {
      spread(walks_[a - 1], series_.row_graph);
      drain_largest(walks_[a]);
    }
    // Horner's rule in C.
    carried_.clear();
    for (Index b = series_.weights.cols - 1; b >= 0; --b) {
      for (Index a = 0; a < series_.weights.rows; ++a) {
        const auto weight = static_cast<float>(series_.weights[a][b]);
        if (weight > 0) sums_.add(walks_[a], weight);
      }
      drain_largest(mixed_);
      spread(mixed_, series_.links);
      spread(carried_, series_.col_graph);
      if (b > 0) drain_largest(carried_);
    }
  }

  Accumulator<float>& sums() { return sums_; }

 private:
  void spread(const SparseRow<float>& row, const Csr<float>& matrix) {
    // The rows lie anywhere in memory, so they are asked for a few entries ahead.
    const Index count = std::ssize(row);
    for (Index e = 0; e < count; ++e) {
      if (e + 8 < count) prefetch(matrix.starts + row[e + 8].index, 1);
      if (e + 4 < count) {
        prefetch(matrix.indices + matrix.starts[row[e + 4].index], 16);
        prefetch(matrix.values + matrix.starts[row[e + 4].index], 16);
      }
      sums_.add_row(matrix, row[e].index, row[e].value, 2 * width_);
    }
  }

  void drain_largest(SparseRow<float>& row) {
    sums_.drain(row);
    keep_largest(row, width_);
  }

  const Series& series_;
  Index least_width_, width_ = 0;
  Accumulator<float> sums_;
  std::vector<SparseRow<float>> walks_;
  SparseRow<float> mixed_, carried_;
};

// Calls use(place in `rows`, sums, scratch) with each row solved. It must drain the sums.
template <class Use>
void solve_rows(const Series& series, Index width, std::span<const Index> rows, const Team& team,
                const Use& use) {
  std::vector<RowSolver> solvers(team.threads, RowSolver(series, width));
  const Index count = std::ssize(rows);
  team.for_tiles(count, std::clamp<Index>(count / 256, 1, 32),
                 [&](Index begin, Index end, int worker) {
                   SparseRow<float> scratch;
                   for (Index place = begin; place < end; ++place) {
                     solvers[worker].solve(rows[place]);
                     use(place, solvers[worker].sums(), scratch);
                   }
                 });
}

}  // namespace kronlink
