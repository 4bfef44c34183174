// The best k cells of each group, kept in bounded heaps while scores stream past.
#pragma once

#include <tuple>

#include "kernels/cells.hpp"
#include "kernels/team.hpp"

namespace kronlink {

struct Ranked {
  double score;
  Index row, col, type;

  // Better first; ties go by node order.
  bool operator<(const Ranked& other) const {
    if (score != other.score) return score > other.score;
    return std::tie(row, col, type) < std::tie(other.row, other.col, other.type);
  }
};

struct RankingRules {
  Index k = 0;
  bool per_row = false, per_type = false, per_col = false;
  std::span<const bool> rows, types, cols;  // which may be ranked
  bool only_unknown = false;                // otherwise non-links are candidates too
  bool once_a_pair = false;                 // an undirected pair does not come again as its mirror
  double no_evidence = 0;                   // a score that is no prediction
};

class TopK {
 public:
  TopK(Cells cells, RankingRules rules)
      : cells_(std::move(cells)),
        rules_(rules),
        heaps_(group(cells_.shape.rows - 1, cells_.shape.types - 1, cells_.shape.cols - 1) + 1) {}

  // `scores` holds every cell of the distinct rows in `rows`.
  void add_rows(std::span<const Index> rows, const double* scores, const Team& team) {
    const Shape shape = cells_.shape;
    std::vector<Buffer> states(team.threads);
    // Only heaps that belong to a row can be filled side by side.
    const Team workers{rules_.per_row ? team.threads : 1, team.poll};
    workers.for_tiles(std::ssize(rows), 16, [&](Index begin, Index end, int worker) {
      bool* open = states[worker].reserve<bool>(shape.cols);
      for (Index r = begin; r < end; ++r) {
        for (Index type = 0; type < shape.types; ++type) {
          cells_.fill_line(rows[r], type, 0, open, [&](double state) { return is_open(state); });
          const double* line = scores + shape.offset(r, type);
          for (Index col = 0; col < shape.cols; ++col) {
            if (open[col]) offer({line[col], rows[r], col, type});
          }
        }
      }
    });
  }

  // Offers single cells, which the caller has found to be candidates.
  void add_cells(std::span<const Index> keys, const double* scores) {
    const Shape shape = cells_.shape;
    for (Index e = 0; e < std::ssize(keys); ++e) {
      const Index line = keys[e] / shape.cols;
      offer({scores[e], line / shape.types, keys[e] % shape.cols, line % shape.types});
    }
  }

  // Calls emit(cell, rank from 1), group by group, and empties the heaps.
  template <class Emit>
  void drain(const Emit& emit) {
    for (std::vector<Ranked>& heap : heaps_) {
      std::sort_heap(heap.begin(), heap.end());
      for (Index place = 0; place < std::ssize(heap); ++place) emit(heap[place], place + 1);
      heap = {};
    }
  }

  const Shape& shape() const { return cells_.shape; }

 private:
  bool is_open(double state) const {
    return std::isnan(state) || (state == 0 && !rules_.only_unknown);
  }

  Index group(Index row, Index type, Index col) const {
    const Index node = rules_.per_row ? row : rules_.per_col ? col : 0;
    return rules_.per_type ? node * cells_.shape.types + type : node;
  }

  bool is_ranked(const Ranked& cell) const {
    if (!rules_.rows[cell.row] || !rules_.cols[cell.col] || !rules_.types[cell.type]) return false;
    if (cells_.one_set && cell.row == cell.col) return false;
    return !(rules_.once_a_pair && cell.col < cell.row && rules_.rows[cell.col] &&
             rules_.cols[cell.row]);
  }

  void offer(const Ranked& cell) {
    std::vector<Ranked>& heap = heaps_[group(cell.row, cell.type, cell.col)];
    const bool full = std::ssize(heap) == rules_.k;
    if (full && !(cell < heap.front())) return;
    if (std::isnan(cell.score) || cell.score == rules_.no_evidence || !is_ranked(cell)) return;
    if (full) {
      std::pop_heap(heap.begin(), heap.end());
      heap.pop_back();
    }
    heap.push_back(cell);
    std::push_heap(heap.begin(), heap.end());
  }

  Cells cells_;
  RankingRules rules_;
  std::vector<std::vector<Ranked>> heaps_;  // each has its worst cell in front
};

}  // namespace kronlink
