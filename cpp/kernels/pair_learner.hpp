// Large-margin learning on pairs of nodes, one pair at a time and with no Gram matrix.
#pragma once

#include <cmath>
#include <random>
#include <span>

#include "kernels/team.hpp"

namespace kronlink {

// A pair's features are `scale` times the machine's, and then have the squared length `square`.
struct TrainingPairs {
  std::span<const Index> rows, cols;
  std::span<const double> labels, scales, squares;
};

struct LearningRule {
  bool passive_aggressive = false;  // PA-I; otherwise the SVM's dual coordinate descent
  double cost = 1, tol = 0;
  Index max_passes = 0;
};

struct LearningReport {
  Index passes = 0;
  bool converged = false;
};

// A machine has value(row, col), and add(row, col, weight) to add a pair's features to its model.
template <class Machine>
LearningReport learn_passive_aggressive(Machine& machine, const TrainingPairs& pairs,
                                        const LearningRule& rule, const Team& team, double* alpha) {
  for (Index pass = 0; pass < rule.max_passes; ++pass) {
    for (Index e = 0; e < std::ssize(pairs.rows); ++e) {
      if (e % 64 == 0) team.poll();
      const double signed_scale = pairs.labels[e] * pairs.scales[e];
      const double loss = 1 - signed_scale * machine.value(pairs.rows[e], pairs.cols[e]);
      if (!(loss > 0 && pairs.squares[e] > 0)) continue;
      const double step = std::min(rule.cost, loss / pairs.squares[e]);
      alpha[e] += step;
      machine.add(pairs.rows[e], pairs.cols[e], step * signed_scale);
    }
  }
  return {rule.max_passes, true};
}

// Dual coordinate descent with shrinking (Hsieh et al. 2008). The bias is a constant feature.
template <class Machine>
LearningReport learn_svm(Machine& machine, const TrainingPairs& pairs, const LearningRule& rule,
                         const Team& team, double* alpha) {
  const Index count = std::ssize(pairs.rows);
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::mt19937_64 random;
  Index active = count;
  double bias = 0, last_violation = INFINITY;
  for (Index pass = 1; pass <= rule.max_passes; ++pass) {
    // std::shuffle differs between standard libraries.
    for (Index i = active; i > 1; --i) std::swap(order[i - 1], order[random() % i]);
    const bool whole = active == count;
    double violation = 0;
    for (Index i = 0; i < active; ++i) {
      if (i % 64 == 0) team.poll();
      const Index e = order[i];
      const double value = pairs.scales[e] * machine.value(pairs.rows[e], pairs.cols[e]) + bias;
      const double gradient = pairs.labels[e] * value - 1;
      if ((alpha[e] == 0 && gradient >= 0) || (alpha[e] == rule.cost && gradient <= 0)) {
        // A pair that rests firmly at a bound is left out until the others have settled.
        if (std::abs(gradient) > last_violation) std::swap(order[i--], order[--active]);
        continue;
      }
      violation = std::max(violation, std::abs(gradient));
      const double moved = std::clamp(alpha[e] - gradient / (pairs.squares[e] + 1), 0.0, rule.cost);
      const double step = (moved - alpha[e]) * pairs.labels[e];
      alpha[e] = moved;
      bias += step;
      machine.add(pairs.rows[e], pairs.cols[e], step * pairs.scales[e]);
    }
    last_violation = violation;
    if (violation > rule.tol) continue;
    if (whole) return {pass, true};
    active = count;
  }
  return {rule.max_passes, false};
}

template <class Machine>
LearningReport learn(Machine&& machine, const TrainingPairs& pairs, const LearningRule& rule,
                     const Team& team, double* alpha) {
  [[maybe_unused]] const FlushSubnormals flush;
  return rule.passive_aggressive ? learn_passive_aggressive(machine, pairs, rule, team, alpha)
                                 : learn_svm(machine, pairs, rule, team, alpha);
}

}  // namespace kronlink
