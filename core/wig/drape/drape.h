#pragma once

#include <optional>
#include <vector>

#include "core/wig/collider.h"
#include "core/wig/drape/body_scale.h"
#include "core/wig/drape/hair_flow.h"

namespace sinew {

/// The body that hair falls on.
struct DrapeTarget {
  Similarity head_map;  ///< From the source's scalp to the target's.
  Mat3 hanging_turn;    ///< How hair that hangs free is turned, from the source to the target.
  /// How much further the trunk leans than the source's. Hair on its upper side leans with it.
  Mat3 lean = Mat3::Identity();
  /// Whether the hair beside such a trunk may part from that on top, as strands can and cards
  /// cannot.
  bool may_part = false;
  BodyScale scale;

  /// Another character's body. Null for a pose of the source, which is given by what follows.
  const Collider* collider = nullptr;
  /// Where each place would be if it stuck to the skin, and the skin's normal there. Those planes
  /// stand for the body, since they move smoothly with the pose and a nearest point does not.
  Positions stuck_places;
  Positions stuck_normals;
};

/// Lets long hair fall on another body, in one sweep from the roots to the tips. Each step keeps
/// its direction while the body is as near as it was on the source, turns down where that support
/// is gone, and steers along whatever is in its way. So on the source itself nothing moves.
class Drape {
 public:
  /// `places` sample the hair on `source` about evenly. At least one must be held by the scalp.
  /// `directions` are those of its strands, if they are known.
  Drape(const Positions& places, const std::vector<bool>& is_held, const Head& source,
        const Positions& directions = {});

  /// Whether any of it is long enough to hang.
  [[nodiscard]] bool hangs() const;
  /// For each place in long hair, the way out of the body there. Zero for the others.
  [[nodiscard]] Positions outwards() const;

  /// How far each place moves from `carried`, where the head alone would take it. Both are in the
  /// source's space, from which `head_map` takes them to the target.
  [[nodiscard]] Positions moves(const Positions& carried, const DrapeTarget& target) const;

  [[nodiscard]] std::size_t byte_size() const { return 3 * sizeof(Node) * nodes_.size(); }

 private:
  class Sweep;
  /// What a place was like on the source, in the drape's frame.
  struct Node {
    double heaviness = 0;  // From 0 if the hair through it is short, to 1 if it is long.
    double hanging = 0;    // From 0 if it follows the head, to 1 if its weight holds it.
    double height = 0;     // Over the body.
    double floor = 0;      // The least height that it keeps.
    Vec3 outward = Vec3::Zero();
    Vec3 from_middle = Vec3::Zero();  // Of its lock, across the flow.
  };

  void find_hanging(const HairFlow& flow);
  void measure(int index, const HairFlow& flow, const Collider& body);

  Similarity frame_;  // From skull radii about the source's skull, upright and facing +Z.
  Positions places_;
  std::optional<HairFlow> flow_;  // None for hair that no body could touch.
  std::vector<Node> nodes_;
};

}  // namespace sinew
