// The product of a tensor with one factor, along one mode.
#pragma once

#include "kernels/cells.hpp"
#include "kernels/factor.hpp"

namespace kronlink {

template <class T>
void mode_product(const Factor<T>& factor, int mode, Shape shape, const T* in, T* out,
                  const Team& team) {
  std::vector<Buffer> scratch(team.threads), panels(team.threads);
  if (mode == 0) {
    const Index cols = shape.types * shape.cols;
    team.for_tiles(cols, factor.tile(cols), [&](Index begin, Index end, int worker) {
      View<const T> panel = packed(in, shape.rows, cols).col_range(begin, end - begin);
      if (factor.kind() == FactorKind::sparse) {
        // A sparse factor reads the panel's rows many times, so they should lie together.
        const View<T> gathered = panels[worker].matrix<T>(panel.rows, panel.cols);
        copy_block(panel, gathered);
        panel = gathered.read();
      }
      factor.left(panel, packed(out, shape.rows, cols).col_range(begin, end - begin),
                  scratch[worker]);
    });
  } else if (mode == 1) {
    team.for_tiles(shape.rows, 1, [&](Index row, Index, int worker) {
      const Index at = shape.offset(row, 0);
      factor.left(packed(in + at, shape.types, shape.cols),
                  packed(out + at, shape.types, shape.cols), scratch[worker]);
    });
  } else {
    const Index lines = shape.rows * shape.types;
    team.for_tiles(lines, factor.tile(lines), [&](Index begin, Index end, int worker) {
      const Index at = begin * shape.cols;
      factor.right(packed(in + at, end - begin, shape.cols),
                   packed(out + at, end - begin, shape.cols), scratch[worker]);
    });
  }
}

}  // namespace kronlink
