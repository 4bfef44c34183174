// The module kronlink._core, and what it tells of its build.
#include "bindings/arguments.hpp"
#include "kernels/blas.hpp"

namespace kronlink {

void bind_boosting(py::module_& module);
void bind_dense(py::module_& module);
void bind_pair_learner(py::module_& module);
void bind_series(py::module_& module);
void bind_solve(py::module_& module);
void bind_sparse(py::module_& module);
void bind_top_k(py::module_& module);

namespace {

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names{"baseline", "avx2", "avx512"};
  names.resize(static_cast<std::size_t>(best_instruction_set()) + 1);
  return names;
}

void use_instruction_set(const std::string& name) {
  const std::vector<std::string> names = instruction_sets();
  const auto found = std::find(names.begin(), names.end(), name);
  require(found != names.end(), "this processor has no instruction set called " + name);
  instruction_set = static_cast<InstructionSet>(found - names.begin());
}

int openmp_threads() {
#ifdef _OPENMP
  return omp_get_max_threads();
#else
  return 0;
#endif
}

}  // namespace
}  // namespace kronlink

PYBIND11_MODULE(_core, module) {
  using namespace kronlink;
  const auto [sgemm, dgemm] = py::module_::import("kronlink._blas")
                                  .attr("gemm_addresses")()
                                  .cast<std::pair<std::uintptr_t, std::uintptr_t>>();
  blas_gemm<float> = reinterpret_cast<Gemm<float>>(sgemm);
  blas_gemm<double> = reinterpret_cast<Gemm<double>>(dgemm);

  module.def("instruction_sets", &instruction_sets);
  module.def("use_instruction_set", &use_instruction_set);
  module.def("openmp_threads", &openmp_threads);
  bind_boosting(module);
  bind_dense(module);
  bind_pair_learner(module);
  bind_series(module);
  bind_solve(module);
  bind_sparse(module);
  bind_top_k(module);
}
