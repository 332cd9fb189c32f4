#pragma once

#include <Eigen/Geometry>

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry/geometry.h"
#include "core/implicit/expression/graph.h"

namespace sinew::implicit {

enum class Operation { kUnion, kSubtract, kIntersect };

/// A sphere that stands for one shape, and moves with it.
struct Proxy {
  std::string name;
  Vec3 centre = Vec3::Zero();
  Mat3 axes = Mat3::Identity();  ///< From the shape's own space to the scene's.
  double radius = 0;
  double thickness = HUGE_VAL;  ///< Across the shape where it is thinnest.
  double presence = 1;
  Vec3 velocity = Vec3::Zero();  ///< Of the centre, per second.
  Mat3 flow = Mat3::Zero();      ///< The velocity gradient about the centre.
};

/// Terms of a graph: a function that is negative inside, and how the matter there moves.
struct Solid {
  Graph::Id distance = 0;
  std::optional<std::array<Graph::Id, 3>> velocity;
};

/// An implicit body at one instant, with its rates of change.
struct Field {
  std::string source;  ///< File or node name, quoted in errors.
  Graph graph;
  Vec3 origin = Vec3::Zero();  ///< The graph's positions count from here.
  Solid whole;
  std::map<std::string, Solid> parts;
  Eigen::AlignedBox3d bounds;
  bool is_cut_at_bounds = false;  ///< If false, the bounds hold the whole body.
  double voxel_size = 0;
  double frames_per_second = 24;
  std::vector<Proxy> proxies;

  /// An empty name means the whole. Throws InputError if there is no such part.
  [[nodiscard]] const Solid& part(const std::string& name) const;
};

/// The voxel size that a body of these bounds gets by default.
[[nodiscard]] double default_voxel_size(const Eigen::AlignedBox3d& bounds);

/// Throws InputError unless the bounds are finite, and have some volume.
void require_sound_bounds(const Eigen::AlignedBox3d& bounds);

/// The proxies as points, with "name", "radius", "presence", "velocity" and "axes".
[[nodiscard]] Geometry proxy_points(const Field& field);

/// The proxy of that name among such points. Throws InputError if there is none.
[[nodiscard]] Proxy find_proxy(const Geometry& points, const std::string& name);

}  // namespace sinew::implicit
