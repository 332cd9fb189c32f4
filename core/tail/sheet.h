#pragma once

#include <array>
#include <vector>

#include "core/tail/columns.h"
#include "core/tail/sheet_kernel.h"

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

  [[nodiscard, gnu::always_inline]] Eigen::Array4f blend(const Eigen::Array4f* controls) const {
    const Eigen::Array4f* own = controls + first;
    return weights[0] * own[0] + weights[1] * own[1] + weights[2] * own[2] + weights[3] * own[3];
  }

  int first;
  Eigen::Array4f weights;
};

/// Places over the sheet, and the positions that Sheet::evaluate finds for them.
class SheetPoints {
 public:
  void resize(int count) {
    if (count == positions_.cols()) return;
    places_.setZero(count + SheetPlaces::kWidth, 3);
    positions_.resize(4, count);
  }

  /// `across` is a share of the row's width, from -0.5 to 0.5.
  void set(int index, float row, float across, float height) {
    places_(index, 0) = row;
    places_(index, 1) = across;
    places_(index, 2) = height;
  }

  /// Sets the three after it too, which may lie past the last.
  void set(int index, float row, const Eigen::Array4f& across, const Eigen::Array4f& height) {
    places_.col(0).segment<4>(index).setConstant(row);
    places_.col(1).segment<4>(index) = across;
    places_.col(2).segment<4>(index) = height;
  }

  /// In lengths from the tail's origin. The fourth number is zero.
  [[nodiscard]] Eigen::Array4f operator[](Eigen::Index index) const {
    return positions_.col(index);
  }

 private:
  friend class Sheet;
  Eigen::ArrayX3f places_;
  Eigen::Array4Xf positions_;
};

/// How sharply one row of the sheet bends, at its worst.
struct Bending {
  double along = 0;      ///< The normal curvature along the columns.
  double twist = 0;      ///< The geodesic torsion.
  double across = 0;     ///< The normal curvature along the row.
  double sideways = 0;   ///< The geodesic curvature of the columns.
  double roundness = 0;  ///< The geodesic curvature of the row.
  double skew = 0;       ///< The cosine of the angle between the row and the columns.
};

/// The bicubic B-spline surface on which every feather stands. Things that are apart in its
/// coordinates are apart in space, unless it folds or meets itself.
class Sheet {
 public:
  explicit Sheet(const Columns& columns);

  /// From the middle of a row to where a place across the fan is.
  [[nodiscard]] double offset_of(int row, double place) const;
  [[nodiscard]] double width(int row) const { return lengths_[(row + 1L) * column_count_ - 1]; }
  [[nodiscard]] const Bending& bending(int row) const { return bendings_[row]; }

  /// The greater principal curvature, positive towards its face.
  [[nodiscard]] float max_curvature(int row, float across) const {
    return max_curvatures_[1L * row * stride_ + 1 +
                           std::lround(std::clamp(across + 0.5F, 0.0F, 1.0F) *
                                       static_cast<float>(column_count_ - 1))];
  }

  void evaluate(SheetPoints& points) const {
    const auto field = [&](int k) { return points.places_.col(k).data(); };
    evaluate_sheet(nodes_, stride_,
                   {field(0), field(1), field(2), static_cast<int>(points.positions_.cols())},
                   points.positions_.data());
  }

 private:
  void resample(const Columns& columns, int row, Vec3* even);
  void add_node(const std::vector<Vec3>& grid, int row, int column);

  int column_count_;
  int stride_;  // With a spare control at each side.
  double overhang_;
  double padding_;
  std::vector<double> lengths_;   // Along each row, to each column.
  std::vector<SheetNode> nodes_;  // Evenly spaced along each row.
  std::vector<float> max_curvatures_;
  std::array<Bending, kRows> bendings_;
};

}  // namespace sinew::tail
