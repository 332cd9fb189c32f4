#include "core/wig/skin/skin_zones.h"

#include <algorithm>

namespace sinew {
namespace {

/// A corner of the head, seen from the side: all that is lower than `top` and before `depth`.
/// Heights are in the face's frame, and depths in that of the ears.
struct Corner {
  double top;
  double depth;

  [[nodiscard]] bool holds(double height, double own_depth) const {
    return height < top && own_depth < depth;
  }
};
// No scalp hair grows on the brows or the jaw. Either kind may on the temples and the nape.
constexpr Corner kBrows{0.3, 0.35};
constexpr Corner kJaw{-0.4, 0.9};
constexpr Corner kForehead{0.42, 0.42};
constexpr Corner kSideburns{0.1, 1.05};
constexpr double kNapeHeight = -0.85;
constexpr double kCollarHeight = -1.4;
constexpr double kUsualEarDepth = 0.75;
/// In heights of the face, from between the ears. Beyond it is a raised arm or a wing.
constexpr double kHeadReach = 2.2;

// For a head with no features, in radii of its cranium.
constexpr double kMuzzleTop = -0.1;
constexpr double kMuzzleBack = 0.5;
constexpr double kBrowReach = 0.45;
constexpr double kLowestScalp = -1.2;
constexpr double kCraniumReach = 2;
constexpr double kMuzzleReach = 2.6;
/// Over which `head_share` falls, in heights of the face or widths of the cranium.
constexpr double kHeadFade = 0.4;

}  // namespace

SkinZones::SkinZones(const Head& head) : cranium_(head, head.axes()) {
  const std::optional<Face> face = face_of(head.anatomy());
  for (const char* name : {"left_upper_lid", "right_upper_lid"}) {
    if (const auto lid = head.anatomy().landmark(name)) lids_.push_back(*lid);
  }
  if (!face) return;
  to_face_ = face->frame.inverse();
  const auto ear = face->features.find("left_ear");
  ear_depth_ =
      ear != face->features.end() && ear->second.z() < 0 ? -ear->second.z() : kUsualEarDepth;
}

Zone SkinZones::operator()(const Vec3& position) const {
  if (head_share(position) < 1) return Zone::kBody;
  if (!to_face_) {
    const Vec3 place = cranium_.to_sphere(position);
    if (place.y() < kMuzzleTop && place.z() > kMuzzleBack) return Zone::kFace;
    const bool is_by_eye = std::ranges::any_of(lids_, [&](const Vec3& lid) {
      return (cranium_.to_sphere(lid) - place).norm() < kBrowReach;
    });
    return place.y() > kLowestScalp && !is_by_eye ? Zone::kScalp : Zone::kUnsure;
  }
  const Vec3 place = (*to_face_)(position);
  const double depth = -place.z() / ear_depth_;
  if (kBrows.holds(place.y(), depth) || kJaw.holds(place.y(), depth)) return Zone::kFace;
  return kForehead.holds(place.y(), depth) || kSideburns.holds(place.y(), depth) ||
                 place.y() < kNapeHeight
             ? Zone::kUnsure
             : Zone::kScalp;
}

double SkinZones::head_share(const Vec3& position) const {
  if (to_face_) {
    const Vec3 place = (*to_face_)(position) + ear_depth_ * Vec3::UnitZ();
    return fade_out(std::max(kCollarHeight - place.y(), place.norm() - kHeadReach) / kHeadFade);
  }
  const Vec3 place = cranium_.to_sphere(position);
  const double reach = place.z() > kMuzzleBack ? kMuzzleReach : kCraniumReach;
  return fade_out((place.norm() - reach) / (2 * kHeadFade));
}

}  // namespace sinew
