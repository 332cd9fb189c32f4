#pragma once

#include <memory>
#include <optional>

#include "core/picture/facets.h"
#include "core/picture/studio.h"

namespace sinew {

constexpr std::uint8_t kPaper = 240;

/// A panel, framed and ready to trace. It keeps references to the panel and the palette.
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
    std::optional<Facets> facets;  // Of a mesh.
  };

  bool frame(const std::vector<View>& views);
  void add(const Geometry& geometry, int layer);
  [[nodiscard]] Colour shade(const Camera& camera, const Studio* studio, double x, double y) const;
  void draw_dots(const Geometry& points, bool is_fault, const Camera& camera,
                 std::vector<Colour>& tile) const;

  const Panel& panel_;
  const Palette& palette_;
  int size_;
  Mat3 orientation_;
  Vec3 centre_;
  double span_ = 1;
  double depth_ = 1;  // No less than the subject's longest side.
  std::unique_ptr<Tracer> tracer_;
  std::vector<Object> objects_;
};

}  // namespace sinew
