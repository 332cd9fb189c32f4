#include "core/picture/picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/geometry/errors.h"
#include "core/geometry/parallel.h"
#include "core/geometry/tracer.h"
#include "core/picture/caption.h"

namespace sinew {
namespace {

using Colour = Eigen::Array3d;  // Linear, from 0 to 1.

constexpr double kMostPixels = 1e8;
constexpr std::uint8_t kPaper = 240;

/// Orthographic. Its columns point right, up and towards the viewer, and span the tile.
struct Camera {
  Vec3 centre;
  Mat3 axes;
  double span;
};

Mat3 view_axes(View view) {
  switch (view) {
    case View::kSide:
      return Axes{Vec3::UnitY(), -Vec3::UnitX()}.rotation();
    case View::kBack:
      return Axes{Vec3::UnitY(), -Vec3::UnitZ()}.rotation();
    case View::kTop:
      return Axes{-Vec3::UnitZ(), Vec3::UnitY()}.rotation();
    case View::kFront:
      break;
  }
  return Mat3::Identity();
}

Colour hair_colour(int layer, int strand) {
  const std::array<Colour, 4> layers = {Colour(0.30, 0.11, 0.035), Colour(0.05, 0.17, 0.36),
                                        Colour(0.09, 0.26, 0.08), Colour(0.27, 0.09, 0.30)};
  // Squared, so that the shades form no pattern along strands that were laid out in order.
  const std::uint32_t noise = (strand + 1U) * (strand + 1U) * 2654435761U;
  return layers[layer % layers.size()] * (0.45 + 1.1 * std::ldexp(noise, -32));
}

/// A panel, ready to trace.
class Stage {
 public:
  Stage(const Panel& panel, int tile_size) : panel_(panel) {
    const auto& subjects = panel.hair.empty() ? panel.bodies : panel.hair;
    if (subjects.empty()) return;
    orientation_ = subjects.front()->axes.rotation();
    for (const Geometry* subject : subjects) {
      for (const int p : subject->corners)
        frame_.extend(orientation_.transpose() * subject->position(p));
    }
    if (frame_.isEmpty()) return;
    // Hair is framed with room for the face and shoulders below it.
    span_ = std::max(frame_.sizes().maxCoeff(), 1e-30) * (panel.hair.empty() ? 1.12 : 1.45);
    if (!panel.hair.empty()) frame_.translate(Vec3(0, (frame_.sizes().y() - 0.82 * span_) / 2, 0));
    const Vec3 centre = orientation_ * frame_.center();
    tracer_ = std::make_unique<Tracer>(
        Eigen::AlignedBox3d(centre.array() - span_, centre.array() + span_));
    for (const Geometry* body : panel.bodies) add(*body, -1, tile_size);
    for (int layer = 0; layer < std::ssize(panel.hair); ++layer)
      add(*panel.hair[layer], layer, tile_size);
    tracer_->commit();
  }

  void draw(View view, int left, int top, int size, Image& image,
            const std::stop_token& stop) const {
    if (!tracer_) return;
    const Camera camera{orientation_ * frame_.center(), orientation_ * view_axes(view), span_};
    const auto pixel = [&](int x, int y) {
      return &image.pixels[3 * (1L * (top + y) * image.width + left + x)];
    };
    const auto trace = [&](double x, double y) {
      return shade(camera, camera.centre +
                               camera.span * camera.axes * Vec3(x / size - 0.5, 0.5 - y / size, 4));
    };
    std::vector<Colour> first(1L * size * size);
    const auto at = [&](int x, int y) -> Colour& {
      return first[1L * std::clamp(y, 0, size - 1) * size + std::clamp(x, 0, size - 1)];
    };
    parallel_for(size, 4, [&](int y) {
      throw_if_stopped(stop);
      for (int x = 0; x < size; ++x) at(x, y) = trace(x + 0.5, y + 0.17);
    });
    parallel_for(size, 4, [&](int y) {
      for (int x = 0; x < size; ++x) {
        // One ray settles a plain pixel. An edge gets two more.
        Colour colour = at(x, y);
        const Colour contrast = (at(x - 1, y) - colour)
                                    .abs()
                                    .max((at(x + 1, y) - colour).abs())
                                    .max((at(x, y + 1) - colour).abs());
        if (contrast.maxCoeff() > 0.03)
          colour = (colour + trace(x + 0.17, y + 0.83) + trace(x + 0.83, y + 0.5)) / 3;
        for (int c = 0; c < 3; ++c)
          pixel(x, y)[c] = std::lround(255 * std::sqrt(std::min(colour[c], 1.0)));
      }
    });
    for (const Geometry* faults : panel_.faults) {
      for (int p = 0; p < faults->point_count(); ++p) {
        const Vec3 place =
            camera.axes.transpose() * (faults->position(p) - camera.centre) / camera.span;
        if (place.head<2>().cwiseAbs().maxCoeff() > 0.5 - 2.0 / size) continue;
        for (int k = 0; k < 9; ++k) {
          std::ranges::copy(std::array<std::uint8_t, 3>{255, 0, 0},
                            pixel(static_cast<int>((0.5 + place.x()) * size) + k % 3 - 1,
                                  static_cast<int>((0.5 - place.y()) * size) + k / 3 - 1));
        }
      }
    }
  }

