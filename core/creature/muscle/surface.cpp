#include "core/creature/muscle/surface.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "core/base/scalar.h"
#include "core/creature/muscle/spline_basis.h"
#include "core/creature/muscles.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

constexpr int kMuscleSpans = kMuscleRings - 3;
/// Control points of the exact circle, the last repeating the first.
constexpr int kCirclePoints = 9;
constexpr double kThinnestSwell = -0.85;
constexpr double kThickestSwell = 1.5;
constexpr int kMeshSides = 16;

const std::vector<double>& ring_knots() {
  static const std::vector<double> knots = [] {
    std::vector<double> values(kMuscleRings + 4);
    for (int k = 0; k < kMuscleRings + 4; ++k)
      values[k] = std::clamp((k - 3.0) / kMuscleSpans, 0.0, 1.0);
    return values;
  }();
  return knots;
}

/// A fixed parameter along every muscle.
struct RingStation {
  explicit RingStation(double u, double given_weight = 0) : weight(given_weight) {
    const SplineBasis basis = spline_basis(ring_knots(), 4, u);
    first = basis.first;
    std::ranges::copy(basis.values, values.begin());
    std::ranges::copy(basis.slopes, slopes.begin());
  }

  template <class Value>
  [[nodiscard]] Value at(const std::array<Value, kMuscleRings>& rings) const {
    return values[0] * rings[first] + values[1] * rings[first + 1] + values[2] * rings[first + 2] +
           values[3] * rings[first + 3];
  }
  /// From differences, which are exactly zero where the rings coincide.
  [[nodiscard]] Vec3 slope(const RingVectors& rings) const {
    return slopes[1] * (rings[first + 1] - rings[first]) +
           slopes[2] * (rings[first + 2] - rings[first]) +
           slopes[3] * (rings[first + 3] - rings[first]);
  }

  int first = 0;
  std::array<double, 4> values{};
  std::array<double, 4> slopes{};
  double weight;
};

/// The volume is π ∫ (side × up) · centre′ du. That has degree 8, so five Gauss points are exact.
const std::vector<RingStation>& volume_stations() {
  static const std::vector<RingStation> stations = [] {
    std::vector<RingStation> list;
    for (int span = 0; span < kMuscleSpans; ++span) {
      const auto add = [&](double node, double weight) {
        list.emplace_back((span + (1 + node) / 2) / kMuscleSpans,
                          std::numbers::pi * weight / (2 * kMuscleSpans));
      };
      add(0, 128.0 / 225);
      for (const double sign : {-1.0, 1.0}) {
        const double node = std::sqrt(5 + sign * 2 * std::sqrt(10.0 / 7)) / 3;
        const double weight = (322 - sign * 13 * std::sqrt(70.0)) / 900;
        add(-node, weight);
        add(node, weight);
      }
    }
    return list;
  }();
  return stations;
}

/// Two rows of the mesh per span, and two more to round each tip.
const std::vector<RingStation>& mesh_stations() {
  static const std::vector<RingStation> stations = [] {
    constexpr int kSteps = 2 * kMuscleSpans;
    std::vector<RingStation> list;
    list.reserve(kSteps + 3);
    for (const double step : {0.25, 0.55}) list.emplace_back(step / kSteps);
    for (int step = 1; step < kSteps; ++step) list.emplace_back(1.0 * step / kSteps);
    for (const double step : {0.55, 0.25}) list.emplace_back(1 - step / kSteps);
    return list;
  }();
  return stations;
}

/// The faces of one muscle. Its points are the origin, the rows, and the insertion.
const Geometry& muscle_topology() {
  static const Geometry topology = [] {
    const int rows = static_cast<int>(mesh_stations().size());
    const auto point = [](int row, int k) { return 1 + row * kMeshSides + k % kMeshSides; };
    Geometry faces;
    for (int k = 0; k < kMeshSides; ++k)
      faces.add_element(std::array{0, point(0, k), point(0, k + 1)});
    for (int row = 0; row + 1 < rows; ++row) {
      for (int k = 0; k < kMeshSides; ++k) {
        faces.add_element(
            std::array{point(row, k), point(row + 1, k), point(row + 1, k + 1), point(row, k + 1)});
      }
    }
    for (int k = 0; k < kMeshSides; ++k)
      faces.add_element(std::array{point(rows - 1, k), point(rows, 0), point(rows - 1, k + 1)});
    return faces;
  }();
  return topology;
}

