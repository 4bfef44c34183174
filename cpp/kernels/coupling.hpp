// The Kronecker sum or product of three factors, applied to a tensor without being formed.
#pragma once

#include <array>

#include "kernels/mode_product.hpp"
#include "kernels/peers.hpp"

namespace kronlink {

enum class Kronecker { sum, product };
using Factors = std::array<FactorData<double>, 3>;  // rows, types, columns

struct Layout {
  Shape shape;
  // Each slice equals its transpose, and only its upper triangle is read or written.
  bool symmetric = false;
  // Set if `shape` covers only this process's rows of the tensor.
  const Peers* peers = nullptr;

  Index first_col(Index row) const { return symmetric ? row : 0; }

  template <class T>
  View<T> slice(T* tensor, Index type) const {
    return {tensor + type * shape.cols, shape.rows, shape.cols, shape.types * shape.cols};
  }

  // Turns a sum over this process's cells into one over the whole tensor.
  double add_up(double own) const {
    if (peers) peers->add_up({&own, 1});
    return own;
  }

  // Adds run(first, last) over a line's stored cells, twice for those that stand for a mirror too.
  template <class Run>
  auto sum_line(Index row, const Run& run) const {
    if (!symmetric) return run(0, shape.cols);
    const auto diagonal = run(row, row + 1), rest = run(row + 1, shape.cols);
    return diagonal + rest + rest;
  }
};

// The row mode needs whole columns, so it takes one pass over column panels. The other two modes
// stay within a row tile, and share a second pass with whatever the caller does with the result.
template <class T>
class Coupling {
 public:
  Coupling(const Factors& factors, Kronecker kronecker, Layout layout, const Team& team)
      : rows_(factors[0], team),
        types_(factors[1], team),
        other_cols_(same_matrix(factors[0], factors[2]) ? FactorData<double>{} : factors[2], team),
        cols_(same_matrix(factors[0], factors[2]) ? rows_ : other_cols_),
        sum_(kronecker == Kronecker::sum),
        layout_(layout),
        team_(team),
        scratch_(team.threads) {}

  // Hands each line of the result to finish(row, type, line, worker), and adds up what that
  // returns. `work` is overwritten, and `finish` may write to the stored cells of its line there.
  template <class Finish>
  double apply(const T* in, T* work, const Finish& finish) {
    multiply_rows(in, work);
    const Shape shape = layout_.shape;
    const auto finish_tile = [&](Index begin, Index end, int worker) {
      Scratch& scratch = scratch_[worker];

      const View<T> tile = scratch.tile.template matrix<T>((end - begin) * shape.types, shape.cols);
      multiply_cols(in, work, begin, end, tile, scratch);
      const View<T> mixed = scratch.types.template matrix<T>(shape.types, shape.cols);
      const bool mixes = types_.kind() != (sum_ ? FactorKind::zero : FactorKind::identity);
      double total = 0;
      for (Index row = begin; row < end; ++row) {
        const View<T> lines = tile.row_range((row - begin) * shape.types, shape.types);
        const Index first = layout_.first_col(row), count = shape.cols - first;
        const View<const T> own = packed(in + shape.offset(row, 0), shape.types, shape.cols);
        if (mixes) {
          types_.left((sum_ ? own : lines.read()).col_range(first, count),
                      mixed.col_range(first, count), scratch.factor);
        }
        for (Index type = 0; type < shape.types; ++type) {
          if (sum_) {
            add_to(lines[type], work + shape.offset(row, type), first, shape.cols);
            if (mixes) add_to(lines[type], mixed[type], first, shape.cols);
          }
          total += finish(row, type, mixes && !sum_ ? mixed[type] : lines[type], worker);
        }
      }
      return total;
    };
    return layout_.add_up(team_.sum_tiles(shape.rows, tile_height(), finish_tile));
  }

 private:
  struct Scratch {
    Buffer tile, types, factor;
  };

  static bool same_matrix(const FactorData<double>& a, const FactorData<double>& b) {
    return a.kind == FactorKind::dense && a.dense.data == b.dense.data && a.size == b.size;
  }

  static void add_to(T* line, const T* term, Index first, Index last) {
    vectorised([=] {
#pragma omp simd
      for (Index j = first; j < last; ++j) line[j] += term[j];
    });
  }

  Index tile_height() const {
    const Shape shape = layout_.shape;
    if (layout_.symmetric && sum_) return kStrip<T> / (shape.types > 2 ? 2 : 1);
    return ceil_div(cols_.tile(shape.rows * shape.types), shape.types);
  }

  void multiply_rows(const T* in, T* out) {
    const Shape shape = layout_.shape;
    if (layout_.peers) return layout_.peers->multiply_rows(in, out);
    if (!layout_.symmetric) return mode_product(rows_, 0, shape, in, out, team_);
    const Index tile = rows_.tile(shape.cols), panels = ceil_div(shape.cols, tile);
    team_.for_tiles(shape.types * panels, 1, [&](Index task, Index, int worker) {
      const Index type = task / panels, first = task % panels * tile;
      const Index width = std::min(tile, shape.cols - first);
      const View<T> panel = scratch_[worker].tile.template matrix<T>(shape.rows, width);
      gather_columns(layout_.slice(in, type), first, panel);
      rows_.left(panel.read(), layout_.slice(out, type).col_range(first, width),
                 scratch_[worker].factor);
    });
  }

  void multiply_cols(const T* in, const T* by_rows, Index begin, Index end, View<T> tile,
                     Scratch& scratch) const {
    const Shape shape = layout_.shape;
    const Index left = layout_.first_col(begin), width = shape.cols - left, height = end - begin;
    if (!(layout_.symmetric && sum_)) {
      const T* source = (sum_ ? in : by_rows) + shape.offset(begin, 0);
      cols_.right(packed(source, tile.rows, shape.cols), tile.col_range(left, width),
                  scratch.factor);
      return;
    }
    // For symmetric B, B W is the transpose of W B. Only its lower triangle is read here, and
    // `finish` writes only to the upper one.
    for (Index type = 0; type < shape.types; ++type) {
      const View<T> lines{tile[type] + left, height, width, shape.types * shape.cols};
      transpose(layout_.slice(by_rows, type).block(left, begin, width, height), lines);
    }
  }

  Factor<T> rows_, types_, other_cols_;
  const Factor<T>& cols_;
  bool sum_;
  Layout layout_;
  const Team& team_;
  std::vector<Scratch> scratch_;
};

}  // namespace kronlink
