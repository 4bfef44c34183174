// The SVM and PA-I on pairs.
#include "kernels/pair_learner.hpp"

#include "bindings/arguments.hpp"
#include "kernels/pair_machines.hpp"

namespace kronlink {
namespace {

// Takes a kronlink.solvers.pair_learner.Pairs.
TrainingPairs as_pairs(py::handle object, Index n_rows, Index n_cols) {
  const auto rows = as_positions(object.attr("rows"), "rows", n_rows);
  const Index count = std::ssize(rows);
  return {rows, as_positions(object.attr("cols"), "cols", n_cols, count),
          as_vector<double>(object.attr("labels"), "labels", count),
          as_vector<double>(object.attr("scales"), "scales", count),
          as_vector<double>(object.attr("squares"), "squares", count)};
}

// Takes a kronlink.solvers.pair_learner.Rule.
LearningRule as_rule(py::handle object) {
  const LearningRule rule{object.attr("passive_aggressive").cast<bool>(),
                          object.attr("cost").cast<double>(), object.attr("tol").cast<double>(),
                          object.attr("max_passes").cast<Index>()};
  require(rule.cost > 0, "cost must be above 0");
  return rule;
}

template <class Machine, class Kernel>
py::tuple learn_with(Kernel rows, Kernel cols, bool symmetric, py::handle training,
                     py::handle settings, int threads) {
  require(!symmetric || (rows.rows == cols.rows && rows.cols == cols.cols),
          "symmetric pairs need node kernels of one shape");
  const TrainingPairs pairs = as_pairs(training, rows.rows, cols.rows);
  const LearningRule rule = as_rule(settings);
  const Team team = as_team(threads);
  std::vector<double> alpha(pairs.rows.size());
  const LearningReport report = without_gil(
      [&] { return learn(Machine(rows, cols, symmetric, team), pairs, rule, team, alpha.data()); });
  return py::make_tuple(to_array(std::move(alpha)), report.passes, report.converged);
}

py::tuple learn_on_features(py::handle rows, py::handle cols, bool symmetric, py::handle pairs,
                            py::handle rule, int threads) {
  return learn_with<FeatureMachine>(as_csr<float>(rows, "row features"),
                                    as_csr<float>(cols, "column features"), symmetric, pairs, rule,
                                    threads);
}

template <class Machine>
py::tuple learn_on_kernels(py::handle rows, py::handle cols, bool symmetric, py::handle pairs,
                           py::handle rule, int threads) {
  const auto left = as_matrix<float>(rows, "the row kernel");
  const auto right = as_matrix<float>(cols, "the column kernel");
  require(left.rows == left.cols && right.rows == right.cols, "node kernels must be square");
  return learn_with<Machine>(left, right, symmetric, pairs, rule, threads);
}

}  // namespace

void bind_pair_learner(py::module_& module) {
  module.def("learn_on_features", &learn_on_features);
  module.def("learn_on_product", &learn_on_kernels<ProductMachine>);
  module.def("learn_on_sum", &learn_on_kernels<SumMachine>);
}

}  // namespace kronlink
