#include "core/implicit/circuits/circuits.h"

#include <Eigen/QR>

#include <algorithm>
#include <numeric>

#include "core/base/hashed.h"
#include "core/base/parallel.h"
#include "core/base/ranges.h"
#include "core/geometry/point_values.h"
#include "core/implicit/circuits/carried.h"
#include "core/implicit/circuits/containment.h"
#include "core/implicit/volume/solid_mesh.h"

namespace sinew::implicit {
namespace {

constexpr double kTaper = 0.03;  // Of a whole curve.
constexpr int kIdsPerNest = 10'000;

enum Chance { kPhase, kSpeed, kDepth };

/// The render mesh, which holds the curves and tells how thick it is.
struct Body {
  Body(const Geometry& geometry, const CleanMesh& solid)
      : surface(solid.mesh),
        voxel_size(voxel_size_of(geometry)),
        rest_thickness(constant_value(geometry, "rest_thickness")) {
    const auto given = point_values(geometry, "ray_multiplier", 1);
    if (given.size() > 0) multipliers = given(0, point_of_vertex(solid)).transpose().cast<double>();
  }

  [[nodiscard]] double multiplier_near(const Vec3& position) const {
    if (multipliers.size() == 0) return 1;
    const SurfacePoint place = surface.closest(position);
    return place.weights.dot(multipliers(surface.mesh().triangles.col(place.triangle)));
  }

  ClosestPointQuery surface;
  Eigen::VectorXd multipliers;
  double voxel_size;
  double rest_thickness;
};

/// The affine motion that best fits the surface's velocities, as the wrap fits its shape.
Eigen::Affine3d velocity_map(const Geometry& surface) {
  Eigen::Affine3d map(Mat3::Zero());
  const auto given = point_values(surface, "velocity", 3);
  if (given.cols() == 0) return map;
  // By corners, so that a point of no face has no say.
  const Positions velocities = given(Eigen::all, surface.corners).cast<double>();
  Positions offsets = surface.positions()(Eigen::all, surface.corners);
  const Vec3 centre = offsets.rowwise().mean();
  offsets.colwise() -= centre;
  map.linear() = Mat3(offsets * offsets.transpose())
                     .colPivHouseholderQr()
                     .solve(Mat3(offsets * velocities.transpose()))
                     .transpose();
  map.translation() = velocities.rowwise().mean() - map.linear() * centre;
  return map;
}

/// One nest in one frame.
class Carver {
 public:
  Carver(const Body& body, const PosedNest& posed, double seconds, const CircuitOptions& options,
         const std::stop_token& stop)
      : body_(body),
        nest_(*posed.nest),
        options_(options),
        seconds_(seconds),
        map_(nest_.follow(closed_mesh(*posed.surface).mesh, posed.turn, stop)),
        normal_map_(map_.linear().inverse().transpose()) {}

  [[nodiscard]] const Eigen::Affine3d& map() const { return map_; }

  /// The piece of a curve that shows, before it is contained. It has no length as its cycle starts.
  [[nodiscard]] Polyline piece(const Nest::Path& path, int id) const {
    const auto chance = [&](Chance what) { return hashed(options_.seed, id, what); };
    const double cycles = chance(kPhase) + options_.speed * (1 + chance(kSpeed)) / 2 * seconds_;
    const double head = (cycles - std::floor(cycles)) * (1 + options_.carve);
    const double from = options_.carve < 1 ? std::max(head - options_.carve, 0.0) : 0;
    const double to = options_.carve < 1 ? std::min(head, 1.0) : 1;
    if (to - from < 1e-6) return {};
    const double depth =
        std::lerp(options_.min_depth, options_.max_depth, std::sqrt(chance(kDepth)));
    const int segments = static_cast<int>(path.cols()) - 1;
    Polyline line = {place(path, from, depth)};
    for (int k = static_cast<int>(from * segments + 1.001); k < to * segments - 0.001; ++k)
      line.push_back(place(path, 1.0 * k / segments, depth));
    line.push_back(place(path, to, depth));
    return line;
  }

 private:
  [[nodiscard]] CurvePoint place(const Nest::Path& path, double along, double depth) const {
    const int last = static_cast<int>(path.cols()) - 1;
    const int k = std::min(static_cast<int>(along * last), last - 1);
    const double share = along * last - k;
    const Eigen::Matrix<double, 7, 1> rest = (1 - share) * path.col(k) + share * path.col(k + 1);
    const Vec3 on_surface = map_ * rest.head<3>();
    const Vec3 normal = (normal_map_ * rest.segment<3>(3)).normalized();
    const double multiplier = body_.multiplier_near(on_surface);
    double thickness = nest_.mean_thickness();
    if (body_.multipliers.size() > 0) {
      // A blob that has sunk into the body must not take on the body's thickness.
      const double own = rest[6] * (map_.linear() * rest.segment<3>(3)).norm();
      thickness = std::min(
          multiplier * (body_.rest_thickness > 0 ? body_.rest_thickness : thickness), 1.1 * own);
    }
    return {on_surface - depth * thickness * normal, along, multiplier};
  }

