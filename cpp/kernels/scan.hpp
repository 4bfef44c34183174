// Finding the cells of a dense tensor that differ from a default state.
#pragma once

#include <span>

#include "kernels/team.hpp"

namespace kronlink {

class DenseScan {
 public:
  // The default state becomes unknown (NaN) if most cells are, or on demand. Otherwise it is 0.
  DenseScan(std::span<const double> states, bool force_unknown, const Team& team)
      : states_(states), starts_(ceil_div(std::ssize(states), kTile) + 1) {
    std::vector<Index> known(starts_.size()), nonzero(starts_.size());
    team.for_tiles(std::ssize(states), kTile, [&](Index begin, Index end, int) {
      std::tie(known[begin / kTile + 1], nonzero[begin / kTile + 1]) = vectorised([=] {
        Index numbers = 0, others = 0;
#pragma omp simd reduction(+ : numbers, others)
        for (Index i = begin; i < end; ++i) {
          numbers += states[i] == states[i];
          others += states[i] != 0;
        }
        return std::pair{numbers, others};
      });
    });
    const Index all_known = std::accumulate(known.begin(), known.end(), Index{0});
    unknown_ = force_unknown || 2 * all_known < std::ssize(states);
    const std::vector<Index>& listed = unknown_ ? known : nonzero;
    std::partial_sum(listed.begin(), listed.end(), starts_.begin());
  }

  bool default_is_unknown() const { return unknown_; }
  Index listed() const { return starts_.back(); }

  void write(Index* keys, double* values, const Team& team) const {
    team.for_tiles(std::ssize(states_), kTile, [&](Index begin, Index end, int) {
      const Index last = starts_[begin / kTile + 1];
      const double* states = states_.data();
      const bool unknown = unknown_;
      // Writing every cell and moving on only for listed ones avoids a branch that nobody can
      // predict.
      for (Index i = begin, slot = starts_[begin / kTile]; i < end && slot < last; ++i) {
        const double state = states[i];
        keys[slot] = i;
        values[slot] = state;
        slot += unknown ? state == state : state != 0;
      }
    });
  }

 private:
  static constexpr Index kTile = 1 << 16;
  std::span<const double> states_;
  std::vector<Index> starts_;
  bool unknown_;
};

}  // namespace kronlink
