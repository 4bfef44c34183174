// Gradient boosting of oblivious trees under the logistic loss. All nodes at one depth of such a
// tree ask the same question, so a tree is a small table, and prediction has no branches.
#pragma once

#include <array>
#include <cmath>
#include <random>
#include <span>

#include "kernels/team.hpp"

namespace kronlink {

constexpr Index kDepth = 6, kLeaves = 1 << kDepth, kBins = 32;
constexpr double kLongestStep = 10;

struct BoostingRule {
  double rate = 0, penalty = 0;
  Index candidates = 0;  // the features that are tried for each question
  std::uint64_t seed = 0;
};

// Tree t asks at depth d whether features[t][d] is in a bin above cuts[t][d].
struct Trees {
  View<Index> features, cuts;
  View<float> leaves;
};

class Booster {
 public:
  // `bins` has a row for each feature. `margins` are the log-odds to start from, and are updated.
  Booster(View<const std::uint8_t> bins, std::span<const bool> labels, std::span<double> margins,
          const BoostingRule& rule, const Team& team)
      : bins_(bins),
        labels_(labels),
        margins_(margins),
        rule_(rule),
        team_(team),
        random_(rule.seed),
        features_(bins.rows),
        leaf_of_(bins.cols) {
    std::iota(features_.begin(), features_.end(), 0);
  }

  void grow(Index* features, Index* cuts, float* leaves) {
    draw_half();
    std::fill(leaf_of_.begin(), leaf_of_.end(), 0);
    for (Index depth = 0; depth < kDepth; ++depth) {
      const Question best = best_question(Index{1} << depth);
      features[depth] = best.feature;
      cuts[depth] = best.cut;
      vectorised([=, leaf_of = leaf_of_.data(), bin = bins_[best.feature], size = bins_.cols,
                  cut = static_cast<std::uint8_t>(best.cut),
                  bit = static_cast<std::uint8_t>(1 << depth)] {
#pragma omp simd
        for (Index i = 0; i < size; ++i) leaf_of[i] |= bin[i] > cut ? bit : std::uint8_t{0};
      });
    }
    std::array<Sums, kLeaves> sums{};
    for (const Example& example : drawn_) sums[leaf_of_[example.index]] += example.sums;
    for (Index leaf = 0; leaf < kLeaves; ++leaf) {
      const double step = sums[leaf].error / (sums[leaf].curvature + rule_.penalty);
      // Where links are thought all but impossible, Newton's step would overshoot by far.
      leaves[leaf] = static_cast<float>(rule_.rate * std::clamp(step, -kLongestStep, kLongestStep));
    }
    for (Index i = 0; i < bins_.cols; ++i) margins_[i] += leaves[leaf_of_[i]];
  }

 private:
  struct Sums {
    float error = 0, curvature = 0;
    void operator+=(Sums other) { *this = {error + other.error, curvature + other.curvature}; }
  };
  struct Example {
    std::uint32_t index;
    Sums sums;
  };
  struct Question {
    double gain;
    Index feature, cut;
  };

  // Each tree sees a random half. An example that is fitted well is mostly passed over, and counts
  // for more when it is not.
  void draw_half() {
    constexpr float kSettled = 0.01f, kSettledShare = 0.125f;
    drawn_.clear();
    for (Index i = 0; i < bins_.cols; ++i) {
      const std::uint64_t coins = random_();
      if (coins & 1) continue;
      const float chance = 1 / (1 + std::exp(static_cast<float>(-margins_[i])));
      const float error = labels_[i] - chance;
      const bool settled = std::abs(error) < kSettled;
      if (settled && (coins & 0b1110)) continue;
      const float weight = settled ? 1 / kSettledShare : 1;
      drawn_.push_back(
          {static_cast<std::uint32_t>(i), {weight * error, weight * chance * (1 - chance)}});
    }
  }

  Question best_question(Index leaves) {
    std::vector<Question> questions(rule_.candidates);
    for (Index c = 0; c < rule_.candidates; ++c) {
      std::swap(features_[c], features_[c + random_() % (bins_.rows - c)]);
    }
    team_.for_tiles(rule_.candidates, 1,
                    [&](Index c, Index, int) { questions[c] = best_cut(features_[c], leaves); });
    return *std::ranges::max_element(questions, {}, &Question::gain);
  }

  Question best_cut(Index feature, Index leaves) const {
    std::vector<std::array<Sums, kBins>> histograms(leaves);
    const std::uint8_t* bin = bins_[feature];
    for (const Example& example : drawn_) {
      histograms[leaf_of_[example.index]][bin[example.index] % kBins] += example.sums;
    }
    std::array<float, kBins> gains{};
    const auto penalty = static_cast<float>(rule_.penalty);
    for (auto& below : histograms) {
      for (Index b = 1; b < kBins; ++b) below[b] += below[b - 1];
      const Sums all = below.back();
      for (Index b = 0; b < kBins; ++b) {
        const Sums low = below[b], high{all.error - low.error, all.curvature - low.curvature};
        gains[b] += low.error * low.error / (low.curvature + penalty) +
                    high.error * high.error / (high.curvature + penalty);
      }
    }
    const auto best = std::ranges::max_element(gains);
    return {*best, feature, best - gains.begin()};
  }

  View<const std::uint8_t> bins_;
  std::span<const bool> labels_;
  std::span<double> margins_;
  BoostingRule rule_;
  const Team& team_;
  std::mt19937_64 random_;
  std::vector<Index> features_;
  std::vector<std::uint8_t> leaf_of_;
  std::vector<Example> drawn_;
};

// Adds up the leaves that each column of `values` reaches.
inline void sum_trees(View<const float> values, View<const Index> features,
                      View<const float> thresholds, View<const float> leaves, const Team& team,
                      double* out) {
  constexpr Index tile = 256;
  team.for_tiles(values.cols, tile, [&](Index begin, Index end, int) {
    vectorised([=] {
      float total[tile] = {};
      for (Index tree = 0; tree < leaves.rows; ++tree) {
        const float *asked[kDepth], *threshold = thresholds[tree], *table = leaves[tree];
        for (Index d = 0; d < kDepth; ++d) asked[d] = values[features[tree][d]] + begin;
#pragma omp simd
        for (Index j = 0; j < end - begin; ++j) {
          int leaf = 0;
          for (int d = 0; d < kDepth; ++d) leaf |= asked[d][j] > threshold[d] ? 1 << d : 0;
          total[j] += table[leaf];
        }
      }
      std::copy(total, total + (end - begin), out + begin);
    });
  });
}

}  // namespace kronlink
