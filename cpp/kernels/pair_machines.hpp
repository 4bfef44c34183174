// Three ways to hold a model over pairs, so that reading or changing it for one pair is cheap.
// With G the pairs' coefficients, the model is K G K for the product kernel and K G + G K for the
// sum. If `symmetric`, each coefficient stands for its mirror too.
#pragma once

#include <vector>

#include "kernels/team.hpp"

namespace kronlink {

inline View<float> zeros(Buffer& storage, Index rows, Index cols, const Team& team) {
  const View<float> matrix = storage.matrix<float>(rows, cols);
  team.for_tiles(rows * cols, 1 << 20, [&](Index begin, Index end, int) {
    std::fill(matrix.data + begin, matrix.data + end, 0.0f);
  });
  return matrix;
}

// The product kernel of K = Z Zᵀ with sparse, sorted Z. It keeps the weights Zᵀ G Z, as a packed
// upper triangle if symmetric. A step costs the product of the two nodes' numbers of features.
class FeatureMachine {
 public:
  FeatureMachine(Csr<float> rows, Csr<float> cols, bool symmetric, const Team& team)
      : rows_(rows), cols_(cols), symmetric_(symmetric) {
    const Index size = symmetric ? rows.cols * (rows.cols + 1) / 2 : rows.cols * cols.cols;
    weights_ = zeros(storage_, 1, size, team).data;
  }

  double value(Index a, Index b) {
    double total = 0;
    const auto read = [&](const float* line, double feature, Index first, Index last) {
      float sum = 0;
#pragma omp simd reduction(+ : sum)
      for (Index e = first; e < last; ++e) sum += line[cols_.indices[e]] * cols_.values[e];
      total += feature * sum;
    };
    for_lines(a, b, 0, read);
    if (symmetric_) for_lines(b, a, 1, read);
    return total;
  }

  void add(Index a, Index b, double weight) {
    const auto write = [&](float* line, double feature, Index first, Index last) {
      const auto factor = static_cast<float>(weight * feature);
      for (Index e = first; e < last; ++e) line[cols_.indices[e]] += factor * cols_.values[e];
    };
    for_lines(a, b, 0, write);
    if (symmetric_) for_lines(b, a, 0, write);
  }

 private:
  // Visits the line of each of a's features with b's entries: if symmetric, with those that lie
  // at least `gap` right of the diagonal.
  template <class Visit>
  void for_lines(Index a, Index b, Index gap, const Visit& visit) {
    Index first = cols_.starts[b];
    const Index last = cols_.starts[b + 1];
    for (Index e = rows_.starts[a]; e < rows_.starts[a + 1]; ++e) {
      const Index i = rows_.indices[e];
      while (symmetric_ && first < last && cols_.indices[first] < i + gap) ++first;
      const Index skipped = symmetric_ ? i * (i + 1) / 2 : 0;
      visit(weights_ + (i * cols_.cols - skipped), rows_.values[e], first, last);
    }
  }

  Csr<float> rows_, cols_;
  bool symmetric_;
  Buffer storage_;
  float* weights_;
};

// The product kernel of dense node kernels. It keeps (G K)ᵀ, so a value is one dot product. A
// change would walk down a column of that, so changes wait and are written a batch at a time.
class ProductMachine {
 public:
  ProductMachine(View<const float> rows, View<const float> cols, bool symmetric, const Team& team)
      : rows_(rows),
        cols_(cols),
        symmetric_(symmetric),
        team_(team),
        half_(zeros(storage_, cols.rows, rows.rows, team)) {}

  double value(Index a, Index b) const {
    const float *left = rows_[a], *right = cols_[b], *half = half_[b];
    double total = vectorised([=, size = rows_.rows] {
      float sum = 0;
#pragma omp simd reduction(+ : sum)
      for (Index j = 0; j < size; ++j) sum += left[j] * half[j];
      return sum;
    });
    for (const Change& change : waiting_) {
      total += change.weight * left[change.row] * right[change.col];
    }
    return total;
  }

  void add(Index a, Index b, double weight) {
    waiting_.push_back({a, b, static_cast<float>(weight)});
    if (symmetric_) waiting_.push_back({b, a, static_cast<float>(weight)});
    if (std::ssize(waiting_) < rows_.rows / 4) return;
    team_.for_tiles(half_.rows, 256, [&](Index begin, Index end, int) {
      for (Index col = begin; col < end; ++col) {
        float* half = half_[col];
        const float* right = cols_[col];
        for (const Change& change : waiting_) half[change.row] += change.weight * right[change.col];
      }
    });
    waiting_.clear();
  }

 private:
  struct Change {
    Index row, col;
    float weight;
  };

  View<const float> rows_, cols_;
  bool symmetric_;
  const Team& team_;
  Buffer storage_;
  View<float> half_;
  std::vector<Change> waiting_;
};

// The sum kernel of dense node kernels. It keeps G K and (K G)ᵀ, which are one if symmetric.
class SumMachine {
 public:
  SumMachine(View<const float> rows, View<const float> cols, bool symmetric, const Team& team)
      : rows_(rows),
        cols_(cols),
        by_row_(zeros(storage_[0], rows.rows, cols.rows, team)),
        by_col_(symmetric ? by_row_ : zeros(storage_[1], cols.rows, rows.rows, team)) {}

  double value(Index a, Index b) const { return double{by_row_[a][b]} + by_col_[b][a]; }

  void add(Index a, Index b, double weight) {
    add_line(by_row_[a], cols_[b], cols_.rows, static_cast<float>(weight));
    add_line(by_col_[b], rows_[a], rows_.rows, static_cast<float>(weight));
  }

 private:
  static void add_line(float* line, const float* term, Index size, float weight) {
    vectorised([=] {
#pragma omp simd
      for (Index j = 0; j < size; ++j) line[j] += weight * term[j];
    });
  }

  View<const float> rows_, cols_;
  Buffer storage_[2];
  View<float> by_row_, by_col_;
};

}  // namespace kronlink
