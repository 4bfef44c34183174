// Passes over dense input.
#include "bindings/arguments.hpp"
#include "kernels/scan.hpp"
#include "kernels/square.hpp"

namespace kronlink {
namespace {

py::tuple mean_with_transpose(py::handle matrix, int threads) {
  const auto in = as_matrix<double>(matrix, "matrix");
  require(in.rows == in.cols, "matrix must be square");
  Array<double> result({in.rows, in.cols});
  const View<double> out = as_output(result);
  const Team team = as_team(threads);
  const double gap = without_gil([&] { return symmetrise(in, out, team); });
  return py::make_tuple(result, gap);
}

bool slices_are_symmetric(py::handle tensor, int threads) {
  const Array<double> in = checked<double>(tensor, "tensor", {kAny, kAny, kAny});
  const Index n = in.shape(0), types = in.shape(1);
  require(n == in.shape(2), "slices must be square");
  const Team team = as_team(threads);
  return without_gil([&] {
    for (Index type = 0; type < types; ++type) {
      if (!is_symmetric({in.data() + type * n, n, n, types * n}, team)) return false;
    }
    return true;
  });
}

py::tuple list_exceptions(py::handle states, bool force_unknown, int threads) {
  const auto in = as_vector<double>(states, "states");
  const Team team = as_team(threads);
  const DenseScan scan = without_gil([&] { return DenseScan(in, force_unknown, team); });
  Array<Index> keys(scan.listed());
  Array<double> values(scan.listed());
  without_gil([&] { scan.write(keys.mutable_data(), values.mutable_data(), team); });
  return py::make_tuple(scan.default_is_unknown() ? Cells::kUnknown : 0.0, keys, values);
}

}  // namespace

void bind_dense(py::module_& module) {
  module.def("mean_with_transpose", &mean_with_transpose);
  module.def("slices_are_symmetric", &slices_are_symmetric);
  module.def("list_exceptions", &list_exceptions);
}

}  // namespace kronlink
