#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/geometry/geometry.h"

namespace sinew {

/// Deforms a surface by a net of curves that lie on or near it, keeping its detail. Each side of a
/// curve moves on its own, so a net can crease the surface.
/// De Goes, Sheffler and Fleischer, "Character Articulation through Profile Curves", 2022.
///
/// This class is the whole interface to the cut-mesh solver, so that another can replace it.
class ProfileMover {
 public:
  /// Any polygons will do, with unwelded seams. A loose piece that no curve touches follows the
  /// nearest place on the net. `pinned` points never move. Throws InputError if a curve is far
  /// from the surface.
  static ProfileMover bind(const Geometry& surface, const Geometry& curvenet,
                           const std::vector<int>& pinned = {}, const std::stop_token& stop = {});

  /// `posed_curvenet` has the bound net's points in new places. The result is the bound surface
  /// with new positions. Safe to call concurrently; the same bits at any thread count.
  [[nodiscard]] Geometry evaluate(const Geometry& posed_curvenet) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  struct Tables;
  explicit ProfileMover(std::shared_ptr<const Tables> tables) : tables_(std::move(tables)) {}
  std::shared_ptr<const Tables> tables_;
};

}  // namespace sinew
