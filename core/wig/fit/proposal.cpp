#include "core/wig/fit/proposal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/anatomy/pieces.h"
#include "core/base/scalar.h"
#include "core/curvenet/curvenet.h"
#include "core/mesh/resample.h"
#include "core/spatial/nearest_points.h"

// Everything here works on a head of unit width at the origin, Y up and facing +Z.
namespace sinew {
namespace {

using std::numbers::pi;

/// How far the scalp reaches past the roots and the net, in cranium widths.
constexpr double kScalpMargin = 0.14;
/// The longest edge of the scalp, in cranium widths.
constexpr double kLongestScalpEdge = 0.13;
/// A scalp with more triangles is decimated by vertex clustering.
constexpr int kMostScalpTriangles = 5000;
/// The area of a clustering cell, in mean triangle areas of a scalp of kMostScalpTriangles.
constexpr int kClusterCellArea = 4;
/// How far from the cranium's centre a ray looks for the skull, in cranium widths.
constexpr int kSkullRayLength = 2;
/// Where the skull is taken to be if a ray misses it, in cranium widths.
constexpr double kNominalSkullRadius = 0.5;
/// Added upwards to the mean of the roots' unit directions, which may cancel.
constexpr double kCapAxisUpBias = 0.05;
/// The sine of the sideways tilt from which a wig counts as lopsided.
constexpr double kLopsidedCapSine = 0.3;
/// The quantile of the roots' polar angles in a sector that is taken as the hairline.
constexpr double kHairlineQuantile = 0.95;
/// The least angle of the hairline from the cap's axis, in radians.
constexpr double kHighestHairline = pi / 5;
/// The greatest angle of the hairline from the cap's axis, in radians.
constexpr double kLowestHairline = 2 * pi / 3;
/// The front knot of the parting, as a share of the angle from the axis to the front hairline.
constexpr double kFrontPartingKnot = 0.1;
/// The back knot of the parting, as a share of the angle from the axis to the back hairline.
constexpr double kBackPartingKnot = 0.5;
/// The rungs of the net along a crest. `ladder` lists the knots of its rails to match.
constexpr int kLadderRungs = 5;
/// The first rung's place among the roots, from front to back, out of kRungRanks.
constexpr int kFirstRungRank = 1;
/// From one rung's place to the next, out of kRungRanks.
constexpr int kRungRankStep = 12;
/// The number of equal parts that the sorted roots are divided into.
constexpr int kRungRanks = 50;
/// Fewer roots than this are never taken for a crest.
constexpr int kFewestCrestRoots = 20;
/// The least standard deviation of a crest's roots along it, in cranium widths.
constexpr double kShortestCrest = 0.3;
/// The greatest standard deviation of a crest's roots across it, as a share of that along it.
constexpr double kWidestCrest = 0.3;
/// The least distance of a rail from the crest's middle, in cranium widths.
constexpr double kLeastLadderHalfWidth = 0.15;
/// A rail's distance from the crest's middle, in standard deviations of the roots across it.
constexpr double kLadderHalfWidth = 1.5;

struct Layout {
  std::vector<Vec3> knots;
  std::vector<std::vector<std::int32_t>> curves;
};

class LocalSkin {
 public:
  LocalSkin(const Head& head, const Similarity& frame) : head_(head), frame_(frame) {}

  [[nodiscard]] Vec3 closest(const Vec3& position) const {
    return frame_.inverse()(head_.skin().closest(frame_(position)).position);
  }

  /// Where the skin lies in a direction from the centre. Going outwards finds the skull, not an
  /// ear.
  [[nodiscard]] Vec3 toward(const Vec3& direction) const {
    const auto hit = head_.rays().trace(frame_.translation, frame_.rotation * direction,
                                        kSkullRayLength * frame_.scale);
    return hit ? Vec3(direction * hit->distance / frame_.scale)
               : closest(kNominalSkullRadius * direction);
  }

