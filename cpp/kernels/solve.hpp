// Solving a system to a true float64 residual, with the cheapest arithmetic that gets there.
#pragma once

#include "kernels/system.hpp"

namespace kronlink {

struct SolveOptions {
  double tol = 1e-6;
  Index max_iter = 0;
  bool warm_start = false;  // otherwise x must hold zeros
  std::function<void(double)> on_step = [](double /* relative residual */) {};
};

struct SolveReport {
  Index sketch_steps = 0, float_steps = 0, double_steps = 0;
  double residual = 0;  // ‖F* - A x‖ / ‖F*‖, in float64

  Index steps() const { return sketch_steps + float_steps + double_steps; }
};

SolveReport solve(const System& system, const SolveOptions& options, const Team& team, double* x);

}  // namespace kronlink
