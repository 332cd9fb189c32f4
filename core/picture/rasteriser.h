#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/picture/camera.h"
#include "core/spatial/ray_caster.h"

namespace sinew {

/// Triangles, or else curves as ribbons that face the camera. It does not own them.
struct Drawable {
  const TriangleMesh* mesh = nullptr;
  const Geometry* curves = nullptr;
  double radius = 0;  ///< Of the ribbons, in scene units.
};

/// What a camera sees first at each sample, found by scan conversion into a depth buffer.
/// For parallel rays that is faster than casting them. It keeps a reference to the objects.
class Rasteriser {
 public:
  /// Each pixel has `samples` columns with a sample in each, and no two are at one height.
  Rasteriser(const std::vector<Drawable>& objects, const Camera& camera, int samples,
             const std::stop_token& stop);

  /// Where a sample is in the tile. The columns of pixel (x, y) start at x times `samples`.
  [[nodiscard]] Eigen::Vector2d place(int column, int y) const {
    return {(column + 0.5) * column_width_, y + shifts_[column]};
  }
  /// What a RayCaster of the same objects finds along the camera's ray there, but a ribbon's normal
  /// faces the camera.
  [[nodiscard]] std::optional<RayHit> hit(int column, int y) const;
  /// Whether the sample nearest `position` sees something in front of it. Not so off the tile.
  [[nodiscard]] bool hides(const Vec3& position) const;

 private:
  /// The bits of a float depth in pixels, and then a primitive counted through all the objects.
  /// Nearer is less, and what is behind the camera is more than anything.
  using Sample = std::uint64_t;

  [[nodiscard]] Vec3 project(const Vec3& position) const;
  void draw_triangle(Vec3 a, Vec3 b, Vec3 c, int primitive);
  void draw_ribbon(const Vec3& a, const Vec3& b, double radius, int primitive);
  template <class Span, class Depth>
  void fill(double left, double right, const Span& span, const Depth& depth, int primitive);

  const std::vector<Drawable>& objects_;
  Camera camera_;
  int samples_;
  double column_width_;
  double pixel_;  // In scene units.
  double near_;   // From where rays start to the centre, in pixels.
  Mat3 to_tile_;
  std::vector<double> shifts_;  // Of each column's samples, from the top of their pixels.
  std::vector<int> first_primitives_;
  Sample nothing_;
  std::vector<Sample> depth_buffer_;  // By columns, since hair mostly hangs.
};

}  // namespace sinew