MuscleRings rings_of(const NurbsSurface& surface, const std::string& source) {
  if (surface.u_knots != ring_knots() || surface.v_count() != kCirclePoints ||
      surface.points.cols() != Eigen::Index{kMuscleRings} * kCirclePoints) {
    throw InputError(fmt::format("{}: surface \"{}\" is not a muscle. Tessellate it instead.",
                                 source, surface.name));
  }
  MuscleRings rings;
  for (int ring = 0; ring < kMuscleRings; ++ring) {
    const auto point = [&](int k) -> Vec3 {
      return surface.points.col(k * kMuscleRings + ring).head<3>();
    };
    rings.centre[ring] = (point(0) + point(4)) / 2;
    rings.up[ring] = (point(0) - point(4)) / 2;
    rings.side[ring] = (point(2) - point(6)) / 2;
  }
  return rings;
}

/// How fast the centre advances along the section's normal, and the most that the rim lags it.
std::pair<double, double> advance_and_lag(const MuscleRings& rings, const RingStation& station) {
  const Vec3 forward = station.at(rings.side).cross(station.at(rings.up));
  return {forward.dot(station.slope(rings.centre)),
          std::sqrt(square(forward.dot(station.slope(rings.up))) +
                    square(forward.dot(station.slope(rings.side))))};
}

/// Calls `add(position, normal)` for each point of the mesh. The normal is of any length.
template <class Add>
void for_each_mesh_point(const MuscleRings& rings, const Add& add) {
  static const auto circle = [] {
    std::array<std::pair<double, double>, kMeshSides> points;
    for (int k = 0; k < kMeshSides; ++k) {
      const double angle = 2 * std::numbers::pi * k / kMeshSides;
      points[k] = {std::cos(angle), std::sin(angle)};
    }
    return points;
  }();
  add(rings.centre.front(), rings.centre.front() - rings.centre[1]);
  for (const RingStation& station : mesh_stations()) {
    const Vec3 centre = station.at(rings.centre);
    const Vec3 up = station.at(rings.up);
    const Vec3 side = station.at(rings.side);
    const Vec3 centre_slope = station.slope(rings.centre);
    const Vec3 up_slope = station.slope(rings.up);
    const Vec3 side_slope = station.slope(rings.side);
    for (const auto& [x, y] : circle) {
      const Vec3 along = centre_slope + x * up_slope + y * side_slope;
      add(centre + x * up + y * side, along.cross(x * side - y * up));
    }
  }
  add(rings.centre.back(), rings.centre.back() - rings.centre[kMuscleRings - 2]);
}

}  // namespace

const RingValues& ring_shares() {
  static const RingValues shares = [] {
    const std::vector<double>& knots = ring_knots();
    RingValues means;
    for (int k = 0; k < kMuscleRings; ++k)
      means[k] = (knots[k + 1] + knots[k + 2] + knots[k + 3]) / 3;
    return means;
  }();
  return shares;
}

double spline_peak(const RingValues& values) {
  double peak = 0;
  for (const RingStation& station : mesh_stations()) peak = std::max(peak, station.at(values));
  return peak;
}

double MuscleRings::volume() const {
  double sum = 0;
  for (const RingStation& station : volume_stations())
    sum += station.weight * station.at(side).cross(station.at(up)).dot(station.slope(centre));
  return sum;
}

double MuscleRings::swell_to(double wanted, const RingValues& bulge) {
  RingVectors more_up;
  RingVectors more_side;
  for (int ring = 0; ring < kMuscleRings; ++ring) {
    more_up[ring] = bulge[ring] * up[ring];
    more_side[ring] = bulge[ring] * side[ring];
  }
  const double constant = volume();
  double linear = 0;
  double quadratic = 0;
  for (const RingStation& station : volume_stations()) {
    const Vec3 step = station.weight * station.slope(centre);
    const Vec3 up_gain = station.at(more_up).cross(step);
    const Vec3 side_gain = station.at(more_side);
    linear += station.at(side).dot(up_gain) + side_gain.dot(station.at(up).cross(step));
    quadratic += side_gain.dot(up_gain);
  }
  const double lack = wanted - constant;
  // The larger root, in the form that is exactly zero at rest.
  const double divisor = linear + std::sqrt(std::max(0.0, square(linear) + 4 * quadratic * lack));
  const double root = divisor > 0 ? 2 * lack / divisor : lack > 0 ? kThickestSwell : 0;
  const double swell = std::clamp(root, kThinnestSwell, kThickestSwell);
  for (int ring = 0; ring < kMuscleRings; ++ring) {
    up[ring] += swell * more_up[ring];
    side[ring] += swell * more_side[ring];
  }
  return constant + swell * (linear + swell * quadratic);
}

