#include "core/picture/stage.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/run_together.h"
#include "core/base/similarity.h"
#include "core/geometry/errors.h"
#include "core/picture/glow.h"

namespace sinew {
namespace {

// Shares of a tile without hair: what the subject fills, and how far it sinks below the caption.
constexpr double kFill = 0.84;
constexpr double kSink = 0.045;
constexpr int kSamplesPerPixel = 3;
// The lamp sees the subject from aside, so it takes in more than the camera does.
constexpr double kLampSpan = 1.4;

Mat3 view_axes(View view) {
  switch (view) {
    case View::kSide:
      return Axes{Vec3::UnitY(), -Vec3::UnitX()}.rotation();
    case View::kBack:
      return Axes{Vec3::UnitY(), -Vec3::UnitZ()}.rotation();
    case View::kTop:
      return Axes{-Vec3::UnitZ(), Vec3::UnitY()}.rotation();
    case View::kThreeQuarter:
      return (Eigen::AngleAxisd(0.75, Vec3::UnitY()) * Eigen::AngleAxisd(-0.5, Vec3::UnitX()))
          .toRotationMatrix();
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
  return layers[layer % layers.size()] * (0.45 + 1.1 * 0x1p-32 * noise);
}

template <class Visit>
void each_point(const std::vector<const Geometry*>& subjects, const Visit& visit) {
  for (const Geometry* subject : subjects) {
    for (const int p : subject->corners) visit(subject->position(p));
    for (int p = 0; subject->kind == Kind::kPoints && p < subject->point_count(); ++p)
      visit(subject->position(p));
  }
}

Colour clay() { return {0.62, 0.58, 0.54}; }

}  // namespace

Stage::Stage(const Panel& panel, const Palette& palette, const PictureOptions& options)
    : panel_(panel), palette_(palette), size_(options.tile_size) {
  has_subject_ = frame(options.views);
  if (!has_subject_) return;
  for (const Geometry* body : panel.bodies) add(*body, -1);
  for (int layer = 0; layer < std::ssize(panel.hair); ++layer) add(*panel.hair[layer], layer);
  drawables_.reserve(objects_.size());
  for (const Object& object : objects_) {
    const double pixels = std::clamp(18 / std::sqrt(object.geometry->element_count()), 0.3, 0.9);
    drawables_.push_back({object.shaded_mesh ? &object.shaded_mesh->mesh() : nullptr,
                          object.geometry, pixels * span_ / std::max(size_, 400)});
  }
  const auto is_dots = [](const Geometry* geometry) { return geometry->kind == Kind::kPoints; };
  if (panel.hair.empty() || !panel.interior.empty() || std::ranges::any_of(panel.bodies, is_dots) ||
      std::ranges::any_of(panel.hair, is_dots)) {
    prepare_ray_caster();
  }
}

void Stage::prepare_ray_caster() {
  ray_caster_ = std::make_unique<RayCaster>(
      Eigen::AlignedBox3d(centre_.array() - depth_, centre_.array() + depth_));
  for (const auto& [mesh, curves, radius] : drawables_) {
    if (mesh != nullptr) {
      ray_caster_->add_triangles(*mesh);
    } else {
      ray_caster_->add_tubes(*curves, radius);
    }
  }
  ray_caster_->commit();
}

/// False if there is nothing to see.
bool Stage::frame(const std::vector<View>& views) {
  Eigen::AlignedBox3d box;  // In the subject's own axes.
  std::vector<const Geometry*> seen;
  const auto include = [&](const std::vector<const Geometry*>& subjects) {
    for (const Geometry* subject : subjects) {
      if (box.isEmpty()) orientation_ = subject->axes.rotation();
      each_point({subject},
                 [&](const Vec3& point) { box.extend(orientation_.transpose() * point); });
      seen.push_back(subject);
    }
    return !box.isEmpty();
  };
  if (include(panel_.hair)) {
    // Hair is framed with room for the face and shoulders below it.
    span_ = depth_ = std::max(box.sizes().maxCoeff(), 1e-30) * 1.45;
    box.translate(Vec3(0, (box.sizes().y() - 0.82 * span_) / 2, 0));
  } else {
    include(panel_.bodies);
    if (!include(panel_.interior) && !include(panel_.faults)) return false;
    depth_ = std::max(box.sizes().maxCoeff(), 1e-30) / kFill;
    span_ = 1e-3 * depth_;
    for (const View view : views) {
      const Mat3 to_view = (orientation_ * view_axes(view)).transpose();
      const Vec3 middle = orientation_ * box.center();
      each_point(seen, [&](const Vec3& point) {
        span_ = std::max(span_,
                         2 * (to_view * (point - middle)).head<2>().cwiseAbs().maxCoeff() / kFill);
      });
    }
  }
  centre_ = orientation_ * box.center();
  return true;
}

void Stage::add(const Geometry& geometry, int layer) {
  if (geometry.element_count() == 0) return;
  Object& object = objects_.emplace_back(
      Object{&geometry, layer, layer < 0 ? palette_.body_tint(geometry) : palette_.tint(geometry)});
  if (geometry.kind == Kind::kMesh) object.shaded_mesh.emplace(geometry, panel_.hair.empty());
}

void Stage::draw(View view, int left, int top, Image& image, const std::stop_token& stop) const {
  if (!has_subject_) return;
  Camera camera{centre_, orientation_ * view_axes(view), span_, 4 * depth_, size_};
  if (panel_.hair.empty()) camera.centre += kSink * span_ * camera.axes.col(1);
  std::vector<Colour> tile = shade_tile(camera, stop);
  for (const auto* group : {&panel_.bodies, &panel_.hair}) {
    for (const Geometry* points : *group) {
      if (points->kind == Kind::kPoints) draw_dots(*points, false, camera, tile);
    }
  }
  if (!panel_.interior.empty())
    add_glow(panel_.interior, palette_, *ray_caster_, camera, tile, stop);
  for (const Geometry* faults : panel_.faults) draw_dots(*faults, true, camera, tile);
  parallel_for(size_, 32, [&](int y) {
    std::uint8_t* out = &image.pixels[3 * (1L * (top + y) * image.width + left)];
    for (int x = 0; x < size_; ++x) {
      const Colour levels = 255 * tile[1L * y * size_ + x].max(0).min(1).sqrt() + 0.5;
      for (const double level : levels) *out++ = static_cast<std::uint8_t>(level);
    }
  });
}

std::vector<Colour> Stage::shade_tile(const Camera& camera, const std::stop_token& stop) const {
  Shot shot{camera, (camera.axes * Vec3(-0.35, 0.5, 0.8)).normalized()};
  shot.halfway = (shot.light + camera.towards_eye()).normalized();
  std::optional<Rasteriser> seen;
  run_together(
      [&] { seen.emplace(drawables_, camera, kSamplesPerPixel, stop); },
      [&] {
        if (panel_.hair.empty()) {
          shot.studio.emplace(*ray_caster_, camera, stop);
          return;
        }
        const Mat3 axes = rotation_between(camera.towards_eye(), shot.light) * camera.axes;
        const double span = kLampSpan * span_;
        shot.lamp.emplace(drawables_, Camera{centre_, axes, span, span, 2 * size_}, 1, stop);
      });
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the first job above has set it.
  const auto sample = [&, &raster = seen.value()](int x, int y, int k) -> Colour {
    const int column = kSamplesPerPixel * x + k;
    if (const auto hit = raster.hit(column, y)) return shade(shot, *hit, raster.place(column, y));
    return Colour::Constant(kPaper * kPaper / (255.0 * 255.0));
  };

  std::vector<Colour> tile(1L * size_ * size_);
  const auto at = [&](int x, int y) -> Colour& { return tile[1L * y * size_ + x]; };
  // Down narrow strips, which suits both the rasters' columns and the tile's rows.
  const auto each_pixel = [&](const auto& visit) {
    parallel_blocks(size_, 8, [&](int left, int right) {
      throw_if_stopped(stop);
      for (int y = 0; y < size_; ++y) {
        for (int x = left; x < right; ++x) visit(x, y);
      }
    });
  };
  each_pixel([&](int x, int y) { at(x, y) = sample(x, y, 0); });
  // One sample settles a plain pixel. An edge gets them all.
  std::vector<char> is_edge(tile.size());
  parallel_for(size_, 32, [&](int y) {
    for (int x = 0; x < size_; ++x) {
      const Colour contrast = (at(std::max(x - 1, 0), y) - at(x, y))
                                  .abs()
                                  .max((at(std::min(x + 1, size_ - 1), y) - at(x, y)).abs())
                                  .max((at(x, std::min(y + 1, size_ - 1)) - at(x, y)).abs());
      is_edge[1L * y * size_ + x] = contrast.maxCoeff() > 0.03 ? 1 : 0;
    }
  });
  each_pixel([&](int x, int y) {
    if (is_edge[1L * y * size_ + x] == 0) return;
    for (int k = 1; k < kSamplesPerPixel; ++k) at(x, y) += sample(x, y, k);
    at(x, y) /= kSamplesPerPixel;
  });
  return tile;
}

Colour Stage::shade(const Shot& shot, const RayHit& hit, const Eigen::Vector2d& place) const {
  const Vec3 towards_eye = shot.camera.towards_eye();
  // Shadows are what show how far hair stands off the skin.
  const auto lit = [&] {
    if (!shot.lamp) return 1.0;
    // Off the surface by one of the lamp's pixels too, so that it does not shade itself.
    const double lift = std::copysign(kLampSpan * span_ / (2 * size_), hit.normal.dot(towards_eye));
    return shot.lamp->hides(shot.camera.ray_start(place.x(), place.y()) -
                            (hit.distance - 0.004 * span_) * towards_eye +
                            lift / hit.normal.norm() * hit.normal)
               ? 0.25
               : 1.0;
  };
  const Object& object = objects_[hit.object];
  if (!object.shaded_mesh) return shade_strand(shot, hit, lit());

  const Vec3 normal = object.shaded_mesh->normal(hit, towards_eye);
  Colour albedo = !object.tint.empty() ? object.shaded_mesh->colour(hit, object.tint)
                  : object.layer < 0   ? clay()
                                       : Colour(1.5 * hair_colour(object.layer, 0));
  // A glow needs something dark to show against.
  if (object.layer < 0 && !panel_.interior.empty()) albedo *= Colour(0.13, 0.16, 0.22);
  if (shot.studio) {
    return shot.studio->shade(static_cast<int>(place.x()), static_cast<int>(place.y()),
                              hit.distance, normal, albedo);
  }
  return albedo * (0.12 + 0.28 * std::abs(normal.dot(towards_eye)) +
                   0.62 * lit() * std::max(0.0, normal.dot(shot.light)));
}

Colour Stage::shade_strand(const Shot& shot, const RayHit& hit, double lit) const {
  const Object& object = objects_[hit.object];
  const Geometry& curves = *object.geometry;
  const auto next = std::ranges::upper_bound(curves.offsets, hit.primitive);
  const int strand = static_cast<int>(next - curves.offsets.begin()) - 1;
  const Vec3 segment = curves.position(curves.corners[hit.primitive + 1]) -
                       curves.position(curves.corners[hit.primitive]);
  const Vec3 along = segment.normalized();
  const double across = along.cross(shot.light).norm();
  if (!object.tint.empty()) {
    return ((1 - hit.uv.x()) * object.tint.at(curves, strand, hit.primitive) +
            hit.uv.x() * object.tint.at(curves, strand, hit.primitive + 1)) *
           (0.4 + 0.6 * lit * across);
  }
  if (hit.primitive == curves.offsets[strand] && hit.uv.x() * segment.norm() < 0.006 * span_)
    return {0.9, 0.65, 0.02};
  double sheen = along.cross(shot.halfway).squaredNorm();
  for (int doubling = 0; doubling < 5; ++doubling) sheen *= sheen;
  return hair_colour(std::max(object.layer, 0), strand) * (0.3 + 0.7 * lit * (across + sheen));
}

void Stage::draw_dots(const Geometry& points, bool is_fault, const Camera& camera,
                      std::vector<Colour>& tile) const {
  if (points.point_count() == 0) return;
  const Tint tint = is_fault ? palette_.tint(points) : palette_.body_tint(points);
  std::vector<double> nearest(tile.size(), std::numeric_limits<double>::infinity());
  for (int p = 0; p < points.point_count(); ++p) {
    const Vec3 place = camera.project(points.position(p));
    if (place.head<2>().minCoeff() < 2 || place.head<2>().maxCoeff() > size_ - 2) continue;
    if (!is_fault && ray_caster_->is_blocked(camera.ray_start(place.x(), place.y()),
                                             -camera.towards_eye(), place.z() - 0.004 * span_)) {
      continue;
    }
    Colour colour = is_fault ? Colour(1, 0, 0) : Colour(0.3 * clay());
    if (!tint.empty() && (tint.domain == Domain::kPoint || tint.domain == Domain::kConstant))
      colour = tint.colours.col(tint.domain == Domain::kPoint ? p : 0).cast<double>();
    for (int k = 0; k < 9; ++k) {
      const auto pixel = (static_cast<std::int64_t>(place.y()) + k / 3 - 1) * size_ +
                         static_cast<int>(place.x()) + k % 3 - 1;
      if (place.z() >= nearest[pixel]) continue;
      nearest[pixel] = place.z();
      tile[pixel] = colour;
    }
  }
}

}  // namespace sinew
