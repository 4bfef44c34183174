#include "kernels/solve.hpp"

#include "kernels/cg.hpp"

namespace kronlink {
namespace {

// A round of CG aims below the tolerance, since the residual that it tracks drifts.
constexpr double kMargin = 0.75;
// What one round is asked to gain: more would be lost to the sketch's error or to rounding.
constexpr double kSketchGain = 4e-4, kFloatGain = 3e-7;
// A system that takes longer than this is too ill-conditioned for restarts to pay.
constexpr Index kLongestRound = 200;
// A round that leaves more than this share of the residual has stalled.
constexpr double kStalled = 0.1;

// Iterative refinement. Rounds of CG run on the sketch, then in float32, then in float64, each
// for as long as it makes headway, and each round starts from the exact operator's residual.
class Solver {
 public:
  Solver(const System& system, const SolveOptions& options, const Team& team, double* x)
      : system_(system),
        layout_(system.layout),
        options_(options),
        team_(team),
        x_(x),
        mask_(system, team),
        diagonal_(system, mask_, team),
        exact_(system.factors, system.kronecker, layout_, team),
        target_lines_(team.threads) {}

  SolveReport run() {
    target_norm_ = residual_ = norm_of_targets();
    if (target_norm_ == 0) return report_;
    goal_ = options_.tol * target_norm_;
    refine_in_float();
    if (unfinished()) refine_in_double();
    for (Index type = 0; layout_.symmetric && type < layout_.shape.types; ++type) {
      mirror_upper(layout_.slice(x_, type), team_);
    }
    report_.residual = residual_ / target_norm_;
    return report_;
  }

 private:
  bool unfinished() const { return !(residual_ <= goal_) && report_.steps() < options_.max_iter; }

  template <class T>
  Index round(ConjugateGradients<T>& cg, Coupling<T>& coupling, double goal, Index longest) {
    const Index limit = std::min(longest, options_.max_iter - report_.steps());
    return cg.run(coupling, target_norm_, goal, limit,
                  [&](double residual) { options_.on_step(residual / target_norm_); });
  }

  void refine_in_float() {
    const Index size = layout_.shape.size();
    // Between rounds p and q are idle, and their memory serves as one tensor of doubles.
    Buffer residuals, directions;
    float* r = residuals.reserve<float>(size);
    double* wide = directions.reserve<double>(size);
    float *p = directions.reserve<float>(2 * size), *q = p + size;
    if (options_.warm_start) {
      measure(exact_, x_, wide, r);
    } else {
      copy_targets(r);
    }
    if (!unfinished()) return;

    ConjugateGradients<float> cg(system_, mask_, team_, x_, r, p, q);
    Coupling<float> rounded(system_.factors, system_.kronecker, layout_, team_);
    if (system_.sketches) {
      Coupling<float> sketch(*system_.sketches, system_.kronecker, layout_, team_);
      for (double gain = 0; unfinished() && gain < kStalled;) {
        const double before = residual_;
        const bool likely_last = gain > 0 && gain * before <= goal_;
        const double goal = std::max(0.3 * goal_, kSketchGain * before);
        report_.sketch_steps += round(cg, sketch, goal, kLongestRound);
        if (!likely_last) measure(rounded, round_solution(p), q, r);
        if (likely_last || !unfinished()) measure(exact_, x_, wide, r);
        gain = residual_ / before;
      }
    }
    while (unfinished()) {
      const double before = residual_, goal = std::max(kMargin * goal_, kFloatGain * before);
      const Index steps = round(cg, rounded, goal, kLongestRound);
      report_.float_steps += steps;
      measure(exact_, x_, wide, r);
      if (steps == kLongestRound || !(residual_ < kStalled * before)) return;
    }
  }

