#include "core/wig/fit/proposal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/base/scalar.h"
#include "core/curvenet/curvenet.h"
#include "core/mesh/resample.h"
#include "core/spatial/nearest_points.h"
#include "core/wig/cranium.h"

// Everything here works on a head of unit width at the origin, Y up and facing +Z.
namespace sinew {
namespace {

using std::numbers::pi;

constexpr double kMargin = 0.14;
constexpr double kLongestEdge = 0.13;
constexpr int kMostTriangles = 5000;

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
    const auto hit =
        head_.rays().trace(frame_.translation, frame_.rotation * direction, 2 * frame_.scale);
    return hit ? Vec3(direction * hit->distance / frame_.scale) : closest(0.5 * direction);
  }

 private:
  const Head& head_;
  Similarity frame_;
};

Layout cap(const LocalSkin& skin, const Positions& roots) {
  // A lopsided wig moves the axis sideways. Otherwise it stays in the plane of symmetry.
  Vec3 axis = roots.colwise().normalized().rowwise().mean() + 0.05 * Vec3::UnitY();
  if (std::abs(axis.x()) < 0.3 * axis.norm()) axis.x() = 0;
  const Mat3 tilt =
      rotation_between(Vec3::UnitY(), axis.isZero() ? Vec3::UnitY() : axis.normalized());

  constexpr int kSectors = 8;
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
    const double mean = (percentile(polar_angles[k], 0.95) +
                         percentile(polar_angles[(kSectors - k) % kSectors], 0.95)) /
                        2;
    hairline[k] = std::clamp(mean, pi / 5, 2 * pi / 3);
    layout.knots.push_back(knot(hairline[k], 2 * pi * k / kSectors));
  }
  layout.knots.push_back(knot(0.1 * hairline[0], 0));
  layout.knots.push_back(knot(0.5 * std::min(hairline[3], hairline[4]), pi));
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
  for (int rung = 0; rung < 5; ++rung) {
    Vec3 middle = sorted[(count - 1) * (1 + 12 * rung) / 50];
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
  const bool is_crest = roots.cols() >= 20 && length > 0.3 && spread.x() < 0.3 * length;
  return is_crest ? ladder(skin, roots, std::max(0.15, 1.5 * spread.x())) : cap(skin, roots);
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

Proposal propose_curvenet(const Head& head, const Positions& roots) {
  const Similarity frame = cranium_under(head, head.axes(), roots).frame(head.axes());
  const LocalSkin skin(head, frame);
  Positions seeds = frame.inverse().apply(roots);
  for (auto seed : seeds.colwise()) seed = skin.closest(seed);

  const Layout layout = choose_layout(skin, seeds);
  const Positions knots = Positions::Map(layout.knots.front().data(), 3, std::ssize(layout.knots));
  Geometry net{.source = "the curvenet of " + head.name(), .kind = Kind::kCurves};
  net.set_positions(knots);
  for (const auto& curve : layout.curves) net.add_element(curve);

  constexpr int kSeedsPerSpline = 12;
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
      near({frame.inverse().apply(whole.vertices), whole.triangles}, tree, kMargin);
  if (scalp.triangle_count() > kMostTriangles) {
    scalp = cluster_vertices(scalp, std::sqrt(4 * vertex_areas(scalp).sum() / kMostTriangles));
  }
  scalp = near(refined(scalp, kLongestEdge, head), tree, kMargin);
  scalp.vertices = frame.apply(scalp.vertices);

  net.set_positions(frame.apply(knots));
  net.axes = head.axes();
  return {net, to_geometry(scalp, "the scalp of " + head.name(), head.axes())};
}

}  // namespace sinew