 private:
  const Head& head_;
  Similarity frame_;
};

Layout cap(const LocalSkin& skin, const Positions& roots) {
  // A lopsided wig moves the axis sideways. Otherwise it stays in the plane of symmetry.
  Vec3 axis = roots.colwise().normalized().rowwise().mean() + kCapAxisUpBias * Vec3::UnitY();
  if (std::abs(axis.x()) < kLopsidedCapSine * axis.norm()) axis.x() = 0;
  const Mat3 tilt =
      rotation_between(Vec3::UnitY(), axis.isZero() ? Vec3::UnitY() : axis.normalized());

  constexpr int kSectors = 8;  // Around the axis, each with one knot of the hairline.
  std::array<std::vector<double>, kSectors> polar_angles;
  for (const auto& root : roots.colwise()) {
    const Vec3 d = tilt.transpose() * root;
    const auto sector = std::lround(std::atan2(d.x(), d.z()) / (2 * pi) * kSectors) + kSectors;
    polar_angles[sector % kSectors].push_back(std::atan2(std::hypot(d.x(), d.z()), d.y()));
  }
  const auto knot = [&](double polar, double azimuth) {
    return skin.toward(tilt * Vec3(std::sin(polar) * std::sin(azimuth), std::cos(polar),
                                   std::sin(polar) * std::cos(azimuth)));
  };
  std::array<double, kSectors> hairline{};
  Layout layout{{}, {{0, 1, 2, 3, 4, 5, 6, 7, 0}, {0, 8, 9, 4}, {2, 8, 6}, {3, 9, 5}}};
  for (int k = 0; k < kSectors; ++k) {
    const double mean = (percentile(polar_angles[k], kHairlineQuantile) +
                         percentile(polar_angles[(kSectors - k) % kSectors], kHairlineQuantile)) /
                        2;
    hairline[k] = std::clamp(mean, kHighestHairline, kLowestHairline);
    layout.knots.push_back(knot(hairline[k], 2 * pi * k / kSectors));
  }
  layout.knots.push_back(knot(kFrontPartingKnot * hairline[0], 0));
  layout.knots.push_back(knot(kBackPartingKnot * std::min(hairline[3], hairline[4]), pi));
  return layout;
}

Layout ladder(const LocalSkin& skin, const Positions& roots, double half_width) {
  // Front to back over the crown, and on down the spine.
  std::vector<Vec3> sorted(roots.colwise().begin(), roots.colwise().end());
  std::ranges::stable_sort(sorted, {}, [](const Vec3& root) {
    return std::atan2(-root.z() - root.y(), root.y() - root.z());
  });
  Layout layout{{}, {{0, 2, 4, 6, 8}, {1, 3, 5, 7, 9}}};
  const auto count = std::ssize(sorted);
  for (int rung = 0; rung < kLadderRungs; ++rung) {
    Vec3 middle = sorted[(count - 1) * (kFirstRungRank + kRungRankStep * rung) / kRungRanks];
    middle.x() = roots.row(0).mean();
    layout.knots.push_back(skin.closest(middle - half_width * Vec3::UnitX()));
    layout.knots.push_back(skin.closest(middle + half_width * Vec3::UnitX()));
    layout.curves.push_back({2 * rung, 2 * rung + 1});
  }
  return layout;
}

Layout choose_layout(const LocalSkin& skin, const Positions& roots) {
  const Vec3 spread = (roots.colwise() - roots.rowwise().mean()).rowwise().norm() /
                      std::sqrt(static_cast<double>(roots.cols()));
  const double length = std::hypot(spread.y(), spread.z());
  const bool is_crest = roots.cols() >= kFewestCrestRoots && length > kShortestCrest &&
                        spread.x() < kWidestCrest * length;
  return is_crest
             ? ladder(skin, roots, std::max(kLeastLadderHalfWidth, kLadderHalfWidth * spread.x()))
             : cap(skin, roots);
}

/// The triangles that come within `margin` of a seed.
TriangleMesh near(const TriangleMesh& mesh, const NearestPoints<3>& seeds, double margin) {
  std::vector<int> kept;
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    const Vec3 centre = mesh.centre(t);
    double radius = 0;
    for (int k = 0; k < 3; ++k) radius = std::max(radius, (mesh.corner(t, k) - centre).norm());
    if (seeds.nearest(centre.cast<float>()).distance < margin + radius) kept.push_back(t);
  }
  return submesh(mesh, kept);
}

}  // namespace

Positions crown_places(const Head& head) {
  constexpr int kPlaces = 60;
  const LocalSkin skin(head, head.frame());
  Positions places = sphere_directions(3 * kPlaces).leftCols(kPlaces);
  for (auto place : places.colwise()) place = head.frame()(skin.toward(place));
  return places;
}

Proposal propose_curvenet(const Head& head, const Positions& roots) {
  const Similarity frame = head.frame();
  const LocalSkin skin(head, frame);
  Positions seeds = frame.inverse().apply(roots.cols() > 0 ? roots : crown_places(head));
  for (auto seed : seeds.colwise()) seed = skin.closest(seed);

  const Layout layout = choose_layout(skin, seeds);
  const Positions knots = Positions::Map(layout.knots.front().data(), 3, std::ssize(layout.knots));
  Geometry net{.source = "the curvenet of " + head.name(), .kind = Kind::kCurves};
  net.set_positions(knots);
  for (const auto& curve : layout.curves) net.add_element(curve);

  constexpr int kSeedsPerSpline = 12;  // So that the scalp reaches under the net too.
  const Positions controls = Curvenet(net).controls(net);
  for (Eigen::Index first = 0; first < controls.cols(); first += 4) {
    Positions samples(3, kSeedsPerSpline);
    sample_evenly(controls.middleCols<4>(first), kSeedsPerSpline - 1, samples);
    for (auto sample : samples.colwise()) sample = skin.closest(sample);
    seeds.conservativeResize(3, seeds.cols() + kSeedsPerSpline);
    seeds.rightCols<kSeedsPerSpline>() = samples;
  }

  const NearestPoints<3> tree(seeds.cast<float>());
  const TriangleMesh& whole = head.skin().mesh();
  TriangleMesh scalp =
      near({frame.inverse().apply(whole.vertices), whole.triangles}, tree, kScalpMargin);
  if (scalp.triangle_count() > kMostScalpTriangles) {
    scalp = cluster_vertices(
        scalp, std::sqrt(kClusterCellArea * vertex_areas(scalp).sum() / kMostScalpTriangles));
  }
  scalp = near(refined(scalp, kLongestScalpEdge, head), tree, kScalpMargin);
  scalp.vertices = frame.apply(scalp.vertices);

  net.set_positions(frame.apply(knots));
  net.axes = head.axes();
  return {net, to_geometry(scalp, "the scalp of " + head.name(), head.axes())};
}

}  // namespace sinew
