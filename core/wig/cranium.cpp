#include "core/wig/cranium.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/wig/head.h"
#include "core/wrap/surface_samples.h"

namespace sinew {
namespace {

/// About how many points of the skin are sampled in the search for crania.
constexpr double kCraniumSamples = 1500;
/// The most candidate crania that are kept.
constexpr std::size_t kMostCrania = 4;
/// The most times that an inscribed ball is shrunk.
constexpr int kShrinkingBallIterations = 20;
/// A ball is inscribed once the skin stays outside this share of its radius.
constexpr double kEmptyBallShare = 0.9;
/// Each iteration leaves a ball at most this share of its radius.
constexpr double kBallShrinkFactor = 0.95;
/// Only skin whose normal has this cosine with the up axis can top a cranium.
constexpr double kLeastDomeNormalUp = 0.6;
/// A ball nearer than this to a larger one's centre is the same dome, in widths of the larger.
constexpr double kDistinctBallDistance = 0.5;
/// The smallest candidate cranium, as a share of the largest one's width.
constexpr double kSmallestCranium = 0.15;
/// Hair this near a cranium's centre lies fully on it, in cranium widths.
constexpr double kOnCraniumDistance = 0.6;
/// Hair ceases to lie on a cranium over this distance past kOnCraniumDistance, in cranium widths.
constexpr double kOnCraniumFade = 0.3;
/// A lower cranium wins only with this many times the highest one's share of the hair.
constexpr int kLowerCraniumFactor = 2;
/// The share of all the hair that a lower cranium needs beyond kLowerCraniumFactor to win.
constexpr double kLowerCraniumMargin = 0.2;
/// The search for the highest point starts this far over its centre, in search radii.
constexpr double kSummitSeedHeight = 0.75;
/// How far to either side the highest point may lie, in search radii.
constexpr double kSummitHalfWidth = 0.15;
/// How far from the cranium's centre the crown is sought, in cranium widths.
constexpr double kCrownSearchRadius = 0.8;
/// The first guess of the crown's width, which only grows, in cranium widths.
constexpr double kLeastCrownWidth = 0.5;
/// The most fixed-point iterations for the crown's width.
constexpr int kCrownWidthIterations = 8;
/// The depth of the slab that the crown's width is measured in, as a share of that width.
constexpr double kCrownSlabDepth = 0.4;
/// The crown is at most this many times as wide as the skull from within, which leaves out ears.
constexpr double kWidestCrown = 1.15;
/// Where the skull's width is sampled, forward of the cranium's centre, in cranium widths.
constexpr std::array kSkullWidthStations = {-0.2, -0.1, 0.0, 0.1, 0.2};

/// The largest inscribed ball that touches the skin at `point`, by the shrinking-ball method.
/// Small bumps may enter it.
Cranium inscribed_ball(const ClosestPointQuery& skin, const Vec3& point, const Vec3& normal,
                       double radius) {
  for (int round = 0; round < kShrinkingBallIterations; ++round) {
    const Vec3 centre = point - radius * normal;
    const SurfacePoint obstacle = skin.closest(centre);
    const Vec3 chord = point - obstacle.position;
    if (-obstacle.distance > kEmptyBallShare * radius || chord.dot(normal) <= 0) break;
    radius = std::min(kBallShrinkFactor * radius, chord.squaredNorm() / (2 * chord.dot(normal)));
  }
  return {point - radius * normal, 2 * radius};
}

/// The usual span of the skin from within, at one height of a cranium's frame. Unlike the width of
/// a slab, it does not count ears that stand high.
double skull_width(const Head& head, const Similarity& frame, double height) {
  std::vector<double> spans;
  for (const double z : kSkullWidthStations) {
    double& span = spans.emplace_back(0);
    for (const double side : {-1.0, 1.0}) {
      const auto hit =
          head.rays().trace(frame(Vec3(0, height, z)), side * frame.rotation.col(0), frame.scale);
      span += hit ? hit->distance / frame.scale : 1;
    }
  }
  return percentile(spans, 0.5);
}

}  // namespace

std::vector<Cranium> find_crania(const ClosestPointQuery& skin, const Axes& axes) {
  const TriangleMesh& mesh = skin.mesh();
  const Mat3 rotation = axes.rotation();
  const Eigen::AlignedBox3d box = bounds(Similarity{rotation.transpose()}.apply(mesh.vertices));
  const double size = std::sqrt(vertex_areas(mesh).sum());
  const Similarity frame{rotation, size, rotation * box.center()};
  const Vec3 reach = box.sizes() / size + Vec3::Ones();
  SurfaceSamples tops =
      sample_surface(skin, frame, {-reach, reach}, 1 / std::sqrt(kCraniumSamples));
  tops = tops.where([&](int i) { return tops.normals(1, i) > kLeastDomeNormalUp; });

  std::vector<Cranium> balls(tops.size());
  parallel_for(tops.size(), 16, [&](int i) {
    balls[i] = inscribed_ball(skin, frame(tops.points.col(i)), rotation * tops.normals.col(i),
                              box.sizes().maxCoeff() / 2);
  });
  std::ranges::stable_sort(balls, std::greater{}, &Cranium::width);
  std::vector<Cranium> crania;
  for (const Cranium& ball : balls) {
    const bool is_new = std::ranges::none_of(crania, [&](const Cranium& larger) {
      return (ball.centre - larger.centre).norm() < kDistinctBallDistance * larger.width;
    });
    if (is_new && ball.width > kSmallestCranium * balls.front().width) crania.push_back(ball);
  }
  std::ranges::stable_sort(crania, std::greater{}, [&](const Cranium& ball) {
    return axes.up.dot(ball.centre) + ball.width;
  });
  crania.resize(std::clamp<std::size_t>(crania.size(), 1, kMostCrania),
                {frame.translation, box.sizes().maxCoeff()});
  return crania;
}

Cranium cranium_under(const Head& head, const Axes& axes, const Positions& positions) {
  const auto share_on_top = [&](const Cranium& cranium) {
    double closeness = 0;
    for (const auto& position : positions.colwise()) {
      const Vec3 offset = (position - cranium.centre) / cranium.width;
      // Hair grows on top of a skull. It only hangs beside a neck, or over a chest.
      if (offset.dot(axes.up) > 0)
        closeness += fade_out((offset.norm() - kOnCraniumDistance) / kOnCraniumFade);
    }
    return closeness / static_cast<double>(positions.cols());
  };
  const std::vector<Cranium> crania = head.crania(axes);
  if (crania.size() == 1) return crania.front();
  const Cranium covered = std::ranges::max(crania, {}, share_on_top);
  // A beard or a ponytail is on top of nothing, and then the highest dome is taken.
  return share_on_top(covered) >
                 kLowerCraniumFactor * share_on_top(crania.front()) + kLowerCraniumMargin
             ? covered
             : crania.front();
}

Vec3 highest_point(const Head& head, const Axes& axes, const Vec3& centre, double radius) {
  const Vec3& up = axes.up;
  const Vec3 side = up.cross(axes.forward);
  Vec3 top = head.skin().closest(centre + kSummitSeedHeight * radius * up).position;
  for (const auto& vertex : head.skin().mesh().vertices.colwise()) {
    if (up.dot(vertex - top) > 0 && (vertex - centre).squaredNorm() < square(radius) &&
        std::abs(side.dot(vertex - centre)) < kSummitHalfWidth * radius) {
      top = vertex;
    }
  }
  return top;
}

Crown measure_crown(const Head& head, const Axes& axes, const Cranium& cranium) {
  const TriangleMesh& mesh = head.skin().mesh();
  const Similarity frame = cranium.frame(axes);
  const Positions local = frame.inverse().apply(mesh.vertices);
  const Vec3 top = frame.inverse()(
      highest_point(head, axes, cranium.centre, kCrownSearchRadius * cranium.width));

  const Eigen::Array<bool, 1, Eigen::Dynamic> is_near = local.colwise().squaredNorm().array() <= 1;
  std::vector<std::pair<int, int>> edges;
  edges.reserve(mesh.triangles.size());
  for (const auto& triangle : mesh.triangles.colwise()) {
    for (int k = 0; k < 3; ++k) {
      if (is_near[triangle[k]]) edges.emplace_back(triangle[k], triangle[(k + 1) % 3]);
    }
  }

  double width = kLeastCrownWidth;
  Eigen::AlignedBox3d within;  // Of the vertices over the floor.
  for (int round = 0; round < kCrownWidthIterations; ++round) {
    const double floor = top.y() - kCrownSlabDepth * width;
    Eigen::AlignedBox3d slab;
    // The floor only sinks, so an edge that is wholly over it need not be seen again.
    std::erase_if(edges, [&](const auto& edge) {
      if (local(1, edge.first) < floor) return false;
      const Vec3 a = local.col(edge.first);
      const Vec3 b = local.col(edge.second);
      within.extend(a);
      if (b.y() < floor) slab.extend(Vec3(a + (b - a) * (a.y() - floor) / (a.y() - b.y())));
      return b.y() >= floor;
    });
    slab.extend(within);
    if (slab.isEmpty()) break;
    const double wider = std::min(slab.sizes().x(), kWidestCrown * skull_width(head, frame, floor));
    if (wider <= width) break;
    width = wider;
  }
  return {frame(top), width * cranium.width};
}

}  // namespace sinew
