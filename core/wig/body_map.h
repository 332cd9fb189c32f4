#pragma once

#include <optional>
#include <vector>

#include "core/spatial/nearest_points.h"
#include "core/wig/roots.h"

namespace sinew {

/// Where hair that hangs below a head belongs on another body. It ends at the same part of the
/// trunk, lies as far off the back and chest as it did, and hangs down however the head is held.
/// The map is smooth, in space and from pose to pose.
class BodyMap {
 public:
  /// Whether the target is another character, or the source in another pose.
  enum class Change { kCharacter, kPose };

  /// For one layer of `hair` on `source`. `head_map` takes the source's scalp to the target's.
  BodyMap(const Geometry& hair, const Roots& roots, const Head& source, const Head& target,
          const Similarity& head_map, Change change = Change::kCharacter);

  /// True for hair that is too short for the body to matter.
  [[nodiscard]] bool is_identity() const { return !roots_; }

  /// A place on the source, moved so that `head_map` takes it to where it belongs.
  [[nodiscard]] Vec3 operator()(const Vec3& position) const;
  /// The same for each point.
  [[nodiscard]] Geometry apply(const Geometry& hair) const;

 private:
  /// How far the back and the chest stand out, at even steps of depth.
  using Profile = std::vector<Eigen::Vector2d>;

  [[nodiscard]] Vec3 on_body(Vec3 place) const;
  [[nodiscard]] double mapped_depth(double depth) const;

  Similarity frame_;  // From skull radii about the source's skull, upright and facing +Z.
  Similarity to_frame_;
  double squash_ = 1;
  double first_hanging_ = 0;
  Eigen::AngleAxisd to_trunk_ = Eigen::AngleAxisd::Identity();
  Profile source_profile_;
  Profile target_profile_;
  double draping_ = 0;                     // How much the profiles count.
  std::vector<double> swings_;             // Backwards, over a trunk that trails behind the head.
  std::optional<NearestPoints<3>> roots_;  // In the frame. None if the map is the identity.
};

}  // namespace sinew
