#pragma once

#include <limits>
#include <string>

#include "core/picture/picture.h"

namespace sinew {

using Colour = Eigen::Array3d;  ///< Linear, from 0 to 1.

/// The colours of one attribute's values.
struct Tint {
  Domain domain = Domain::kConstant;
  Eigen::Array3Xf colours;

  [[nodiscard]] bool empty() const { return colours.cols() == 0; }
  [[nodiscard]] Colour at(const Geometry& geometry, int element, int corner) const {
    return colours.col(geometry.value_index(domain, element, corner)).cast<double>();
  }
};

/// Turns the attribute that a panel shows into colours, on one scale for all its geometry.
class Palette {
 public:
  /// Throws InputError if nothing has the attribute, unless an empty subject may be why.
  explicit Palette(const Panel& panel);

  /// Empty unless the geometry has the attribute that the panel names.
  [[nodiscard]] Tint tint(const Geometry& geometry) const;
  /// As `tint`, but a body shows its "color" if the panel names nothing.
  [[nodiscard]] Tint body_tint(const Geometry& body) const;

  /// The attribute's name and range, or nothing if the panel names none.
  [[nodiscard]] std::string legend() const;

 private:
  [[nodiscard]] Tint tint(const Attribute* attribute) const;

  std::string name_;
  double least_ = std::numeric_limits<double>::infinity();
  double most_ = -std::numeric_limits<double>::infinity();
  bool is_whole_ = true;
};

}  // namespace sinew
