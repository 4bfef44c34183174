// A network's cells, as a default state plus sorted exceptions. NaN means unknown.
#pragma once

#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "kernels/view.hpp"

namespace kronlink {

// Tensors are rows × types × columns. A line is the cells of one row and one type.
struct Shape {
  Index rows = 0, types = 0, cols = 0;

  Index size() const { return rows * types * cols; }
  Index offset(Index row, Index type) const { return (row * types + type) * cols; }
  bool operator==(const Shape&) const = default;
};

struct Cells {
  static constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

  Shape shape;
  bool one_set = false;
  double unlisted = 0;
  std::span<const Index> keys;
  std::span<const double> values;
  std::span<const bool> new_rows;
  std::vector<Index> new_cols;

  // Writes map(state) to line[first..].
  template <class T, class Map>
  void fill_line(Index row, Index type, Index first, T* line, const Map& map) const {
    std::fill(line + first, line + shape.cols, map(new_rows[row] ? kUnknown : unlisted));
    const Index start = shape.offset(row, type);
    auto e = std::lower_bound(keys.begin(), keys.end(), start + first) - keys.begin();
    for (; e < std::ssize(keys) && keys[e] < start + shape.cols; ++e) {
      line[keys[e] - start] = map(values[e]);
    }
    for (const Index col : new_cols) line[col] = map(kUnknown);
    if (one_set) line[row] = map(kUnknown);
  }
};

}  // namespace kronlink
