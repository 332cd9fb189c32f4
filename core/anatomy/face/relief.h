#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/anatomy/anatomy.h"
#include "core/anatomy/face/depth_map.h"

namespace sinew {

/// The cells in a span, which is the unit of all that looks for features. A span is 0.15 of the
/// height from the nose to the crown, and about 22 mm on an adult.
constexpr int kSpan = 24;

constexpr int spans(double count) { return static_cast<int>(count * kSpan); }

/// A face seen from the front, about the tip of its nose.
struct Relief {
  static constexpr int kNoseRow = spans(6);
  static constexpr int kMiddle = spans(4);  ///< The column of the profile.

  DepthMap map;  ///< With its openings bridged.
  /// Where the view falls into a socket, a hole or the gap between two lips.
  Eigen::ArrayXX<bool> is_open;
  /// The angle of the valley that runs across each cell, in radians. An opening has the greatest.
  Eigen::ArrayXXd creases;
};

/// Nothing if no nose stands out on the middle of the head.
[[nodiscard]] std::optional<Relief> relief_of_face(const RayCaster& skin, const Skull& skull);

using Features = std::map<std::string, Vec3>;

/// The features from the bridge of the nose to the chin. None if there is no mouth under the nose,
/// or their proportions are no person's.
[[nodiscard]] Features profile_features(const Relief& relief);

/// Adds the corners and lids of each eye that shows, and its brow, to the features of the profile.
/// Those of `eyeballs` serve for an eye that is no opening in the skin.
void add_eyes(const Relief& relief, const Features& eyeballs, Features& features);

/// Adds the hollow of each ear that has one.
void add_ears(const RayCaster& skin, const Relief& relief, Features& features);

}  // namespace sinew
