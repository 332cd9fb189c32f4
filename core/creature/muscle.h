#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/geometry/geometry.h"
#include "core/parameters/creature.h"

namespace sinew {

/// A place on a muscle's centre curve.
struct MuscleAttachment {
  Vec3 position = Vec3::Zero();  ///< At rest, in the scene's space.
  std::string joint;             ///< What carries it, on a skeleton.
  std::string second_joint;      ///< If not empty, this carries it too.
  double second_share = parameters::Muscle::Attachment::kSecondShare.default_value;
};

/// The message Muscle in docs/nodes.md describes each member, with its unit and range.
struct Muscle {
  std::string name;
  std::vector<MuscleAttachment> path;  ///< The origin, any points on the way, and the insertion.

  std::optional<double> radius;     ///< Of the belly, across `up`. By default 0.12 of the length.
  std::optional<double> up_radius;  ///< Its radius along `up`. By default, `radius`.
  std::optional<Vec3> up;           ///< At rest. By default, any direction across the curve.
  double belly = parameters::Muscle::kBelly.default_value;
  double origin_tendon = parameters::Muscle::kOriginTendon.default_value;
  double insertion_tendon = parameters::Muscle::kInsertionTendon.default_value;
  double tendon_radius = parameters::Muscle::kTendonRadius.default_value;
  double lift = parameters::Muscle::kLift.default_value;
  double twist = parameters::Muscle::kTwist.default_value;
  std::vector<double> profile;  ///< Factors on the radii, evenly along it. None means 1.

  double volume_preservation = parameters::Muscle::kVolumePreservation.default_value;
  double activation = parameters::Muscle::kActivation.default_value;
  double gain = parameters::Muscle::kGain.default_value;
  double lead_seconds = parameters::Muscle::kLeadSeconds.default_value;
  double contraction = parameters::Muscle::kContraction.default_value;

  double jiggle = parameters::Muscle::kJiggle.default_value;
  double jiggle_frequency = parameters::Muscle::kJiggleFrequency.default_value;
  double jiggle_damping = parameters::Muscle::kJiggleDamping.default_value;
};

}  // namespace sinew
