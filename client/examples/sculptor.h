#pragma once

#include <array>
#include <string>

#include "client/job/setup.h"

namespace sinew::examples {

/// Adds shapes and keys to a shape rig.
class Sculptor {
 public:
  explicit Sculptor(v1::Node& node) : node_(node) {}

  v1::Shape& joint(const std::string& name, const std::string& parent, const Vec3& place) {
    v1::Shape& shape = *node_.mutable_shape_rig()->add_shapes();
    shape.set_name(name);
    shape.set_parent(parent);
    if (!place.isZero()) wire::set_vector(*shape.mutable_translate(), place);
    return shape;
  }

  v1::Shape& group(const std::string& name, const std::string& parent, const Vec3& place,
                   double blend) {
    v1::Shape& shape = joint(name, parent, place);
    shape.mutable_group();
    shape.set_blend(blend);
    return shape;
  }

  v1::Shape& ball(const std::string& name, const std::string& parent, const Vec3& place,
                  const Vec3& radii, double blend) {
    v1::Shape& shape = joint(name, parent, place);
    if (radii.minCoeff() == radii.maxCoeff()) {
      shape.mutable_sphere()->set_radius(radii.x());
    } else {
      wire::set_vector(*shape.mutable_ellipsoid()->mutable_radii(), radii);
    }
    shape.set_blend(blend);
    return shape;
  }

  v1::Shape& limb(const std::string& name, const std::string& parent, const Vec3& place,
                  const Vec3& end, const std::array<double, 2>& radii) {
    v1::Shape& shape = joint(name, parent, place);
    v1::Shape::RoundCone& cone = *shape.mutable_round_cone();
    wire::set_vector(*cone.mutable_end(), end);
    cone.set_start_radius(radii[0]);
    cone.set_end_radius(radii[1]);
    shape.set_blend(0.02);
    return shape;
  }

  void key(const std::string& shape, const std::string& parameter, job::Keys keys,
           double sign = 1) {
    for (auto& [frame, value] : keys) value *= sign;
    job::add_track(node_, "shapes." + shape + '.' + parameter, keys);
  }

 private:
  v1::Node& node_;
};

/// Paints a part of a mesh. The last two are in voxels.
inline void add_colour(v1::PartMasks& masks, const std::string& part, const Vec3& colour,
                       double offset, double falloff) {
  v1::PartMasks::Mask& mask = *masks.add_masks();
  mask.set_name("color");
  mask.mutable_value()->Assign(colour.begin(), colour.end());
  mask.set_falloff(falloff);
  v1::PartMasks::Term& term = *mask.add_region();
  term.set_part(part);
  term.set_offset(offset);
}

}  // namespace sinew::examples
