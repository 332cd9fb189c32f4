#include "core/wig/drape/body_scale.h"

#include <algorithm>
#include <cmath>

#include "core/base/scalar.h"

// Depths are in radii of the source's skull. A power law maps those under the nape, since a body
// departs from its head's scale gradually.
namespace sinew {
namespace {

/// Hair keeps the head's scale down to about here.
constexpr double kNapeDepth = 1;
/// It eases into the body's scale from this far above the nape to as far below.
constexpr double kScaleEasing = 0.5;
constexpr double kLeastBodyScale = 0.1;
constexpr double kMostBodyScale = 1.5;
/// Of a person, for a source that is only a head.
constexpr double kUsualWaistDepth = 7;
/// On a body with no waist, waist-length hair reaches at most this share of the way to the ground.
constexpr double kShareOfHeight = 0.8;

/// Along the body, so that it is the same in any pose.
std::optional<double> way_to_waist(const Head& head) {
  const auto neck = head.anatomy().landmark("neck");
  const auto waist = head.anatomy().landmark("waist");
  if (!neck || !waist || head.anatomy().landmark("left_foreleg_tip")) return std::nullopt;
  return (*neck - head.centre()).norm() + (*waist - *neck).norm();
}

/// How far under `centre` the waist is, or else as far as hair may reach above the ground.
double waist_depth(const Head& head, const Vec3& centre, double radius, double otherwise) {
  const Vec3 up = head.axes().of_scene().up;
  if (const auto waist = way_to_waist(head))
    return (*waist + up.dot(centre - head.centre())) / radius;
  const auto ground = head.anatomy().landmark("ground");
  return ground ? std::min(otherwise, kShareOfHeight * up.dot(centre - *ground) / radius)
                : otherwise;
}

}  // namespace

double depth_under_skull(const Head& head, const Vec3& position) {
  return 2 * head.axes().of_scene().up.dot(head.centre() - position) / head.width();
}

BodyScale::BodyScale(const Head& source, const Head& target, const Similarity& head_map)
    : source_(&source) {
  const double radius = source.width() / 2;
  const double here = waist_depth(source, source.centre(), radius, kUsualWaistDepth);
  const double there =
      waist_depth(target, head_map(source.centre()), head_map.scale * radius, here);
  const double least = kNapeDepth + kScaleEasing;
  power_ = std::log(std::max(there, least)) / std::log(std::max(here, least));
}

double BodyScale::operator()(const Vec3& position) const {
  if (power_ == 1) return 1;
  const double depth = depth_under_skull(*source_, position);
  const double of_head = fade_out((depth - kNapeDepth + kScaleEasing) / (2 * kScaleEasing));
  if (of_head == 1) return 1;
  const double slope = power_ * std::pow(std::max(depth, kNapeDepth), power_ - 1);
  return std::lerp(std::clamp(slope, kLeastBodyScale, kMostBodyScale), 1.0, of_head);
}

}  // namespace sinew
