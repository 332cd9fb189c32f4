#pragma once

#include <array>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/parameters/growth.h"
#include "core/wig/collider.h"
#include "core/wig/groom/hair_operators.h"
#include "core/wig/roots.h"
#include "core/wig/scalp.h"

namespace sinew {

struct ScatterOptions {
  int count = parameters::GrowHair::kCount.default_value;
  std::uint32_t seed = 0;
};

struct GrowOptions {
  /// Per strand. By default, as many as keep the guides' shape, and at least 16.
  std::optional<int> points;
  std::vector<HairOperator> operators;
};

/// Grows render hair between guides. Roots are scattered once, on the source, so a strand has the
/// same id and the same guides on every target. More strands, or a repainted map, add or remove
/// strands and leave the others as they were.
class HairGrowth {
 public:
  /// With no `density` map, hair grows evenly wherever there are guides. Throws InputError if the
  /// guides are not curves, or the map has no UVs to go by or is black all over the scalp.
  HairGrowth(const Geometry& guides, const Roots& roots, const Head& source, const Scalp& scalp,
             const Image* density, const ScatterOptions& options = {});

  /// `guides` are the bound ones on `target`, and `pose` is the scalp there. Strands have "id",
  /// "root_face" and, where the heads have UVs, "root_uv" and "source_root_uv". Their points are in
  /// order, from the root.
  [[nodiscard]] Geometry evaluate(const Geometry& guides, const ScalpPose& pose, const Head& target,
                                  const Collider& collider, const GrowOptions& options = {},
                                  const std::stop_token& stop = {}) const;

  [[nodiscard]] std::size_t byte_size() const {
    return guides_.byte_size() + follicles_.size() * sizeof(Follicle);
  }

 private:
  static constexpr int kGuides = 4;  // The nearest guides that a strand blends.
  struct Follicle {
    std::int32_t id;
    Vec3 position;
    Eigen::Vector2d uv;
    Anchor anchor;
    std::array<int, kGuides> guides;
    std::array<float, kGuides> weights;
  };

  void scatter(const Scalp& scalp, const Image* density, int count);
  void measure_guides();
  void choose_guides();
  /// A guide's points in order from its root, which is put at the origin.
  [[nodiscard]] Points guide_line(const Geometry& guides, int guide) const;
  [[nodiscard]] int points_for_guides() const;
  [[nodiscard]] StrandSet interpolate(const Geometry& guides, const ScalpPose& pose,
                                      const Head& target, int points,
                                      std::vector<SurfacePoint>& places) const;
  [[nodiscard]] Geometry to_curves(StrandSet strand_set, const Geometry& guides, const Head& target,
                                   const std::vector<SurfacePoint>& places) const;

  Geometry guides_;
  Roots roots_;
  Head source_;
  double size_;
  std::uint32_t seed_;
  std::vector<Follicle> follicles_;
  std::vector<std::optional<int>> points_needed_;  // Per guide: see `points_to_follow`.
  std::vector<float> coil_reaches_;                // Per guide: see `coil_reach`.
};

}  // namespace sinew
