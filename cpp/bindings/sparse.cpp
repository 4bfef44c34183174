// Parts of products of sparse matrices.
#include "bindings/arguments.hpp"
#include "kernels/chain.hpp"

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

}  // namespace

void bind_sparse(py::module_& module) { module.def("chain_at", &cells_of_chain); }

}  // namespace kronlink
