#include "core/picture/rasteriser.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/geometry/errors.h"

namespace sinew {
namespace {

/// How many of the numbers 0 to `count` - 1 are at or below `value`; none if that is NaN.
int count_up_to(double value, int count) {
  return static_cast<int>(std::max(0.0, std::min(value + 1, static_cast<double>(count))));
}

std::uint64_t packed(double depth, int primitive) {
  return std::uint64_t{std::bit_cast<std::uint32_t>(static_cast<float>(depth))} << 32 |
         static_cast<std::uint32_t>(primitive);
}

float depth_of(std::uint64_t sample) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(sample >> 32));
}

}  // namespace

inline Vec3 Rasteriser::project(const Vec3& position) const {
  const Vec3 offset = position - camera_.centre;
  const auto along = [&](int axis) {
    return to_tile_(axis, 0) * offset.x() + to_tile_(axis, 1) * offset.y() +
           to_tile_(axis, 2) * offset.z();
  };
  return {along(0) + 0.5 * camera_.size, along(1) + 0.5 * camera_.size, along(2) + near_};
}

/// `span(x)` gives the top and bottom of the shape there, and `depth(x, y)` its depth.
template <class Span, class Depth>
void Rasteriser::fill(double left, double right, const Span& span, const Depth& depth,
                      int primitive) {
  const int size = camera_.size;
  const int end = count_up_to(right * samples_ - 0.5, size * samples_);
  for (int column = count_up_to(left * samples_ - 0.5, size * samples_); column < end; ++column) {
    const double x = (column + 0.5) * column_width_;
    const double shift = shifts_[column];
    const auto [top, bottom] = span(x);
    Sample* samples = &depth_buffer_[1L * column * size];
    const int below = count_up_to(bottom - shift, size);
    for (int y = count_up_to(top - shift, size); y < below; ++y)
      samples[y] = std::min(samples[y], packed(depth(x, y + shift), primitive));
  }
}

Rasteriser::Rasteriser(const std::vector<Drawable>& objects, const Camera& camera, int samples,
                       const std::stop_token& stop)
    : objects_(objects),
      camera_(camera),
      samples_(samples),
      column_width_(1.0 / samples),
      pixel_(camera.span / camera.size),
      near_(camera.reach / pixel_),
      to_tile_(Vec3(1, -1, -1).asDiagonal() * camera.axes.transpose() / pixel_),
      shifts_(1L * samples * camera.size),
      nothing_(packed(2 * near_, 0)),
      depth_buffer_(shifts_.size() * camera.size, nothing_) {
  for (int column = 0; column < std::ssize(shifts_); ++column)
    shifts_[column] = std::fmod(0.5 + (column % samples) * column_width_, 1);
  int first = 0;
  first_primitives_.reserve(objects.size());
  for (const auto& [mesh, curves, radius] : objects) {
    first_primitives_.push_back(first);
    if (mesh != nullptr) {
      Positions places(3, mesh->vertex_count());
      for (int v = 0; v < mesh->vertex_count(); ++v) places.col(v) = project(mesh->vertices.col(v));
      for (int t = 0; t < mesh->triangle_count(); ++t) {
        if (t % 256 == 0) throw_if_stopped(stop);
        const auto corners = mesh->triangles.col(t);
        draw_triangle(places.col(corners[0]), places.col(corners[1]), places.col(corners[2]),
                      first + t);
      }
      first += mesh->triangle_count();
      continue;
    }
    for (int curve = 0; curve < curves->element_count(); ++curve) {
      throw_if_stopped(stop);
      Vec3 before = Vec3::Zero();
      for (int corner = curves->offsets[curve]; corner < curves->offsets[curve + 1]; ++corner) {
        const Vec3 here = project(curves->position(curves->corners[corner]));
        if (corner > curves->offsets[curve])
          draw_ribbon(before, here, radius / pixel_, first + corner - 1);
        before = here;
      }
    }
    first += curves->count(Domain::kCorner);
  }
}

