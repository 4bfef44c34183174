// Mode products and the Link Propagation solver.
#include "kernels/solve.hpp"

#include "bindings/arguments.hpp"
#include "kernels/mode_product.hpp"

namespace kronlink {
namespace {

// Takes a kronlink.solvers.Factor.
FactorData<double> as_factor(py::handle object, Index size) {
  const auto kind = object.attr("kind").cast<std::string>();
  FactorData<double> factor{.size = size};
  if (kind == "dense") {
    factor.kind = FactorKind::dense;
    factor.dense = as_matrix<double>(object.attr("matrix"), "a dense factor", size, size);
  } else if (kind == "sparse") {
    factor.kind = FactorKind::sparse;
    factor.sparse = as_csr<double>(object.attr("csr"), "a sparse factor", size, size);
  } else if (kind == "low-rank") {
    factor.kind = FactorKind::low_rank;
    factor.u = as_matrix<double>(object.attr("u"), "u", size);
    factor.v = as_matrix<double>(object.attr("v"), "v", size, factor.u.cols);
    factor.shift = as_vector<double>(object.attr("shift"), "shift", size).data();
    require(factor.u.cols > 0, "a low-rank factor needs at least one column");
  } else if (kind == "zero") {
    factor.kind = FactorKind::zero;
  } else {
    require(kind == "identity", "there is no kind of factor called " + kind);
  }
  return factor;
}

using PerMode = std::array<py::object, 3>;

Factors as_factors(const PerMode& factors, Shape shape) {
  return {as_factor(factors[0], shape.rows), as_factor(factors[1], shape.types),
          as_factor(factors[2], shape.cols)};
}

ModeVectors as_mode_vectors(const PerMode& factors, const char* name, Shape shape) {
  return {as_vector<double>(factors[0].attr(name), name, shape.rows),
          as_vector<double>(factors[1].attr(name), name, shape.types),
          as_vector<double>(factors[2].attr(name), name, shape.cols)};
}

// Takes a kronlink.solvers.System.
System as_system(py::handle object, const std::optional<PerMode>& sketches) {
  System system;
  system.cells = as_cells(object.attr("cells"));
  system.targets = as_cells(object.attr("targets"));
  const Shape shape = system.cells.shape;
  require(system.targets.shape == shape, "targets must have the shape of the cells");
  system.layout = {shape, object.attr("symmetric").cast<bool>()};
  require(!system.layout.symmetric || shape.rows == shape.cols, "a symmetric system is square");
  const bool sum = object.attr("kronecker").cast<std::string>() == "sum";
  system.kronecker = sum ? Kronecker::sum : Kronecker::product;
  const auto factors = object.attr("factors").cast<PerMode>();
  system.factors = as_factors(factors, shape);
  if (sketches) system.sketches = as_factors(*sketches, shape);
  system.degrees = as_mode_vectors(factors, "degrees", shape);
  system.diagonals = as_mode_vectors(factors, "diagonal", shape);
  const auto flat = object.attr("flat").cast<PerMode>();
  system.flat = {as_vector<double>(flat[0], "flat", shape.rows),
                 as_vector<double>(flat[1], "flat", shape.types),
                 as_vector<double>(flat[2], "flat", shape.cols)};
  system.sigma = object.attr("sigma").cast<double>();
  system.mu = object.attr("mu").cast<double>();
  system.target_scale = object.attr("target_scale").cast<double>();
  system.target_offset = object.attr("target_offset").cast<double>();
  return system;
}

// Takes a kronlink.solvers.system.Peers, and lends it the kernels' memory for the time of a call.
class PythonPeers final : public Peers {
 public:
  PythonPeers(py::handle object, Shape shape) : object_(object), shape_(shape) {}

  void add_up(std::span<double> values) const override {
    const py::gil_scoped_acquire gil;
    object_.attr("add_up")(Array<double>(std::ssize(values), values.data(), object_));
  }
  void multiply_rows(const float* in, float* out) const override { multiply(in, out); }
  void multiply_rows(const double* in, double* out) const override { multiply(in, out); }

 private:
  template <class T>
  void multiply(const T* in, T* out) const {
    const py::gil_scoped_acquire gil;
    const std::vector<Index> sizes{shape_.rows, shape_.types * shape_.cols};
    // An array that is given an owner does not copy.
    object_.attr("multiply_rows")(Array<T>(sizes, in, object_), Array<T>(sizes, out, object_));
  }

  py::handle object_;
  Shape shape_;
};

py::tuple solve_system(py::handle description, const std::optional<PerMode>& sketches,
                       py::handle solution, bool warm_start, double tol, Index max_iter,
                       int threads, py::handle on_step) {
  System system = as_system(description, sketches);
  const Shape shape = system.layout.shape;
  const py::object others = description.attr("peers");
  const PythonPeers peers(others, shape);
  if (!others.is_none()) {
    require(!system.layout.symmetric && !sketches, "a split system has no symmetry or sketch");
    system.layout.peers = &peers;
  }
  double* x = checked<double>(solution, "x", {shape.rows, shape.types, shape.cols}).mutable_data();
  const SolveOptions options{tol, max_iter, warm_start,
                             now_and_then([on_step](double residual) { on_step(residual); })};
  const Team team = as_team(threads);
  const SolveReport report = without_gil([&] { return solve(system, options, team, x); });
  return py::make_tuple(report.residual, report.sketch_steps, report.float_steps,
                        report.double_steps);
}

template <class T>
py::array multiply_as(py::handle tensor, py::handle factor, int mode, int threads) {
  const Array<T> in = checked<T>(tensor, "tensor", {kAny, kAny, kAny});
  require(mode >= 0 && mode < 3 && in.size() > 0, "mode must be 0, 1 or 2 of a tensor with cells");
  const Shape shape{in.shape(0), in.shape(1), in.shape(2)};
  const FactorData<double> data = as_factor(factor, in.shape(mode));
  Array<T> out({shape.rows, shape.types, shape.cols});
  T* result = out.mutable_data();
  const Team team = as_team(threads);
  without_gil([&] { mode_product(Factor<T>(data, team), mode, shape, in.data(), result, team); });
  return out;
}

py::array multiply(py::handle tensor, py::handle factor, int mode, int threads) {
  return py::isinstance<Array<float>>(tensor) ? multiply_as<float>(tensor, factor, mode, threads)
                                              : multiply_as<double>(tensor, factor, mode, threads);
}

}  // namespace

void bind_solve(py::module_& module) {
  module.def("solve", &solve_system);
  module.def("mode_product", &multiply);
}

}  // namespace kronlink