  void refine_in_double() {
    const Index size = layout_.shape.size();
    Buffer storage;
    double *r = storage.reserve<double>(3 * size), *p = r + size, *q = p + size;
    // Zero is a better start than a solution that float32 has led astray.
    if (!(residual_ < target_norm_)) std::fill_n(x_, size, 0.0);
    measure(exact_, x_, q, r);
    ConjugateGradients<double> cg(system_, mask_, team_, x_, r, p, q);
    while (unfinished()) {
      const double before = residual_;
      report_.double_steps += round(cg, exact_, kMargin * goal_, options_.max_iter);
      measure(exact_, x_, q, r);
      if (!(residual_ < 0.9 * before)) return;
    }
  }

  const double* target_line(Index row, Index type, int worker) {
    double* line = target_lines_[worker].reserve<double>(layout_.shape.cols);
    system_.targets.fill_line(row, type, layout_.first_col(row), line, [&](double state) {
      return std::isnan(state) ? 0 : system_.target_scale * state + system_.target_offset;
    });
    return line;
  }

  double norm_of_targets() {
    const double own = sum_lines(layout_.shape, team_, [&](Index row, Index type, int worker) {
      const double* target = target_line(row, type, worker);
      return layout_.sum_line(row, [=](Index first, Index last) {
        return vectorised([=] {
          double squares = 0;
#pragma omp simd reduction(+ : squares)
          for (Index j = first; j < last; ++j) squares += target[j] * target[j];
          return squares;
        });
      });
    });
    return std::sqrt(layout_.add_up(own));
  }

  // Writes scale * line(row, type, worker) to the stored cells of `out`.
  template <class Line>
  void round_lines(float* out, double scale, const Line& line) {
    sum_lines(layout_.shape, team_, [&](Index row, Index type, int worker) {
      const double* from = line(row, type, worker);
      float* to = out + layout_.shape.offset(row, type);
      vectorised([=, first = layout_.first_col(row), last = layout_.shape.cols] {
        for (Index j = first; j < last; ++j) to[j] = static_cast<float>(scale * from[j]);
      });
      return 0;
    });
  }

  void copy_targets(float* r) {
    round_lines(r, 1 / target_norm_,
                [&](Index row, Index type, int worker) { return target_line(row, type, worker); });
  }

  const float* round_solution(float* out) {
    round_lines(out, 1,
                [&](Index row, Index type, int) { return x_ + layout_.shape.offset(row, type); });
    return out;
  }

  // Sets residual_, and r to the residual in units of ‖F*‖. `solution` is x in precision C.
  template <class C, class T>
  void measure(Coupling<C>& coupling, const C* solution, C* work, T* r) {
    const auto finish = [&](Index row, Index type, const C* coupled, int worker) {
      const double* target = target_line(row, type, worker);
      const LineDiagonal<double> line = diagonal_.line(row, type, worker);
      const Index at = layout_.shape.offset(row, type);
      return layout_.sum_line(row, [&](Index first, Index last) {
        return vectorised([=, x = x_ + at, sigma = system_.sigma, scale = 1 / target_norm_] {
          const LineDiagonal<double> d = line;
          double squares = 0;
#pragma omp simd reduction(+ : squares)
          for (Index j = first; j < last; ++j) {
            const double residual = target[j] - d.outer(j) * x[j] + sigma * coupled[j];
            r[at + j] = static_cast<T>(scale * residual);
            squares += residual * residual;
          }
          return squares;
        });
      });
    };
    residual_ = std::sqrt(coupling.apply(solution, work, finish));
  }

  const System& system_;
  const Layout layout_;
  const SolveOptions& options_;
  const Team& team_;
  double* x_;
  KnownMask mask_;
  Diagonal<double> diagonal_;
  Coupling<double> exact_;
  std::vector<Buffer> target_lines_;
  double target_norm_ = 0, goal_ = 0, residual_ = 0;
  SolveReport report_;
};

}  // namespace

SolveReport solve(const System& system, const SolveOptions& options, const Team& team, double* x) {
  return Solver(system, options, team, x).run();
}

}  // namespace kronlink
