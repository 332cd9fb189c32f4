#include "core/creature/muscle/shape.h"

#include <cmath>
#include <numbers>

#include "core/base/ranges.h"
#include "core/base/scalar.h"

namespace sinew {
namespace {

constexpr int kMostMuscleAttachments = 256;
/// How far full activation rounds a flat muscle.
constexpr double kTenseRounding = 0.3;
/// A belly keeps this much of its share of the length. Beyond that, its tendons go slack.
constexpr double kLeastBellyShare = 0.65;

void check_muscle_values(const Muscle& muscle) {
  if (muscle.path.size() < 2 || muscle.path.size() > kMostMuscleAttachments) {
    throw InputError(fmt::format(
        "its path has {} points. Give an origin, an insertion and at most {} between them.",
        muscle.path.size(), kMostMuscleAttachments - 2));
  }
  for (const MuscleAttachment& attachment : muscle.path) {
    for (const double x : attachment.position)
      require_in_range(parameters::Muscle::Attachment::kPosition, x);
    require_in_range(parameters::Muscle::Attachment::kSecondShare, attachment.second_share);
  }
  for (const double x : muscle.up.value_or(Vec3::Zero()))
    require_in_range(parameters::Muscle::kUp, x);
  require_in_range(parameters::Muscle::kRadius, muscle.radius.value_or(0));
  require_in_range(parameters::Muscle::kUpRadius, muscle.up_radius.value_or(0));
  require_in_range(parameters::Muscle::kLift, muscle.lift);
  require_in_range(parameters::Muscle::kBelly, muscle.belly);
  require_in_range(parameters::Muscle::kOriginTendon, muscle.origin_tendon);
  require_in_range(parameters::Muscle::kInsertionTendon, muscle.insertion_tendon);
  require_in_range("origin_tendon plus insertion_tendon",
                   muscle.origin_tendon + muscle.insertion_tendon, 0, 0.85);
  require_in_range(parameters::Muscle::kTendonRadius, muscle.tendon_radius);
  require_in_range(parameters::Muscle::kTwist, muscle.twist);
  for (const double factor : muscle.profile) require_in_range(parameters::Muscle::kProfile, factor);
  require_in_range(parameters::Muscle::kVolumePreservation, muscle.volume_preservation);
  require_in_range(parameters::Muscle::kActivation, muscle.activation);
  require_in_range(parameters::Muscle::kGain, muscle.gain);
  require_in_range(parameters::Muscle::kLeadSeconds, muscle.lead_seconds);
  require_in_range(parameters::Muscle::kContraction, muscle.contraction);
  require_in_range(parameters::Muscle::kJiggle, muscle.jiggle);
  require_in_range(parameters::Muscle::kJiggleFrequency, muscle.jiggle_frequency);
  require_in_range(parameters::Muscle::kJiggleDamping, muscle.jiggle_damping);
}

double profile_factor(const std::vector<double>& profile, double share) {
  if (profile.empty()) return 1;
  const double place = share * static_cast<double>(profile.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(profile[below], profile[std::min(below + 1, profile.size() - 1)],
                   place - std::floor(place));
}

/// Where `share` of the relaxed muscle lies when it is `stretch` times as long. Only the belly
/// shortens: the tendons keep their length.
double shortened_share(const Muscle& muscle, double stretch, double share) {
  const double tendons = muscle.origin_tendon + muscle.insertion_tendon;
  if (stretch >= 1 || stretch <= 0 || tendons == 0) return share;
  const double belly = 1 - tendons;
  const double belly_factor = std::max((stretch - tendons) / (stretch * belly), kLeastBellyShare);
  const double in_belly = std::clamp(share - muscle.origin_tendon, 0.0, belly);
  return belly_factor * in_belly + (1 - belly_factor * belly) / tendons * (share - in_belly);
}

using RingFrames = std::array<CurveFrame, kMuscleRings>;

RingFrames frames_along(const MuscleCurve& curve, const RingValues& shares,
                        const CurveFrame& origin) {
  RingFrames frames;
  frames[0] = origin.swung(curve.at(0).tangent);
  for (int ring = 1; ring < kMuscleRings; ++ring) {
    const auto [position, tangent] = curve.at(shares[ring]);
    frames[ring] = frames[ring - 1].transported(position, tangent);
  }
  return frames;
}

Vec3 rolled_normal(const CurveFrame& frame, double angle) {
  return std::cos(angle) * frame.normal + std::sin(angle) * frame.tangent.cross(frame.normal);
}

}  // namespace

MuscleShape::MuscleShape(Muscle muscle) : muscle_(std::move(muscle)) {
  try {
    check_muscle_values(muscle_);
  } catch (const InputError& error) {
    throw InputError(fmt::format("Muscle \"{}\": {}", muscle_.name, error.what()));
  }
  const std::vector<Eigen::Affine3d> still(muscle_.path.size(), Eigen::Affine3d::Identity());
  const MuscleCurve curve(muscle_.path, still);
  rest_length_ = curve.length();
  width_ = muscle_.radius.value_or(0.12 * rest_length_);
  height_ = muscle_.up_radius.value_or(width_);
  measure_profile();
  measure_frames(curve);
  rest_ = rings(curve, still, 0);
  rest_volume_ = rest_length_ > 0 ? rest_.volume() : 0;
}

void MuscleShape::measure_profile() {
  const double begin = muscle_.origin_tendon;
  const double end = 1 - muscle_.insertion_tendon;
  muscle_.belly = std::clamp(muscle_.belly, std::lerp(begin, end, 0.1), std::lerp(begin, end, 0.9));
  for (int ring = 1; ring + 1 < kMuscleRings; ++ring) {
    const double share = ring_shares()[ring];
    const double tendon = share < muscle_.belly ? begin : end;
    const double rise = std::max(0.0, (share - tendon) / (muscle_.belly - tendon));
    fullness_[ring] = std::sin(std::numbers::pi / 2 * rise);
  }
  // A spline falls short of its control values, and the belly should be as wide as was asked.
  const double peak = spline_peak(fullness_);
  for (int ring = 1; ring + 1 < kMuscleRings; ++ring) {
    fullness_[ring] /= peak;
    bulge_[ring] = std::lerp(muscle_.tendon_radius, 1.0, fullness_[ring]);
    radii_[ring] = bulge_[ring] * profile_factor(muscle_.profile, ring_shares()[ring]);
    // The root lets the whole belly swell, where its middle alone would make an onion.
    bulge_[ring] = std::sqrt(std::min(bulge_[ring], 1.0));
  }
}

void MuscleShape::measure_frames(const MuscleCurve& curve) {
  const RingFrames frames = frames_along(curve, ring_shares(), {curve.at(0).position});
  double roll = 0;
  if (muscle_.up) {
    const auto after = std::ranges::upper_bound(ring_shares(), muscle_.belly);
    const auto [position, tangent] = curve.at(muscle_.belly);
    const CurveFrame belly =
        frames[after - ring_shares().begin() - 1].transported(position, tangent);
    roll = std::atan2(muscle_.up->dot(belly.tangent.cross(belly.normal)),
                      muscle_.up->dot(belly.normal));
  }
  origin_ = frames.front();
  origin_.normal = rolled_normal(origin_, roll);
  insertion_ = frames.back();
  insertion_.normal = rolled_normal(insertion_, roll);
}

MuscleRings MuscleShape::rings(const MuscleCurve& curve, AttachmentMaps maps,
                               double activation) const {
  const double scale = rig_scale(maps);
  const double stretch = scale * rest_length_ > 0 ? curve.length() / (scale * rest_length_) : 1;
  RingValues shares = ring_shares();
  for (double& share : shares) {
    share -= muscle_.contraction * activation * (share - muscle_.belly) * 4 * share * (1 - share);
    share = std::min(shortened_share(muscle_, stretch, share), 1.0);
  }
  const RingFrames frames = frames_along(curve, shares, origin_.carried(maps.front()));
  const double roll = frames.back().roll_to(insertion_.carried(maps.back()));
  // A mirrored rig twists the other way.
  const double twist = std::copysign(kDegree, maps.front().linear().determinant()) * muscle_.twist;

  const double round = std::sqrt(width_ * height_);
  const double width = scale * std::lerp(width_, round, kTenseRounding * activation);
  const double height = scale * std::lerp(height_, round, kTenseRounding * activation);
  MuscleRings result;
  for (int ring = 0; ring < kMuscleRings; ++ring) {
    const CurveFrame& frame = frames[ring];
    const double share = ring_shares()[ring];
    const Vec3 up = rolled_normal(frame, roll * share + twist * (share - muscle_.belly));
    result.centre[ring] = frame.position + scale * muscle_.lift * fullness_[ring] * up;
    result.up[ring] = height * radii_[ring] * up;
    result.side[ring] = width * radii_[ring] * up.cross(frame.tangent);
  }
  return result;
}

void MuscleShape::grow_lift(const MuscleRings& swollen, MuscleRings& rings) const {
  for (int ring = 0; ring < kMuscleRings; ++ring) {
    const double height = height_ * radii_[ring];
    if (height <= 0) continue;
    // Lift beyond the belly's own height is a gap, which does not swell.
    const double share = std::clamp(muscle_.lift * fullness_[ring] / height, -1.0, 1.0);
    rings.centre[ring] += share * (swollen.up[ring] - rings.up[ring]);
  }
}

}  // namespace sinew
