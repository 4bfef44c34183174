// One mode's symmetric matrix, held as dense, sparse or low-rank, and its products with blocks.
#pragma once

#include "kernels/blas.hpp"
#include "kernels/blocks.hpp"

namespace kronlink {

enum class FactorKind { zero, identity, dense, sparse, low_rank };

template <class T>
struct FactorData {
  FactorKind kind = FactorKind::identity;
  Index size = 0;
  View<const T> dense{};
  Csr<T> sparse{};
  // The low-rank form is u vᵀ + diag(shift).
  View<const T> u{}, v{};
  const T* shift = nullptr;
};

// A strip this wide stays in registers while a sparse row adds to it.
template <class T>
constexpr Index kStrip = 256 / sizeof(T);

template <class T>
void sparse_times(const Csr<T>& matrix, Index first_row, View<const T> in, View<T> out) {
  constexpr Index strip = kStrip<T>;
  const auto multiply = [=](Index col, auto width) {
    const Index count = width;
    for (Index i = 0; i < out.rows; ++i) {
      if (i + kRowsAhead < out.rows) prefetch(out[i + kRowsAhead] + col, width);
      T sum[strip] = {};
      for (Index e = matrix.starts[first_row + i]; e < matrix.starts[first_row + i + 1]; ++e) {
        const T weight = matrix.values[e];
        const T* from = in[matrix.indices[e]] + col;
#pragma omp simd
        for (Index j = 0; j < count; ++j) sum[j] += weight * from[j];
      }
#pragma omp simd
      for (Index j = 0; j < count; ++j) out[i][col + j] = sum[j];
    }
  };
  vectorised([=] {
    Index col = 0;
    for (; col + strip <= in.cols; col += strip) {
      multiply(col, std::integral_constant<Index, strip>{});
    }
    if (col < in.cols) multiply(col, in.cols - col);
  });
}

template <class T>
class Factor {
 public:
  // Keeps pointers into `source` for double, and makes a rounded copy for float.
  Factor(const FactorData<double>& source, const Team& team)
      : data_{.kind = source.kind, .size = source.size} {
    const auto convert = [&](const double* from, Index count, Buffer& storage) -> const T* {
      if constexpr (std::is_same_v<T, double>) {
        return from;
      } else {
        T* to = storage.reserve<T>(count);
        team.for_tiles(count, 1 << 18, [&](Index begin, Index end, int) {
          for (Index i = begin; i < end; ++i) to[i] = static_cast<T>(from[i]);
        });
        return to;
      }
    };
    const Index n = source.size, rank = source.u.cols;
    if (kind() == FactorKind::dense) {
      data_.dense = packed(convert(source.dense.data, n * n, storage_[0]), n, n);
    } else if (kind() == FactorKind::sparse) {
      const Csr<double>& csr = source.sparse;
      data_.sparse = {n, n, csr.starts, csr.indices,
                      convert(csr.values, csr.nonzeros(), storage_[0])};
    } else if (kind() == FactorKind::low_rank) {
      data_.u = packed(convert(source.u.data, n * rank, storage_[0]), n, rank);
      data_.v = packed(convert(source.v.data, n * rank, storage_[1]), n, rank);
      data_.shift = convert(source.shift, n, storage_[2]);
    }
  }

  FactorKind kind() const { return data_.kind; }

  // How many of `count` columns or rows one task should multiply.
  Index tile(Index count) const {
    if (kind() != FactorKind::dense && kind() != FactorKind::low_rank) return kStrip<T>;
    // BLAS repacks a dense factor for every tile. An even number of tiles shares out well.
    const Index widest = kind() == FactorKind::dense ? 448 : 128;
    return 16 * ceil_div(count, 16 * 2 * ceil_div(count, 2 * widest));
  }

  // out = factor in
  void left(View<const T> in, View<T> out, Buffer& scratch) const {
    switch (kind()) {
      case FactorKind::zero:
        return clear_block(out);
      case FactorKind::identity:
        return copy_block(in, out);
      case FactorKind::dense:
        return gemm(data_.dense, Form::plain, in, Form::plain, out);
      case FactorKind::sparse:
        return sparse_times(data_.sparse, 0, in, out);
      case FactorKind::low_rank: {
        const View<T> reduced = scratch.matrix<T>(data_.v.cols, in.cols);
        gemm(data_.v, Form::transposed, in, Form::plain, reduced);
        vectorised([=, shift = data_.shift] {
          for (Index i = 0; i < in.rows; ++i) {
            const T weight = shift[i];
            for (Index j = 0; j < in.cols; ++j) out[i][j] = weight * in[i][j];
          }
        });
        return gemm(data_.u, Form::plain, reduced.read(), Form::plain, out, T{1});
      }
    }
  }

  // out = the last out.cols columns of (in factor)
  void right(View<const T> in, View<T> out, Buffer& scratch) const {
    const Index n = data_.size, width = out.cols, first = n - width;
    switch (kind()) {
      case FactorKind::zero:
        return clear_block(out);
      case FactorKind::identity:
        return copy_block(in.col_range(first, width), out);
      case FactorKind::dense:
        return gemm(in, Form::plain, data_.dense.col_range(first, width), Form::plain, out);
      case FactorKind::sparse: {
        T* panels = scratch.reserve<T>(2 * n * kStrip<T>);
        for (Index top = 0; top < in.rows; top += kStrip<T>) {
          const Index height = std::min(kStrip<T>, in.rows - top);
          const View<T> turned = packed(panels, n, height);
          const View<T> product = packed(panels + n * kStrip<T>, width, height);
          transpose(in.row_range(top, height), turned);
          sparse_times(data_.sparse, first, turned.read(), product);
          transpose(product.read(), out.row_range(top, height));
        }
        return;
      }
      case FactorKind::low_rank: {
        const View<T> reduced = scratch.matrix<T>(in.rows, data_.u.cols);
        gemm(in, Form::plain, data_.u, Form::plain, reduced);
        vectorised([=, shift = data_.shift + first] {
          for (Index i = 0; i < in.rows; ++i) {
            for (Index j = 0; j < width; ++j) out[i][j] = shift[j] * in[i][first + j];
          }
        });
        const View<const T> v = data_.v.row_range(first, width);
        return gemm(reduced.read(), Form::plain, v, Form::transposed, out, T{1});
      }
    }
  }

 private:
  FactorData<T> data_;
  Buffer storage_[3];
};

}  // namespace kronlink