bool MuscleRings::folds() const {
  return std::ranges::any_of(mesh_stations(), [&](const RingStation& station) {
    const auto [advance, lag] = advance_and_lag(*this, station);
    return advance < lag;
  });
}

RingValues MuscleRings::room_to_bend() const {
  constexpr double kMostLag = 0.9;
  constexpr double kLeastRoom = 0.3;
  RingValues room;
  room.fill(1);
  for (const RingStation& station : mesh_stations()) {
    const auto [advance, lag] = advance_and_lag(*this, station);
    if (lag <= kMostLag * advance || lag == 0) continue;
    const double lack = 1 - std::max(kMostLag * advance / lag, kLeastRoom);
    for (int k = 0; k < 4; ++k) {
      double& own = room[station.first + k];
      own = std::min(own, 1 - lack * std::min(1.0, 6 * station.values[k]));
    }
  }
  return room;
}

NurbsSurface MuscleRings::surface(std::string name) const {
  constexpr std::array<double, kCirclePoints> kUps = {1, 1, 0, -1, -1, -1, 0, 1, 1};
  constexpr std::array<double, kCirclePoints> kSides = {0, 1, 1, 1, 0, -1, -1, -1, 0};
  NurbsSurface result{.name = std::move(name),
                      .u_order = 4,
                      .v_order = 3,
                      .u_knots = ring_knots(),
                      .v_knots = {0, 0, 0, 0.25, 0.25, 0.5, 0.5, 0.75, 0.75, 1, 1, 1},
                      .points = Eigen::Matrix4Xd(4, kMuscleRings * kCirclePoints)};
  for (int k = 0; k < kCirclePoints; ++k) {
    for (int ring = 0; ring < kMuscleRings; ++ring) {
      auto point = result.points.col(k * kMuscleRings + ring);
      point.head<3>() = centre[ring] + kUps[k] * up[ring] + kSides[k] * side[ring];
      point.w() = k % 2 == 0 ? 1 : std::numbers::sqrt2 / 2;
    }
  }
  return result;
}

Geometry muscle_mesh(const Nurbs& muscles) {
  const Geometry& topology = muscle_topology();
  const int count = static_cast<int>(muscles.surfaces.size());
  const int points_each = static_cast<int>(mesh_stations().size()) * kMeshSides + 2;
  Geometry mesh{.source = muscles.source, .kind = Kind::kMesh, .axes = muscles.axes};
  // The muscles' ends choose a precise origin, at far less cost than all their points would.
  std::vector<MuscleRings> rings(count);
  Positions ends(3, 2L * count);
  for (int index = 0; index < count; ++index) {
    rings[index] = rings_of(muscles.surfaces[index], muscles.source);
    ends.middleCols<2>(2L * index) << rings[index].centre.front(), rings[index].centre.back();
  }
  mesh.set_positions(ends);
  mesh.points.resize(3, Eigen::Index{count} * points_each);
  mesh.offsets.resize(count * (topology.offsets.size() - 1) + 1);
  mesh.corners.resize(count * topology.corners.size());
  std::vector<float> normals(mesh.points.size());
  std::vector<std::int32_t> objects(mesh.element_count());
  std::vector<std::string> names(count);
  const Eigen::Index faces = topology.element_count();
  const Eigen::Index corners = std::ssize(topology.corners);
  int point = 0;
  for (int index = 0; index < count; ++index) {
    using Indices = Eigen::ArrayXi;
    Indices::Map(&mesh.offsets[index * faces + 1], faces) =
        Indices::Map(&topology.offsets[1], faces) + mesh.offsets[index * faces];
    Indices::Map(&mesh.corners[index * corners], corners) =
        Indices::Map(topology.corners.data(), corners) + point;
    std::fill_n(&objects[index * faces], faces, index);
    names[index] = muscles.surfaces[index].name;
    for_each_mesh_point(rings[index], [&](const Vec3& position, const Vec3& normal) {
      const double size = normal.norm();
      Eigen::Vector3f::Map(&normals[3L * point]) =
          (size > 0 ? Vec3(normal * (1 / size)) : muscles.axes.up).cast<float>();
      mesh.points.col(point++) = (position - mesh.origin).cast<float>();
    });
  }
  mesh.set_attribute({"normal", Domain::kPoint, 3, std::move(normals)});
  mesh.set_attribute({"object", Domain::kElement, 1, std::move(objects), std::move(names)});
  return mesh;
}

}  // namespace sinew
