// The processes that hold the other rows of a tensor.
#pragma once

#include <span>

namespace kronlink {

// All processes make the same calls in the same order, and none from inside a parallel region.
class Peers {
 public:
  // Replaces the values with their sums over all processes, which get the same bits.
  virtual void add_up(std::span<double> values) const = 0;
  // The product along the rows. Both tensors hold this process's rows only.
  virtual void multiply_rows(const float* in, float* out) const = 0;
  virtual void multiply_rows(const double* in, double* out) const = 0;

 protected:
  ~Peers() = default;
};

}  // namespace kronlink
