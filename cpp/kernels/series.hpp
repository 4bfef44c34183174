// Single rows of F = sum over a and b of weight[a][b] Rᵃ A Cᵇ, where R, A and C are sparse and
// non-negative. Each step keeps its largest entries only, so no score comes out too high.
#pragma once

#include <cmath>
#include <span>

#include "kernels/accumulator.hpp"
#include "kernels/team.hpp"

namespace kronlink {

struct Series {
  // A long row holds its largest entries first.
  Csr<float> row_graph, links, col_graph;
  View<const double> weights;
};

// Drops entries that a sample shows to be far below the `count` largest. Unlike a selection, this
// has no branch to mispredict.
inline void drop_smallest(SparseRow<float>& row, Index count) {
  constexpr Index samples = 64;
  const Index size = std::ssize(row), place = 3 + 3 * samples * count / (2 * size);
  if (size < 4 * samples || place > samples / 2) return;
  float sample[samples];
  for (Index s = 0; s < samples; ++s) sample[s] = row[s * size / samples].value;
  std::nth_element(sample, sample + place, sample + samples, std::greater<>());
  const auto is_large = [floor = sample[place]](const auto& entry) { return entry.value >= floor; };
  if (std::ranges::count_if(row, is_large) < count) return;
  Index kept = 0;
  for (Index e = 0; e < size; ++e) {
    row[kept] = row[e];
    kept += is_large(row[kept]);
  }
  row.resize(kept);
}

// Keeps the `count` largest entries. Ties go by position.
inline void keep_largest(SparseRow<float>& row, Index count) {
  if (std::ssize(row) <= count) return;
  drop_smallest(row, count);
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

  // Takes all steps but the last. One of the three calls below must follow.
  void start(Index row) {
    // A hub needs room for its own neighbours.
    const Index* starts = series_.row_graph.starts;
    width_ = least_width_ + starts[row + 1] - starts[row];
    walks_[0] = {{static_cast<std::int32_t>(row), 1.0f}};
    for (std::size_t a = 1; a < walks_.size(); ++a) {
      spread(walks_[a - 1], series_.row_graph);
      drain_largest(walks_[a]);
    }
    // Horner's rule in C.
    for (Index b = series_.weights.cols - 1; b > 0; --b) {
      drain_largest(carried_);
      mix_walks(b);
      spread(mixed_, series_.links);
      spread(carried_, series_.col_graph);
    }
  }

  // Returns the row's largest entries but for those of `closed`, and some smaller ones.
  SparseRow<float>& near_entries(const Csr<float>& closed, Index row) {
    drain_largest(carried_);
    mix_walks(0);
    spread(mixed_, series_.links);
    spread(carried_, series_.col_graph);
    sums_.add_row(closed, row, -INFINITY);
    sums_.drain(carried_);
    return carried_;
  }

  // The last step drops nothing here, since a far cell is reached from small entries only.
  void write_row(double* out) {
    sums_.drain(carried_);
    mix_walks(0);
    spread(mixed_, series_.links);
    for (const auto [index, value] : carried_) sums_.add_row(series_.col_graph, index, value);
    for (Index col = 0; col < series_.links.cols; ++col) out[col] = sums_[col];
    sums_.drain(carried_);
  }

  // As write_row for a few cells, each of which gathers its own last step.
  void write_cells(std::span<const std::int32_t> cols, double* out) {
    for (std::size_t e = 0; e < cols.size(); ++e) out[e] = sums_.dot(series_.col_graph, cols[e]);
    sums_.drain(carried_);
    mix_walks(0);
    spread(mixed_, series_.links);
    for (std::size_t e = 0; e < cols.size(); ++e) out[e] += sums_[cols[e]];
    sums_.drain(carried_);
  }

 private:
  void mix_walks(Index b) {
    for (Index a = 0; a < series_.weights.rows; ++a) {
      const auto weight = static_cast<float>(series_.weights[a][b]);
      if (weight > 0) sums_.add(walks_[a], weight);
    }
    drain_largest(mixed_);
  }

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

// Calls finish(place in `rows`, solver) with each row started.
template <class Finish>
void solve_rows(const Series& series, Index width, std::span<const Index> rows, const Team& team,
                const Finish& finish) {
  std::vector<RowSolver> solvers(team.threads, RowSolver(series, width));
  const Index count = std::ssize(rows);
  team.for_tiles(count, std::clamp<Index>(count / 256, 1, 32),
                 [&](Index begin, Index end, int worker) {
                   for (Index place = begin; place < end; ++place) {
                     solvers[worker].start(rows[place]);
                     finish(place, solvers[worker]);
                   }
                 });
}

}  // namespace kronlink
