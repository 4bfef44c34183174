// The trees that combine AutoLink's scores.
#include "kernels/boosting.hpp"

#include "bindings/arguments.hpp"

namespace kronlink {
namespace {

py::tuple boost(py::handle binned, py::handle truth, py::handle offsets, Index count, double rate,
                double penalty, Index candidates, std::uint64_t seed, int threads) {
  const auto bins = as_matrix<std::uint8_t>(binned, "bins");
  const auto labels = as_vector<bool>(truth, "labels", bins.cols);
  const auto start = as_vector<double>(offsets, "margins", bins.cols);
  require(count > 0 && penalty > 0, "count and penalty must be above 0");
  require(candidates > 0 && candidates <= bins.rows, "candidates must be from 1 to the features");
  require(bins.cols <= UINT32_MAX, "there must be fewer than 2^32 examples");
  Array<Index> features({count, kDepth}), cuts({count, kDepth});
  Array<float> leaves({count, kLeaves});
  const Trees trees{as_output(features), as_output(cuts), as_output(leaves)};
  const Team team = as_team(threads);
  without_gil([&] {
    std::vector<double> margins(start.begin(), start.end());
    Booster booster(bins, labels, margins, {rate, penalty, candidates, seed}, team);
    for (Index t = 0; t < count; ++t)
      booster.grow(trees.features[t], trees.cuts[t], trees.leaves[t]);
  });
  return py::make_tuple(features, cuts, leaves);
}

py::array predict(py::handle table, py::handle asked, py::handle cuts, py::handle ends,
                  int threads) {
  const auto values = as_matrix<float>(table, "values");
  const auto features = as_matrix<Index>(asked, "features", kAny, kDepth);
  require_below(std::span(features.data, features.rows * kDepth), values.rows, "features");
  const auto thresholds = as_matrix<float>(cuts, "thresholds", features.rows, kDepth);
  const auto leaves = as_matrix<float>(ends, "leaves", features.rows, kLeaves);
  std::vector<double> out(values.cols);
  const Team team = as_team(threads);
  without_gil([&] { sum_trees(values, features, thresholds, leaves, team, out.data()); });
  return to_array(std::move(out));
}

}  // namespace

void bind_boosting(py::module_& module) {
  module.def("boost", &boost);
  module.def("sum_trees", &predict);
}

}  // namespace kronlink
