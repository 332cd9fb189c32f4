#pragma once

#include <optional>
#include <vector>

#include "core/solve/local_rotations.h"
#include "core/wig/collider.h"
#include "core/wig/roots.h"
#include "core/wig/skin/skin_match.h"

namespace sinew {

/// Hair that rides the skin, bound to its source. Each root keeps its place on the skin, and the
/// hair near it turns as the skin does there. Further out, facial hair turns with the head, and
/// then hangs. Strands keep their lengths, but for the change in the size of the head or the body.
class SkinHair {
 public:
  /// Throws InputError if `hair` has no strands or faces, or is nowhere near `source`.
  SkinHair(const Geometry& hair, const Head& source);

  [[nodiscard]] const Roots& roots() const { return roots_; }
  /// The skin under the roots and between them.
  [[nodiscard]] Geometry patch() const;

  /// Both are on `target`, and the hair is out of `collider`, which is the target's. The same bits
  /// at any thread count.
  struct Ridden {
    Geometry hair;
    Geometry patch;
  };
  [[nodiscard]] Ridden evaluate(const SkinMatch& match, const Head& target,
                                const Collider& collider) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  /// A root's place in the surroundings.
  struct Follicle {
    Eigen::Vector3i vertices;
    Vec3 weights;
    Vec3 position;
    double head_share;
  };
  /// The same on the target.
  struct Footing {
    Vec3 position;
    Mat3 turn;
    double scale;
    bool is_dressed;  // It is under clothes, which its hair then cannot stay out of.
  };
  struct Motion;
  /// Some of the body's triangles.
  struct Region {
    TriangleMesh mesh;
    std::vector<int> vertices;  // In the body.
  };

  void bind_patch(const ClosestPointQuery& body, const Head& source);
  [[nodiscard]] Region region_of(const std::vector<int>& triangles) const;
  void bind_cards();
  [[nodiscard]] Motion motion_of(const SkinMatch& match, const Head& target,
                                 const Collider& collider) const;
  void place_strands(const Motion& motion, Positions& positions) const;
  void place_cards(const Motion& motion, Positions& positions) const;

  Geometry hair_;
  Roots roots_;
  double width_;
  Vec3 up_;  // Of the source's scene.
  TriangleMesh body_;
  Eigen::VectorXd head_areas_;  // Of the body's vertices, and zero off the head.
  Region patch_;
  Region surroundings_;  // The patch, with the margin that its rotations need.
  std::optional<LocalRotations> rotations_;
  std::vector<Follicle> follicles_;
  std::vector<float> heights_;  // Of each point over the skin.

  // For cards alone.
  std::vector<std::vector<int>> neighbours_;
  SparseSolver between_roots_;
};

}  // namespace sinew
