#include "core/wig/cranium.h"

#include <algorithm>
#include <cmath>

#include "core/geometry/parallel.h"
#include "core/geometry/scalar.h"
#include "core/wrap/cloud.h"

namespace sinew {
namespace {

constexpr double kSamples = 1500;
constexpr std::size_t kMostCrania = 4;

/// The largest ball that touches the skin from within at `point`. Bumps of a tenth of its radius
/// may enter it.
Cranium inner_ball(const Surface& skin, const Vec3& point, const Vec3& normal, double radius) {
  for (int round = 0; round < 20; ++round) {
    const Vec3 centre = point - radius * normal;
    const Vec3 obstacle = skin.closest(centre).position;
    if ((obstacle - centre).norm() > 0.9 * radius) break;
    radius = (point - obstacle).squaredNorm() / (2 * (point - obstacle).dot(normal));
  }
  return {point - radius * normal, 2 * radius};
}

}  // namespace

std::vector<Cranium> find_crania(const Head& head) {
  const TriangleMesh& mesh = head.skin().mesh();
  const Mat3 rotation = head.axes().rotation();
  const Eigen::AlignedBox3d box = bounds(Similarity{rotation.transpose()}.apply(mesh.vertices));
  const double size = std::sqrt(vertex_areas(mesh).sum());
  const Similarity frame{rotation, size, rotation * box.center()};
  const Vec3 reach = box.sizes() / size + Vec3::Ones();
  Cloud tops = sample_surface(head.skin(), frame, {-reach, reach}, 1 / std::sqrt(kSamples));
  tops = tops.where([&](int i) { return tops.normals(1, i) > 0.6; });

  std::vector<Cranium> balls(tops.size());
  parallel_for(tops.size(), 16, [&](int i) {
    balls[i] = inner_ball(head.skin(), frame(tops.points.col(i)), rotation * tops.normals.col(i),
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
    return head.axes().up.dot(ball.centre) + ball.width;
  });
  crania.resize(std::clamp<std::size_t>(crania.size(), 1, kMostCrania),
                {frame.translation, box.sizes().maxCoeff()});
  return crania;
}

Cranium cranium_under(const Head& head, const Positions& positions) {
  return std::ranges::max(find_crania(head), {}, [&](const Cranium& cranium) {
    double closeness = 0;
    for (const auto& position : positions.colwise()) {
      const Vec3 offset = (position - cranium.centre) / cranium.width;
      // Hair grows on top of a skull. It only hangs beside a neck, or over a chest.
      if (offset.dot(head.axes().up) > 0) closeness += 1 / (1 + std::pow(offset.norm() / 0.75, 8));
    }
    return closeness;
  });
}

Crown measure_crown(const Head& head, const Cranium& cranium) {
  const TriangleMesh& mesh = head.skin().mesh();
  const Similarity frame = cranium.frame(head.axes());
  const Positions local = frame.inverse().apply(mesh.vertices);
  Vec3 top = frame.inverse()(head.skin().closest(frame(Vec3(0, 0.6, 0))).position);
  for (const auto& vertex : local.colwise()) {
    if (vertex.norm() < 0.8 && vertex.y() > top.y()) top = vertex;
  }

  double width = 0.5;
  for (int round = 0; round < 8; ++round) {
    const double floor = top.y() - 0.4 * width;
    Eigen::AlignedBox3d slab;
    for (const auto& triangle : mesh.triangles.colwise()) {
      for (int k = 0; k < 3; ++k) {
        const Vec3 a = local.col(triangle[k]);
        const Vec3 b = local.col(triangle[(k + 1) % 3]);
        if (a.y() < floor || a.norm() > 1) continue;
        slab.extend(a);
        if (b.y() < floor) slab.extend(Vec3(a + (b - a) * (a.y() - floor) / (a.y() - b.y())));
      }
    }
    if (!slab.isEmpty()) width = std::max(width, slab.sizes().x());
  }
  return {frame(top), width * cranium.width};
}

}  // namespace sinew