  const Body& body_;
  const Nest& nest_;
  const CircuitOptions& options_;
  double seconds_;
  Eigen::Affine3d map_;
  Mat3 normal_map_;
};

/// Gathers curves, and makes geometry of them.
class CurveList {
 public:
  void add(const Polyline& line, int nest, int id, double width, const Eigen::Affine3d& velocity) {
    for (const CurvePoint& point : line) {
      const double from_end =
          std::min(point.along - line.front().along, line.back().along - point.along);
      Eigen::Matrix<double, 9, 1>& row = points_.emplace_back();
      row << point.position, velocity * point.position, point.along, point.multiplier,
          std::min(width * std::sqrt(std::min(from_end / kTaper, 1.0)), 2 * point.depth);
    }
    offsets_.push_back(static_cast<std::int32_t>(points_.size()));
    ids_.push_back(id);
    nests_.push_back(nest);
  }

  [[nodiscard]] Geometry geometry(const Geometry& body) const {
    const auto rows =
        Eigen::MatrixXd::Map(points_.empty() ? nullptr : points_[0].data(), 9, std::ssize(points_));
    Geometry curves{
        .source = "the circuits", .kind = Kind::kCurves, .axes = body.axes, .offsets = offsets_};
    curves.set_positions(rows.topRows(3));
    curves.corners.resize(points_.size());
    std::iota(curves.corners.begin(), curves.corners.end(), 0);
    curves.attributes = {{"id", Domain::kElement, 1, ids_},
                         {"nest", Domain::kElement, 1, nests_},
                         point_attribute("velocity", rows.middleRows(3, 3)),
                         point_attribute("along", rows.row(6)),
                         point_attribute("ray_multiplier", rows.row(7)),
                         point_attribute("width", rows.row(8))};
    return curves;
  }

 private:
  std::vector<Eigen::Matrix<double, 9, 1>> points_;
  std::vector<std::int32_t> offsets_ = {0};
  std::vector<std::int32_t> ids_;
  std::vector<std::int32_t> nests_;
};

void require_sound(const CircuitOptions& options, std::size_t nest_count) {
  require_in_range("The number of nests", static_cast<double>(nest_count), 1, 1000);
  require_in_range(parameters::Circuits::kMaxDepth, options.max_depth);
  require_in_range("min_depth", options.min_depth, 0, options.max_depth);
  require_in_range(parameters::Circuits::kCarve, options.carve);
  require_in_range(parameters::Circuits::kSpeed, options.speed);
  require_in_range(parameters::Circuits::kWidth, options.width);
}

double span_of(const Polyline& line) {
  return line.empty() ? 0 : line.back().along - line.front().along;
}

}  // namespace

CarvedCircuits carve_circuits(const Geometry& body, const std::vector<PosedNest>& nests,
                              double seconds, const CircuitOptions& options, Report& report,
                              const std::stop_token& stop) {
  require_sound(options, nests.size());
  CurveList list;
  std::vector<CarriedGeometry> carried;
  for (int n = 0; n < std::ssize(nests); ++n)
    if (nests[n].carried != nullptr) carried.push_back({nests[n].carried, n});
  if (body.point_count() == 0) return {list.geometry(body), carry(carried, body.axes)};
  const Body container(body, closed_mesh(body));
  double wanted = 0;
  double kept = 0;
  for (int n = 0; n < std::ssize(nests); ++n) {
    const PosedNest& posed = nests[n];
    if (posed.surface->point_count() == 0 || !(posed.presence > 0)) continue;
    const Carver carver(container, posed, seconds, options, stop);
    const std::vector<Nest::Path>& paths = posed.nest->paths();
    const double width = options.width * posed.nest->mean_thickness() * posed.presence;
    std::vector<Polyline> whole(paths.size());
    std::vector<std::vector<Polyline>> pieces(paths.size());
    parallel_for(static_cast<int>(paths.size()), 4, [&](int k) {
      throw_if_stopped(stop);
      whole[k] = carver.piece(paths[k], n * kIdsPerNest + k);
      if (!whole[k].empty())
        pieces[k] = contain(whole[k], container.surface, (container.voxel_size + width) / 2);
    });
    const Eigen::Affine3d velocity = velocity_map(*posed.surface);
    if (posed.carried != nullptr)
      *std::ranges::find(carried, n, &CarriedGeometry::nest) = {posed.carried, n, carver.map(),
                                                                velocity};
    for (int k = 0; k < std::ssize(paths); ++k) {
      wanted += span_of(whole[k]);
      for (const Polyline& piece : pieces[k]) {
        kept += span_of(piece);
        list.add(piece, n, n * kIdsPerNest + k, width, velocity);
      }
    }
  }
  report.figures.push_back(
      {"removed_share", wanted > 0 ? std::max(1 - kept / wanted, 0.0) : 0, 0.25,
       "Much of the circuitry could not be kept inside the body. Give each piece "
       "that splits off a nest of its own, or use smaller voxels."});
  return {list.geometry(body), carry(carried, body.axes)};
}

}  // namespace sinew::implicit
