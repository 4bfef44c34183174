// Ranking.
#include "kernels/top_k.hpp"

#include "bindings/arguments.hpp"

namespace kronlink {
namespace {

TopK make_top_k(py::handle description, Index k, const std::array<bool, 3>& per, py::handle rows,
                py::handle types, py::handle cols, bool only_unknown, bool once_a_pair,
                double no_evidence) {
  Cells cells = as_cells(description);
  const Shape shape = cells.shape;
  require(k > 0, "k must be at least 1");
  require(!once_a_pair || cells.one_set, "only pairs of one node set have mirrors");
  return {std::move(cells),
          {k, per[0], per[1], per[2], as_vector<bool>(rows, "rows", shape.rows),
           as_vector<bool>(types, "types", shape.types), as_vector<bool>(cols, "cols", shape.cols),
           only_unknown, once_a_pair, no_evidence}};
}

void add_rows(TopK& best, py::handle positions, py::handle scores, int threads) {
  const Shape shape = best.shape();
  const auto rows = as_positions(positions, "rows", shape.rows);
  require_rising(rows, "rows");
  const double* data =
      checked<double>(scores, "scores", {std::ssize(rows), shape.types, shape.cols}).data();
  const Team team = as_team(threads);
  without_gil([&] { best.add_rows(rows, data, team); });
}

void add_cells(TopK& best, py::handle positions, py::handle scores) {
  const auto keys = as_positions(positions, "keys", best.shape().size());
  const double* data = as_vector<double>(scores, "scores", std::ssize(keys)).data();
  without_gil([&] { best.add_cells(keys, data); });
}

py::tuple drain(TopK& best) {
  std::vector<Index> keys, ranks;
  std::vector<double> scores;
  best.drain([&](const Ranked& cell, Index rank) {
    keys.push_back(best.shape().offset(cell.row, cell.type) + cell.col);
    scores.push_back(cell.score);
    ranks.push_back(rank);
  });
  return py::make_tuple(to_array(std::move(keys)), to_array(std::move(scores)),
                        to_array(std::move(ranks)));
}

}  // namespace

void bind_top_k(py::module_& module) {
  py::class_<TopK>(module, "TopK")
      .def(py::init(&make_top_k), py::keep_alive<1, 2>(), py::keep_alive<1, 5>(),
           py::keep_alive<1, 6>(), py::keep_alive<1, 7>())
      .def("add_rows", &add_rows)
      .def("add_cells", &add_cells)
      .def("drain", &drain);
}

}  // namespace kronlink
