#pragma once

#include <span>

#include "core/wig/collider.h"
#include "core/wig/seat/probe_grid.h"

namespace sinew {

/// What one point of a strand was like on the source, in the source's units.
struct RestPoint {
  float arc = 0;         ///< The arc length from the root.
  float height = 0;      ///< The signed distance to the skin, negative inside.
  bool pierces = false;  ///< The segment that ends here went through the skin.
};

/// A point of a strand on the target, with what is known of the free space around it.
struct StrandPoint {
  Vec3 position;
  /// Where it is on the source, in the strand whose lengths and curls are wanted.
  Vec3 shape = Vec3::Zero();
  Probe probe;

  [[nodiscard]] double least_height() const { return probe.least_height(position); }
  [[nodiscard]] double likely_height() const { return probe.likely_height(position); }
};

struct Strand {
  std::span<const RestPoint> rest;
  std::span<StrandPoint> points;  ///< From the root.
  bool is_rooted = true;          ///< If so, only `move_root` moves its first point.
};

/// Corrects single strands on a target head. Every change fades out smoothly along the strand,
/// since moving one point alone would leave a kink.
class StrandCorrector {
 public:
  /// `size` is the source scalp's, `scale` takes source lengths to the target, and `centre` is in
  /// the target's cranium. Keeps a reference to `target`.
  StrandCorrector(const Collider& target, double size, double scale, Vec3 centre);

  /// The place near `guess` that is `height` over the skin.
  [[nodiscard]] StrandPoint project_to_height(Vec3 guess, double height) const;

  /// Puts the root at `goal`, and fades the move out over at least `reach` times the size.
  void move_root(const Strand& strand, const StrandPoint& goal, double reach) const;

  /// Moves each segment's length the `share` of the way back to what is wanted, after scale.
  void restore_lengths(const Strand& strand, double share) const;

  /// Gives a tightly curled strand back its radius and pitch, which a head of other proportions has
  /// squashed. The line that it curls around keeps its direction. Other strands are left alone.
  void restore_curls(const Strand& strand) const;

  /// One sweep from root to tip that lifts points out of the skin, towards `clearance` times the
  /// size. A point that was lower on the source may stay as low. Returns whether any moved.
  bool lift(const Strand& strand, double clearance) const;

  /// Slides points along a strand that a push has torn, until no segment is much more stretched
  /// than the whole. Returns whether any moved.
  bool spread_stretch(const Strand& strand) const;

  /// Lifts until every point is just clear. What a few sweeps cannot free goes straight to the
  /// skin, whatever that does to the strand's shape.
  void clear_of_skin(const Strand& strand) const;

 private:
  bool sweep(const Strand& strand, double clearance, double trust, double longest_detour) const;
  [[nodiscard]] double floor_for(const RestPoint& point, double clearance) const;
  [[nodiscard]] double reach_for(const Strand& strand, std::size_t at, double distance) const;
  [[nodiscard]] std::optional<Vec3> find_detour(const Strand& strand, std::size_t at,
                                                double longest) const;
  void nudge(const Strand& strand, std::size_t at, const Vec3& move) const;
  void probe(StrandPoint& point, double trust) const;

  const Collider& target_;
  double size_;
  double scale_;
  Vec3 centre_;
};

}  // namespace sinew
