#pragma once

#include <memory>
#include <optional>

#include "core/picture/rasteriser.h"
#include "core/picture/shaded_mesh.h"
#include "core/picture/studio.h"

namespace sinew {

constexpr std::uint8_t kPaper = 240;

/// A panel, framed and ready to draw. It keeps references to the panel and the palette.
class Stage {
 public:
  Stage(const Panel& panel, const Palette& palette, const PictureOptions& options);

  /// Fills the tile whose top left pixel is (left, top).
  void draw(View view, int left, int top, Image& image, const std::stop_token& stop) const;

 private:
  struct Object {
    const Geometry* geometry;
    int layer;  // -1 for a body.
    Tint tint;
    std::optional<ShadedMesh> shaded_mesh;  // Of a mesh.
  };

  /// One view, and what lights it: a studio, or else a lamp with a shadow map.
  struct Shot {
    Camera camera;
    Vec3 light;
    Vec3 halfway;  // Between the light and the eye.
    std::optional<Studio> studio;
    std::optional<Rasteriser> lamp;
  };

  bool frame(const std::vector<View>& views);
  void prepare_ray_caster();
  void add(const Geometry& geometry, int layer);
  [[nodiscard]] Colour shade(const Shot& shot, const RayHit& hit,
                             const Eigen::Vector2d& place) const;
  [[nodiscard]] Colour shade_strand(const Shot& shot, const RayHit& hit, double lit) const;
  [[nodiscard]] std::vector<Colour> shade_tile(const Camera& camera,
                                               const std::stop_token& stop) const;
  void draw_dots(const Geometry& points, bool is_fault, const Camera& camera,
                 std::vector<Colour>& tile) const;

  const Panel& panel_;
  const Palette& palette_;
  int size_;
  Mat3 orientation_;
  Vec3 centre_;
  double span_ = 1;
  double depth_ = 1;  // No less than the subject's longest side.
  bool has_subject_ = false;
  std::vector<Object> objects_;
  std::vector<Drawable> drawables_;        // One for each object.
  std::unique_ptr<RayCaster> ray_caster_;  // Only for a studio, a glow or dots.
};

}  // namespace sinew
