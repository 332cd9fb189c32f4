#pragma once

#include "client/usd/attributes.h"
#include "client/usd/stage_writer.h"

namespace sinew::usd {

/// One prim of an asset that takes new points, and where its values are in a result.
class Piece {
 public:
  /// For a prim that is no part of a result.
  Piece(const UsdPrim& prim, UsdTimeCode time);
  /// `rest` has the result's points and elements. `points` are the prim's places in it, or -1, and
  /// its elements start at `next_element`, which moves past them. Throws Unfit if the prim's
  /// topology changes with time.
  Piece(const UsdPrim& prim, UsdTimeCode time, const Geometry& rest, Indices points,
        int& next_element);

  [[nodiscard]] const SdfPath& path() const { return path_; }
  /// In its own space, as the asset has it.
  [[nodiscard]] const Geometry& authored() const { return authored_; }
  /// The place of each of its points in a result.
  [[nodiscard]] const Indices& points() const { return points_; }
  /// Where the result puts each of its points, in the stage's space.
  [[nodiscard]] Positions target_in(const Geometry& result) const;
  /// Its values of one of the result's attributes.
  [[nodiscard]] Attribute share_of(const Attribute& whole) const;
  /// The points that its transform takes there. Throws Unfit if there are none.
  [[nodiscard]] Points in_own_space(const Positions& target, const Eigen::Affine3d& place) const;

  /// With its extent. Its normals and tangents turn with the surface.
  void write_points(StageWriter& writer, const Points& points, UsdTimeCode time) const;
  /// Its share of one of the result's attributes. `place` takes its own space to the stage's.
  void write_attribute(StageWriter& writer, const Attribute& whole, const Eigen::Affine3d& place,
                       UsdTimeCode time) const;

 private:
  [[nodiscard]] bool write_scaled_widths(StageWriter& writer, const Attribute& widths,
                                         UsdTimeCode time) const;

  SdfPath path_;
  Geometry authored_;
  VtFloatArray listed_widths_;  // Not spread over the points, if they are "varying".
  bool moves_ = false;
  // For each that the prim lists, its place in the result. Those that the result lacks, such as
  // holes, borrow another's.
  Indices points_;
  Indices elements_;
  Indices corners_;
};

/// Whether two sets of points agree to a thousandth of their size, or as well as floats can.
[[nodiscard]] bool are_alike(const Positions& given, const Positions& wanted);

}  // namespace sinew::usd
