// Moving blocks of a matrix: copies, transposes, and reading or filling a symmetric half.
#pragma once

#include <type_traits>

#include "kernels/team.hpp"

namespace kronlink {

constexpr Index kRowsAhead = 16;

template <class T>
void copy_block(View<const T> in, View<T> out) {
  vectorised([=] {
    for (Index i = 0; i < in.rows; ++i) {
      if (in.cols <= 128 && i + kRowsAhead < in.rows) prefetch(in[i + kRowsAhead], in.cols);
      const T* from = in[i];
      T* to = out[i];
#pragma omp simd
      for (Index j = 0; j < in.cols; ++j) to[j] = from[j];
    }
  });
}

template <class T>
void clear_block(View<T> out) {
  for (Index i = 0; i < out.rows; ++i) std::fill_n(out[i], out.cols, T{0});
}

template <class T>
void transpose_4x4(const T* in, Index in_stride, T* out, Index out_stride) {
#ifdef KRONLINK_X86
  if constexpr (std::is_same_v<T, float>) {
    __m128 a = _mm_loadu_ps(in), b = _mm_loadu_ps(in + in_stride);
    __m128 c = _mm_loadu_ps(in + 2 * in_stride), d = _mm_loadu_ps(in + 3 * in_stride);
    _MM_TRANSPOSE4_PS(a, b, c, d);
    _mm_storeu_ps(out, a);
    _mm_storeu_ps(out + out_stride, b);
    _mm_storeu_ps(out + 2 * out_stride, c);
    _mm_storeu_ps(out + 3 * out_stride, d);
  } else {
    for (int j = 0; j < 4; j += 2) {
      for (int i = 0; i < 4; i += 2) {
        const T* from = in + i * in_stride + j;
        const __m128d a = _mm_loadu_pd(from), b = _mm_loadu_pd(from + in_stride);
        _mm_storeu_pd(out + j * out_stride + i, _mm_unpacklo_pd(a, b));
        _mm_storeu_pd(out + (j + 1) * out_stride + i, _mm_unpackhi_pd(a, b));
      }
    }
  }
#else
  for (int j = 0; j < 4; ++j) {
    for (int i = 0; i < 4; ++i) out[j * out_stride + i] = in[i * in_stride + j];
  }
#endif
}

template <class T>
void transpose(View<const T> in, View<T> out) {
  constexpr Index height = 16, width = 256;
  const Index rows = in.rows / 4 * 4, cols = in.cols / 4 * 4;
  for (Index left = 0; left < cols; left += width) {
    const Index right = std::min(cols, left + width);
    for (Index top = 0; top < rows; top += height) {
      const Index bottom = std::min(rows, top + height);
      for (Index i = bottom; i < std::min(rows, bottom + height); ++i) {
        prefetch(in[i] + left, right - left);
      }
      for (Index j = left; j < right; j += 4) {
        for (Index i = top; i < bottom; i += 4) {
          transpose_4x4(in[i] + j, in.stride, out[j] + i, out.stride);
        }
      }
    }
  }
  for (Index i = 0; i < in.rows; ++i) {
    for (Index j = i < rows ? cols : 0; j < in.cols; ++j) out[j][i] = in[i][j];
  }
}

// Copies whole columns, from `first` on, of a symmetric matrix that holds only its upper triangle.
template <class T>
void gather_columns(View<const T> upper, Index first, View<T> out) {
  const Index width = out.cols, last = first + width, below = upper.rows - last;
  copy_block(upper.block(0, first, first, width), out);
  for (Index i = 0; i < width; ++i) {
    for (Index j = i; j < width; ++j) {
      out[first + i][j] = out[first + j][i] = upper[first + i][first + j];
    }
  }
  transpose(upper.block(first, last, width, below), out.row_range(last, below));
}

// Fills the lower triangle from the upper one.
template <class T>
void mirror_upper(View<T> square, const Team& team) {
  team.for_tiles(square.rows, 64, [&](Index begin, Index end, int) {
    const Index height = end - begin;
    transpose(square.block(0, begin, begin, height).read(), square.block(begin, 0, height, begin));
    for (Index i = begin; i < end; ++i) {
      for (Index j = begin; j < i; ++j) square[i][j] = square[j][i];
    }
  });
}

}  // namespace kronlink
