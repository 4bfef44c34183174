// Parts of products of matrices.
#include "bindings/arguments.hpp"
#include "kernels/chain.hpp"
#include "kernels/nearest.hpp"

namespace kronlink {
namespace {

py::array cells_of_chain(const std::vector<py::object>& factors, py::handle last,
                         py::handle sources, py::handle targets, int threads) {
  require(!factors.empty(), "a chain needs a left factor");
  std::vector<Csr<double>> left;
  for (const py::object& factor : factors) {
    left.push_back(as_csr<double>(factor, "a left factor", left.empty() ? kAny : left.back().cols));
  }
  const auto right = as_csr<double>(last, "the right factor", kAny, left.back().cols);
  const auto rows = as_positions(sources, "rows", left[0].rows);
  const auto cols = as_positions(targets, "cols", right.rows, std::ssize(rows));
  const Team team = as_team(threads);
  std::vector<double> out(rows.size());
  without_gil([&] { chain_at(left, right, rows, cols, team, out.data()); });
  return to_array(std::move(out));
}

py::array cells_of_product(py::handle first, py::handle second, py::handle sources,
                           py::handle targets, int threads) {
  const auto left = as_matrix<float>(first, "left");
  const auto right = as_matrix<float>(second, "right", kAny, left.cols);
  const auto rows = as_positions(sources, "rows", left.rows);
  const auto cols = as_positions(targets, "cols", right.rows, std::ssize(rows));
  const Team team = as_team(threads);
  std::vector<double> out(rows.size());
  without_gil([&] { dots_at(left, right, rows, cols, team, out.data()); });
  return to_array(std::move(out));
}

py::tuple nearest(py::handle first, py::handle second, Index k, Index most, int threads) {
  const auto left = as_csr<double>(first, "left");
  const auto right = as_csr<double>(second, "right", left.cols);
  require(k > 0, "k must be at least 1");
  const Team team = as_team(threads);
  SparseRows rows = without_gil([&] { return nearest_of_product(left, right, k, most, team); });
  return py::make_tuple(to_array(std::move(rows.lengths)), to_array(std::move(rows.indices)),
                        to_array(std::move(rows.values)));
}

}  // namespace

void bind_sparse(py::module_& module) {
  module.def("chain_at", &cells_of_chain);
  module.def("dots_at", &cells_of_product);
  module.def("nearest_of_product", &nearest);
}

}  // namespace kronlink
