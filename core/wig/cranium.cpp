#include "core/wig/cranium.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/wig/head.h"
#include "core/wrap/surface_samples.h"

namespace sinew {
namespace {

constexpr double kSamples = 1500;
constexpr std::size_t kMostCrania = 4;

/// The largest ball that touches the skin from within at `point`. Bumps of a tenth of its radius
/// may enter it.
Cranium inner_ball(const ClosestPointQuery& skin, const Vec3& point, const Vec3& normal,
                   double radius) {
  for (int round = 0; round < 20; ++round) {
    const Vec3 centre = point - radius * normal;
    const SurfacePoint obstacle = skin.closest(centre);
    const Vec3 chord = point - obstacle.position;
    if (-obstacle.distance > 0.9 * radius || chord.dot(normal) <= 0) break;
    radius = std::min(0.95 * radius, chord.squaredNorm() / (2 * chord.dot(normal)));
  }
  return {point - radius * normal, 2 * radius};
}

/// The usual span of the skin from within, at one height of a cranium's frame. Unlike the width of
/// a slab, it does not count ears that stand high.
double skull_width(const Head& head, const Similarity& frame, double height) {
  std::vector<double> spans;
  for (const double z : {-0.2, -0.1, 0.0, 0.1, 0.2}) {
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
  SurfaceSamples tops = sample_surface(skin, frame, {-reach, reach}, 1 / std::sqrt(kSamples));
  tops = tops.where([&](int i) { return tops.normals(1, i) > 0.6; });

  std::vector<Cranium> balls(tops.size());
  parallel_for(tops.size(), 16, [&](int i) {
    balls[i] = inner_ball(skin, frame(tops.points.col(i)), rotation * tops.normals.col(i),
                          box.sizes().maxCoeff() / 2);
  });
  std::ranges::stable_sort(balls, std::greater{}, &Cranium::width);
  std::vector<Cranium> crania;
  for (const Cranium& ball : balls) {
    const bool is_new = std::ranges::none_of(crania, [&](const Cranium& larger) {
      return (ball.centre - larger.centre).norm() < 0.5 * larger.width;
    });
    if (is_new && ball.width > 0.15 * balls.front().width) crania.push_back(ball);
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
      if (offset.dot(axes.up) > 0) closeness += fade_out((offset.norm() - 0.6) / 0.3);
    }
    return closeness / static_cast<double>(positions.cols());
  };
  const std::vector<Cranium> crania = head.crania(axes);
  if (crania.size() == 1) return crania.front();
  const Cranium covered = std::ranges::max(crania, {}, share_on_top);
  // A beard or a ponytail is on top of nothing, and then the highest dome stands.
  return share_on_top(covered) > 2 * share_on_top(crania.front()) + 0.2 ? covered : crania.front();
}

Vec3 highest_point(const Head& head, const Axes& axes, const Vec3& centre, double radius) {
  const Vec3& up = axes.up;
  const Vec3 side = up.cross(axes.forward);
  Vec3 top = head.skin().closest(centre + 0.75 * radius * up).position;
  for (const auto& vertex : head.skin().mesh().vertices.colwise()) {
    if (up.dot(vertex - top) > 0 && (vertex - centre).squaredNorm() < square(radius) &&
        std::abs(side.dot(vertex - centre)) < 0.15 * radius) {
      top = vertex;
    }
  }
  return top;
}

Crown measure_crown(const Head& head, const Axes& axes, const Cranium& cranium) {
  const TriangleMesh& mesh = head.skin().mesh();
  const Similarity frame = cranium.frame(axes);
  const Positions local = frame.inverse().apply(mesh.vertices);
  const Vec3 top = frame.inverse()(highest_point(head, axes, cranium.centre, 0.8 * cranium.width));

  const Eigen::Array<bool, 1, Eigen::Dynamic> is_near = local.colwise().squaredNorm().array() <= 1;
  std::vector<std::pair<int, int>> edges;
  edges.reserve(mesh.triangles.size());
  for (const auto& triangle : mesh.triangles.colwise()) {
    for (int k = 0; k < 3; ++k) {
      if (is_near[triangle[k]]) edges.emplace_back(triangle[k], triangle[(k + 1) % 3]);
    }
  }

  double width = 0.5;
  Eigen::AlignedBox3d within;  // Of the vertices over the floor.
  for (int round = 0; round < 8; ++round) {
    const double floor = top.y() - 0.4 * width;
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
    const double wider = std::min(slab.sizes().x(), 1.15 * skull_width(head, frame, floor));
    if (wider <= width) break;
    width = wider;
  }
  return {frame(top), width * cranium.width};
}

}  // namespace sinew
