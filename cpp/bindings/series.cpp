// Rows and cells of the compressed solution.
#include "kernels/series.hpp"

#include "bindings/arguments.hpp"

namespace kronlink {
namespace {

// Takes (row graph, links, column graph, weights).
Series as_series(const std::array<py::object, 4>& parts, Index width) {
  const auto links = as_csr<float>(parts[1], "links");
  const auto weights = as_matrix<double>(parts[3], "weights");
  require(weights.rows > 0 && weights.cols > 1, "weights must have a row and two columns");
  require(width > 0 && width <= INT32_MAX && links.rows <= INT32_MAX,
          "width and the number of rows must be from 1 to 2^31 - 1");
  return {as_csr<float>(parts[0], "the row graph", links.rows, links.rows), links,
          as_csr<float>(parts[2], "the column graph", links.cols, links.cols), weights};
}

py::array whole_rows(const std::array<py::object, 4>& parts, Index width, py::handle sources,
                     int threads) {
  const Series series = as_series(parts, width);
  const auto rows = as_positions(sources, "rows", series.links.rows);
  Array<double> result({std::ssize(rows), series.links.cols});
  const View<double> out = as_output(result);
  const Team team = as_team(threads);
  without_gil([&] {
    solve_rows(series, width, rows, team,
               [&](Index place, RowSolver& solver) { solver.write_row(out[place]); });
  });
  return result;
}

// `wanted` has a row for each of `sources`, and its entries are the cells to score.
py::array cells(const std::array<py::object, 4>& parts, Index width, py::handle sources,
                py::handle wanted, int threads) {
  const Series series = as_series(parts, width);
  const auto rows = as_positions(sources, "rows", series.links.rows);
  const auto pattern = as_csr<float>(wanted, "wanted", std::ssize(rows), series.links.cols);
  std::vector<double> out(pattern.nonzeros());
  const Team team = as_team(threads);
  without_gil([&] {
    solve_rows(series, width, rows, team, [&](Index place, RowSolver& solver) {
      const Index first = pattern.starts[place], last = pattern.starts[place + 1];
      solver.write_cells({pattern.indices + first, pattern.indices + last}, out.data() + first);
    });
  });
  return to_array(std::move(out));
}

// Returns the columns and scores of each row's best cells among the open columns, less those of
// `closed`. A row that has too few is filled up with zeros.
py::tuple best(const std::array<py::object, 4>& parts, Index width, py::handle sources, Index count,
               py::handle open_cols, py::handle closed, int threads) {
  const Series series = as_series(parts, width);
  const auto rows = as_positions(sources, "rows", series.links.rows);
  const auto open = as_vector<bool>(open_cols, "open_cols", series.links.cols);
  const auto known = as_csr<float>(closed, "closed", series.links.rows, series.links.cols);
  require(count > 0 && count <= series.links.cols, "count must be from 1 to the number of columns");
  Array<std::int32_t> cols({std::ssize(rows), count});
  Array<float> scores({std::ssize(rows), count});
  const auto out_cols = as_output(cols);
  const auto out_scores = as_output(scores);
  const Team team = as_team(threads);
  without_gil([&] {
    solve_rows(series, width, rows, team, [&](Index place, RowSolver& solver) {
      SparseRow<float>& line = solver.near_entries(known, rows[place]);
      std::erase_if(line,
                    [&](const auto& entry) { return !(entry.value > 0 && open[entry.index]); });
      keep_largest(line, count);
      line.resize(count);
      for (Index e = 0; e < count; ++e) {
        out_cols[place][e] = line[e].index;
        out_scores[place][e] = line[e].value;
      }
    });
  });
  return py::make_tuple(cols, scores);
}

}  // namespace

void bind_series(py::module_& module) {
  module.def("series_rows", &whole_rows);
  module.def("series_cells", &cells);
  module.def("series_best", &best);
}

}  // namespace kronlink
