// Non-owning views of dense and sparse matrices, and uninitialised storage.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace kronlink {

using Index = std::int64_t;

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

// A row-major matrix whose rows are `stride` elements apart.
template <class T>
struct View {
  T* data = nullptr;
  Index rows = 0, cols = 0, stride = 0;

  T* operator[](Index row) const { return data + row * stride; }
  View block(Index row, Index col, Index height, Index width) const {
    return {data + row * stride + col, height, width, stride};
  }
  View row_range(Index row, Index height) const { return block(row, 0, height, cols); }
  View col_range(Index col, Index width) const { return block(0, col, rows, width); }
  View<const T> read() const { return {data, rows, cols, stride}; }
};

template <class T>
View<T> packed(T* data, Index rows, Index cols) {
  return {data, rows, cols, cols};
}

template <class T>
struct Csr {
  Index rows = 0, cols = 0;
  const Index* starts = nullptr;
  const std::int32_t* indices = nullptr;
  const T* values = nullptr;

  Index nonzeros() const { return starts[rows]; }
};

// Memory that only grows, and is never cleared: the threads that use a page touch it first.
class Buffer {
 public:
  template <class T>
  T* reserve(Index count) {
    const auto bytes = static_cast<std::size_t>(count) * sizeof(T);
    if (bytes > capacity_) {
      memory_.reset();
      capacity_ = 0;
      memory_.reset(::operator new(bytes, kAlignment));
      capacity_ = bytes;
      ask_for_huge_pages();
    }
    return static_cast<T*>(memory_.get());
  }

  template <class T>
  View<T> matrix(Index rows, Index cols) {
    return packed(reserve<T>(rows * cols), rows, cols);
  }

 private:
  static constexpr std::align_val_t kAlignment{64};
  struct Free {
    void operator()(void* memory) const { ::operator delete(memory, kAlignment); }
  };

  // Walking down a column touches a new small page at every row.
  void ask_for_huge_pages() {
#ifdef MADV_HUGEPAGE
    constexpr std::uintptr_t page = 4096;
    if (capacity_ < (4u << 20)) return;
    const auto start = (reinterpret_cast<std::uintptr_t>(memory_.get()) + page) / page * page;
    madvise(reinterpret_cast<void*>(start), capacity_ - page, MADV_HUGEPAGE);
#endif
  }

  std::unique_ptr<void, Free> memory_;
  std::size_t capacity_ = 0;
};

}  // namespace kronlink