 private:
  struct Object {
    const Geometry* geometry;
    int layer;  // -1 for a body.
    TriangleMesh mesh;
    Positions normals;
  };

  void add(const Geometry& geometry, int layer, int tile_size) {
    if (geometry.element_count() == 0) return;
    Object& object = objects_.emplace_back(Object{&geometry, layer});
    if (geometry.kind == Kind::kMesh) {
      object.mesh = clean(geometry).mesh;
      object.normals = vertex_normals(object.mesh);
      tracer_->add_triangles(object.mesh);
    } else {
      const double pixels = std::clamp(18 / std::sqrt(geometry.element_count()), 0.3, 0.9);
      tracer_->add_tubes(geometry, pixels * span_ / std::max(tile_size, 400));
    }
  }

  [[nodiscard]] Colour shade(const Camera& camera, const Vec3& from) const {
    const Vec3 towards_eye = camera.axes.col(2);
    const auto hit = tracer_->trace(from, -towards_eye, 8 * span_);
    if (!hit) return Colour::Constant(kPaper * kPaper / (255.0 * 255.0));
    const Vec3 light = (camera.axes * Vec3(-0.35, 0.5, 0.8)).normalized();
    // Shadows are what show how far hair stands off the skin.
    const Vec3 point = from - (hit->distance - 0.004 * span_) * towards_eye;
    const double lit = tracer_->is_blocked(point, light, span_) ? 0.25 : 1;

    const Object& object = objects_[hit->object];
    const Geometry& geometry = *object.geometry;
    if (geometry.kind == Kind::kMesh) {
      const Mat3 normals = object.normals(Eigen::all, object.mesh.triangles.col(hit->primitive));
      Vec3 normal = (normals * Vec3(1 - hit->uv.sum(), hit->uv.x(), hit->uv.y())).normalized();
      if (hit->normal.dot(towards_eye) < 0) normal = -normal;
      const Colour albedo =
          object.layer < 0 ? Colour(0.62, 0.58, 0.54) : 1.5 * hair_colour(object.layer, 0);
      return albedo * (0.12 + 0.28 * std::abs(normal.dot(towards_eye)) +
                       0.62 * lit * std::max(0.0, normal.dot(light)));
    }
    const auto next = std::ranges::upper_bound(geometry.offsets, hit->primitive);
    const int strand = static_cast<int>(next - geometry.offsets.begin()) - 1;
    const Vec3 segment = geometry.position(geometry.corners[hit->primitive + 1]) -
                         geometry.position(geometry.corners[hit->primitive]);
    if (hit->primitive == geometry.offsets[strand] &&
        hit->uv.x() * segment.norm() < 0.006 * span_) {
      return {0.9, 0.65, 0.02};
    }
    const auto across = [&](const Vec3& direction) {
      return segment.normalized().cross(direction).norm();
    };
    const double sheen = std::pow(across((light + towards_eye).normalized()), 60);
    return hair_colour(std::max(object.layer, 0), strand) *
           (0.3 + lit * (0.7 * across(light) + 0.7 * sheen));
  }

  const Panel& panel_;
  Mat3 orientation_;
  Eigen::AlignedBox3d frame_;  // In the subject's own axes.
  double span_ = 1;
  std::unique_ptr<Tracer> tracer_;
  std::vector<Object> objects_;
};

}  // namespace

Image draw_picture(const std::vector<Panel>& panels, const PictureOptions& options,
                   const std::stop_token& stop) {
  const int size = options.tile_size;
  if (panels.empty() || options.views.empty()) {
    throw InputError("A picture needs at least one panel and one view.");
  }
  if (size < 32 || size > 2048) {
    throw InputError(fmt::format("tile_size is from 32 to 2048 pixels, not {}.", size));
  }
  const int count = static_cast<int>(panels.size());
  const int views = static_cast<int>(options.views.size());
  if (1.0 * views * count * size * size > kMostPixels) {
    throw InputError(
        fmt::format("{} panels of {} views at {} pixels pass {:g} pixels. Use smaller tiles.",
                    count, views, size, kMostPixels));
  }
  Image image{"the picture", count * size, views * size, 3};
  image.pixels.assign(3L * image.width * image.height, kPaper);
  for (int p = 0; p < count; ++p) {
    const Stage stage(panels[p], size);
    for (int v = 0; v < views; ++v)
      stage.draw(options.views[v], p * size, v * size, size, image, stop);
    draw_caption(image, p * size + 8, 6, size - 16, panels[p].caption);
  }
  return image;
}

}  // namespace sinew
