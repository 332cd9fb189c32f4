#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/creature/skinning.h"
#include "core/geometry/report.h"
#include "core/parameters/creature.h"

namespace sinew {

/// The value of a force wherever no map paints it. A map has the same name, and takes its place.
/// The node `skin` in docs/nodes.md describes each member, with its unit and range.
struct SkinOptions {
  double attach = parameters::Skin::kAttach.default_value;
  double slide = parameters::Skin::kSlide.default_value;
  double max_slide = parameters::Skin::kMaxSlide.default_value;
  double stretch = parameters::Skin::kStretch.default_value;
  double compress = parameters::Skin::kCompress.default_value;
  double bend = parameters::Skin::kBend.default_value;
  double fat_keep = parameters::Skin::kFatKeep.default_value;
  double mass = parameters::Skin::kMass.default_value;
  double damping = parameters::Skin::kDamping.default_value;
  double gravity = parameters::Skin::kGravity.default_value;
  double force = parameters::Skin::kForce.default_value;
  double pressure = parameters::Skin::kPressure.default_value;
  double bound = parameters::Skin::kBound.default_value;

  // These have no maps.
  double reach = parameters::Skin::kReach.default_value;
  double spread = parameters::Skin::kSpread.default_value;
  int connection_count = parameters::Skin::kConnectionCount.default_value;
  std::optional<int> iterations;  ///< Of a static frame (16), or of each substep (2).
};

/// Something under the skin, at rest. Each connected piece of each "object" is a thing of its own.
struct Beneath {
  const Geometry* rest;
  double weight = parameters::Skin::Beneath::kWeight.default_value;
};

/// All that acts on the skin at one time.
struct SkinPose {
  /// Where the skeleton or a mesh sequence puts each of the user's points. None means that the skin
  /// has nothing but what lies beneath to carry it, and that bound points stay at rest.
  Positions driven;
  JointMotions joints;  ///< If it was bound with a character, which also needs `driven`.
  Positions bound;      ///< Where bound points go. None means `driven`.
  std::vector<Positions> beneath;
  // Accelerations, in scene units per second squared.
  Vec3 gravity = Vec3::Zero();  ///< The rest shape already sags, so only turned skin feels it.
  Vec3 force = Vec3::Zero();
  double pressure = 0;  ///< Along the normal.
  /// Those of unshrunk_motions. With none, a joint that has shrunk away is taken not to have
  /// turned.
  JointMotions unshrunk_joints;
  /// Which way gravity pulled on the rest shape. None means as `gravity` does.
  std::optional<Vec3> rest_down;
};

/// A sliding skin over a layer of fat: Stinson and Thuriot's talk on Hellboy, 2004, solved by
/// projective dynamics (Bouaziz et al., 2014). Immutable, and safe to use from many threads.
class Skin {
 public:
  /// Copies what it needs. `maps` has a point for each of `rest`, and a point attribute of one
  /// float for each painted force. `character`, which may be null, has `rest` as its mesh. Throws
  /// InputError for a map of the wrong length, or a value out of range.
  Skin(const Geometry& rest, const Geometry& maps, const std::vector<Beneath>& beneath,
       const Character* character, const SkinOptions& options, const std::stop_token& stop = {});

  /// The static solver: `rest` in that pose, which is continuous in it. Reports the "penetration",
  /// the "residual", the "crumpled_area" and the "overlap", each with a limit.
  [[nodiscard]] Geometry solve(const SkinPose& pose, Report& report,
                               const std::stop_token& stop = {}) const;

  /// `rest`, with its "fat" thickness and its "connection_count" per point.
  [[nodiscard]] Geometry fat() const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  friend class DynamicSkin;
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

/// Everything that the dynamic solver carries from one substep to the next.
struct SkinState {
  std::int64_t step = 0;  ///< Substeps since the start.
  std::vector<double> numbers;
};

/// The pose at a count of substeps since the start.
using SkinAnimation = std::function<SkinPose(double step)>;

/// The same skin, with mass and velocity. Immutable, and safe to use from many threads.
class DynamicSkin {
 public:
  DynamicSkin(const Skin& skin, double seconds_per_step, const std::stop_token& stop = {});

  /// The static solution, moving with the body.
  [[nodiscard]] SkinState start(const SkinAnimation& animation,
                                const std::stop_token& stop = {}) const;

  /// Takes one substep. Where the body jumps, as at a cut, it starts afresh. Throws InputError if
  /// `state` is not of this skin's size.
  void advance(SkinState& state, const SkinAnimation& animation,
               const std::stop_token& stop = {}) const;

  /// The mesh at `step`, which is from the state's own to under one more, with "velocity". Reports
  /// as the static solver does.
  [[nodiscard]] Geometry result(const SkinState& state, const SkinAnimation& animation, double step,
                                Report& report) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

/// Substeps in 1/24 of a second, unless the user says otherwise.
constexpr int kUsualSubsteps = 4;

}  // namespace sinew