void Rasteriser::draw_triangle(Vec3 a, Vec3 b, Vec3 c, int primitive) {
  if (std::min({a.y(), b.y(), c.y()}) > camera_.size) return;
  // An edge is always followed rightwards, so the triangles that share it leave no crack.
  if (b.x() < a.x()) std::swap(a, b);
  if (c.x() < b.x()) std::swap(b, c);
  if (b.x() < a.x()) std::swap(a, b);
  const Vec3 normal = (b - a).cross(c - a);
  if (normal.z() == 0) return;
  const auto slope = [](const Vec3& from, const Vec3& to) {
    return to.x() > from.x() ? (to.y() - from.y()) / (to.x() - from.x()) : 0;
  };
  const double ab = slope(a, b);
  const double bc = slope(b, c);
  const double ac = slope(a, c);
  const Eigen::Vector2d gradient = -normal.head<2>() / normal.z();
  fill(
      a.x(), c.x(),
      [&](double x) {
        const double bent = x < b.x() ? a.y() + (x - a.x()) * ab : b.y() + (x - b.x()) * bc;
        const double straight = a.y() + (x - a.x()) * ac;
        return std::pair(std::min(bent, straight), std::max(bent, straight));
      },
      [&](double x, double y) {
        return a.z() + gradient.x() * (x - a.x()) + gradient.y() * (y - a.y());
      },
      primitive);
}

void Rasteriser::draw_ribbon(const Vec3& a, const Vec3& b, double radius, int primitive) {
  // Never quite level or upright, so that both its sides and its ends cross every column.
  const auto nonzero = [](double step) { return std::abs(step) < 1e-9 ? 1e-9 : step; };
  const double dy = nonzero(b.y() - a.y());
  const double dx = nonzero(b.x() - a.x());
  const double squared_length = dy * dy + dx * dx;
  const double side_slope = dy / dx;
  const double end_slope = -dx / dy;
  const double half_height = radius * std::sqrt(squared_length) / std::abs(dx);
  const double top_end = std::min(0.0, squared_length / dy);
  const double bottom_end = std::max(0.0, squared_length / dy);
  const double rise = (b.z() - a.z()) / squared_length;
  fill(
      std::min(a.x(), b.x()) - radius, std::max(a.x(), b.x()) + radius,
      [&](double x) {
        const double middle = a.y() + (x - a.x()) * side_slope;
        const double start = a.y() + (x - a.x()) * end_slope;
        return std::pair(std::max(middle - half_height, start + top_end),
                         std::min(middle + half_height, start + bottom_end));
      },
      [&](double x, double y) { return a.z() + rise * ((y - a.y()) * dy + (x - a.x()) * dx); },
      primitive);
}

std::optional<RayHit> Rasteriser::hit(int column, int y) const {
  const Sample sample = depth_buffer_[1L * column * camera_.size + y];
  if (sample == nothing_) return std::nullopt;
  const auto primitive = static_cast<int>(sample & 0xffffffff);
  RayHit hit{.distance = depth_of(sample) * pixel_};
  hit.object = static_cast<int>(std::ranges::upper_bound(first_primitives_, primitive) -
                                first_primitives_.begin() - 1);
  hit.primitive = primitive - first_primitives_[hit.object];
  const Drawable& object = objects_[hit.object];
  const auto corner = [&](int k) {
    return object.mesh != nullptr
               ? object.mesh->corner(hit.primitive, k)
               : object.curves->position(object.curves->corners[hit.primitive + k]);
  };
  const Eigen::Vector2d start = project(corner(0)).head<2>();
  const Eigen::Vector2d offset = place(column, y) - start;
  const Eigen::Vector2d u = project(corner(1)).head<2>() - start;
  if (object.mesh != nullptr) {
    const Eigen::Vector2d v = project(corner(2)).head<2>() - start;
    hit.uv = Eigen::Vector2d(offset.x() * v.y() - offset.y() * v.x(),
                             offset.y() * u.x() - offset.x() * u.y()) /
             (u.x() * v.y() - u.y() * v.x());
    hit.normal = object.mesh->vector_area(hit.primitive);
  } else {
    hit.uv = {offset.dot(u) / u.squaredNorm(), 0};
    hit.normal = camera_.towards_eye();
  }
  // Of something seen edge-on, the weights are all rounding, or NaN.
  for (double& weight : hit.uv) weight = std::max(0.0, std::min(weight, 1.0));
  return hit;
}

bool Rasteriser::hides(const Vec3& position) const {
  const Vec3 at = project(position);
  if (!(at.x() > 0 && at.y() > 0 && at.x() < camera_.size - 1 && at.y() < camera_.size - 1))
    return false;
  const auto column = static_cast<std::ptrdiff_t>(at.x() * samples_);
  const Sample sample = depth_buffer_[column * camera_.size +
                                      count_up_to(at.y() - shifts_[column] - 0.5, camera_.size)];
  return sample != nothing_ && depth_of(sample) < at.z();
}

}  // namespace sinew
