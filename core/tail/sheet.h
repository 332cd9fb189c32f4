#pragma once

#include <array>
#include <vector>

#include "core/tail/columns.h"

namespace sinew::tail {

/// The four controls of a uniform cubic B-spline at one place. Its weights are never negative, so
/// an order that holds among the controls holds between them too.
struct Span {
  /// `place` is 0 at control 1, of `count`.
  [[gnu::always_inline]] Span(float place, int count)
      : first(std::clamp(static_cast<int>(place), 0, count - 4)) {
    const float t = place - static_cast<float>(first);
    weights = ((Eigen::Array4f(-1, 3, -3, 1) * t + Eigen::Array4f(3, -6, 3, 0)) * t +
               Eigen::Array4f(-3, 0, 3, 0)) *
                  t +
              Eigen::Array4f(1, 4, 1, 0);
    weights *= 1.0F / 6;
  }

  [[nodiscard, gnu::always_inline]] Eigen::Array4f blend(const Eigen::Array4f* controls,
                                                         std::ptrdiff_t stride = 1) const {
    const Eigen::Array4f* own = controls + first * stride;
    return weights[0] * own[0] + weights[1] * own[stride] + weights[2] * own[2 * stride] +
           weights[3] * own[3 * stride];
  }

  int first;
  Eigen::Array4f weights;
};

/// How sharply one row of the sheet bends, at its worst.
struct Bending {
  double along = 0;  ///< This and the next two are of its normal.
  double twist = 0;
  double across = 0;
  double sideways = 0;   ///< Of the columns, within the sheet.
  double roundness = 0;  ///< Of the row, within the sheet.
  double skew = 0;       ///< The cosine of the angle between the row and the columns.
};

/// The one smooth surface on which every feather stands. Things that are apart in its coordinates
/// are apart in space, unless it folds or meets itself.
class Sheet {
 public:
  explicit Sheet(const Columns& columns);

  /// From the middle of a row to where a place across the fan is.
  [[nodiscard]] double offset_of(int row, double place) const;
  [[nodiscard]] double width(int row) const { return lengths_[(row + 1L) * column_count_ - 1]; }
  [[nodiscard]] const Bending& bending(int row) const { return bendings_[row]; }

  /// The curvature towards its face, in whichever direction has the most.
  [[nodiscard]] float hollow(int row, float across) const {
    return hollows_[1L * row * stride_ + 1 +
                    std::lround(std::clamp(across + 0.5F, 0.0F, 1.0F) *
                                static_cast<float>(column_count_ - 1))];
  }

  /// `across` is a share of the row's width, from -0.5 to 0.5. The fourth number is zero.
  [[nodiscard, gnu::flatten]] Eigen::Array4f point(const Span& along, float across,
                                                   float height) const {
    const Span side((across + 0.5F) * static_cast<float>(column_count_ - 1), stride_);
    const Node* row = &nodes_[1L * along.first * stride_ + side.first];
    Node sum = Node::Zero();
    for (int k = 0; k < 4; ++k, row += stride_) {
      sum += along.weights[k] * (side.weights[0] * row[0] + side.weights[1] * row[1] +
                                 side.weights[2] * row[2] + side.weights[3] * row[3]);
    }
    return sum.head<4>() + height * sum.tail<4>();
  }

 private:
  using Node = Eigen::Array<float, 8, 1>;  // A position and a normal.

  void resample(const Columns& columns, int row, Vec3* even);
  void add_node(const std::vector<Vec3>& grid, int row, int column);

  int column_count_;
  int stride_;  // With a spare control at each side.
  double overhang_;
  double padding_;
  std::vector<double> lengths_;  // Along each row, to each column.
  std::vector<Node> nodes_;      // Evenly spaced along each row.
  std::vector<float> hollows_;
  std::array<Bending, kRows> bendings_;
};

}  // namespace sinew::tail
