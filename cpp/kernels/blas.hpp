// Row-major matrix products on a Fortran BLAS whose routines are handed over at start-up.
#pragma once

#include <limits>
#include <stdexcept>

#include "kernels/view.hpp"

namespace kronlink {

template <class T>
using Gemm = void (*)(char*, char*, int*, int*, int*, T*, T*, int*, T*, int*, T*, T*, int*);

template <class T>
inline Gemm<T> blas_gemm = nullptr;

inline int blas_size(Index size) {
  if (size > std::numeric_limits<int>::max()) {
    throw std::length_error("a matrix side exceeds the 2,147,483,647 that BLAS can address");
  }
  return static_cast<int>(size);
}

enum class Form : char { plain = 'N', transposed = 'T' };

// out = a b + keep * out
template <class T>
void gemm(View<const T> a, Form a_form, View<const T> b, Form b_form, View<T> out, T keep = 0) {
  // A row-major product is the column-major product of the operands in reverse.
  char first = static_cast<char>(b_form), second = static_cast<char>(a_form);
  int m = blas_size(out.cols), n = blas_size(out.rows);
  int k = blas_size(a_form == Form::plain ? a.cols : a.rows);
  int lda = blas_size(a.stride), ldb = blas_size(b.stride), ldc = blas_size(out.stride);
  T one = 1;
  blas_gemm<T>(&first, &second, &m, &n, &k, &one, const_cast<T*>(b.data), &ldb,
               const_cast<T*>(a.data), &lda, &keep, out.data, &ldc);
}

}  // namespace kronlink
