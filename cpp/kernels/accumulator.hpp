// One row of a sparse product, added up in a dense array that remembers what was touched.
#pragma once

#include <vector>

#include "kernels/view.hpp"

namespace kronlink {

template <class T>
struct Entry {
  std::int32_t index;
  T value;
};

template <class T>
using SparseRow = std::vector<Entry<T>>;

template <class T>
class Accumulator {
 public:
  explicit Accumulator(Index size) : slots_(size), touched_(size + 1) {}

  // Adds weight times a row of `matrix`, or times its first `most` entries.
  void add_row(const Csr<T>& matrix, Index row, T weight, Index most = INT64_MAX) {
    const Index first = matrix.starts[row];
    const Index last = first + std::min(most, matrix.starts[row + 1] - first);
    Index count = count_;
    for (Index e = first; e < last; ++e)
      count = add_at(count, matrix.indices[e], weight * matrix.values[e]);
    count_ = count;
  }

  void add(const SparseRow<T>& row, T weight) {
    for (const auto [index, value] : row) count_ = add_at(count_, index, weight * value);
  }

  T dot(const Csr<T>& matrix, Index row) const {
    T total = 0;
    for (Index e = matrix.starts[row]; e < matrix.starts[row + 1]; ++e) {
      total += slots_[matrix.indices[e]].sum * matrix.values[e];
    }
    return total;
  }

  T operator[](Index index) const { return slots_[index].sum; }

  // Moves the sums to `row`, in no particular order.
  void drain(SparseRow<T>& row) {
    row.resize(count_);
    for (Index e = 0; e < count_; ++e) {
      row[e] = {touched_[e], slots_[touched_[e]].sum};
      slots_[touched_[e]] = {};
    }
    count_ = 0;
  }

 private:
  struct Slot {
    T sum = 0;
    std::int32_t touched = 0;
  };

  // Whether a slot is new cannot be predicted, so there is no branch on it.
  Index add_at(Index count, std::int32_t index, T value) {
    Slot& slot = slots_[index];
    touched_[count] = index;
    count += 1 - slot.touched;
    slot = {slot.sum + value, 1};
    return count;
  }

  std::vector<Slot> slots_;
  std::vector<std::int32_t> touched_;
  Index count_ = 0;
};

}  // namespace kronlink
