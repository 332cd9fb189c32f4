#pragma once

#include <optional>
#include <vector>

#include "core/wig/roots.h"
#include "core/wig/scalp.h"
#include "core/wig/seat/strand_corrector.h"

namespace sinew {

/// A layer of hair as paths that run from their roots, with each point's height over the source's
/// skin. A strand is one path. Each vertex and each face centre of a card is a path of one point.
/// The points of all paths are numbered in one sequence, as slots.
class HairPaths {
 public:
  HairPaths(const Geometry& hair, const Roots& roots, const Head& source, const Scalp& scalp);

  struct Path {
    int begin;  ///< The first slot.
    int end;    ///< One past the last slot.
    std::optional<Anchor> root;
  };

  [[nodiscard]] const Geometry& hair() const { return hair_; }
  [[nodiscard]] const std::vector<Path>& paths() const { return paths_; }
  [[nodiscard]] int slot_count() const { return static_cast<int>(point_of_slot_.size()); }
  /// The hair's point in a slot. Negative for the centre of a face.
  [[nodiscard]] int point_of(int slot) const { return point_of_slot_[slot]; }
  [[nodiscard]] std::span<const RestPoint> rest(const Path& path) const {
    return std::span(rest_).subspan(path.begin, path.end - path.begin);
  }
  /// Where a slot is in a copy of the hair.
  [[nodiscard]] Vec3 position(const Geometry& copy, int slot) const {
    return point_of_slot_[slot] >= 0 ? copy.position(point_of_slot_[slot]) : centre(copy, slot);
  }

  /// Whether it is a small, closed mesh, such as a hair band.
  [[nodiscard]] bool is_accessory() const { return is_accessory_; }

  [[nodiscard]] std::size_t byte_size() const;

 private:
  [[nodiscard]] Vec3 centre(const Geometry& copy, int slot) const;
  Path& add_path(std::span<const std::int32_t> points);
  void add_strands(const Roots& roots);
  void add_cards(const Roots& roots);
  void measure(const Path& path, const Head& source, const ProbeGrid& probes, double size);

  Geometry hair_;
  std::vector<Path> paths_;
  std::vector<int> point_of_slot_;
  std::vector<RestPoint> rest_;
  bool is_accessory_ = false;
};

}  // namespace sinew
