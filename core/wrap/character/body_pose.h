#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "core/wrap/character/limb_tree.h"

namespace sinew {

/// A body, posed and proportioned as another is. Each list is by vertex of its proxy.
struct BodyPose {
  std::vector<Eigen::Affine3d> maps;  ///< Each takes the surroundings of its vertex to the target.
  Eigen::VectorXd
      sizes;  ///< Of the posed body there: a head's RMS radius, or a few times a limb's.
  std::vector<bool> is_spare;  ///< On a limb or a digit that the target lacks.
};

/// Nothing unless both have limbs, and most of those pair up. `landmarks` are obeyed.
[[nodiscard]] std::optional<BodyPose> pose_body(const LimbTree& source, const LimbTree& target,
                                                const PointPairs& landmarks,
                                                const std::stop_token& stop = {});

}  // namespace sinew
