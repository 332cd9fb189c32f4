#include "core/wrap/correspondences.h"

#include <vector>

#include "core/base/parallel.h"
#include "core/base/scalar.h"

namespace sinew {
namespace {

// Lengths are in RMS radii.
constexpr double kNormalLength = 0.1;  // The distance that a unit change of normal counts as.
constexpr double kShortestPullReach = 0.08;
constexpr double kBorderReach = 0.02;
// Cosines between normals.
constexpr double kAgree = 0.7;
constexpr double kDisagree = 0.2;
constexpr double kRetry = 0.6;

double facing_trust(double cosine) { return fade_out((kAgree - cosine) / (kAgree - kDisagree)); }

double length_trust(double length, double reach) { return fade_out(length / (2 * reach)); }

}  // namespace

CorrespondenceFinder::CorrespondenceFinder(ClosestPointQuery target, SurfaceSamples samples,
                                           double size)
    : target_(std::move(target)),
      samples_(std::move(samples)),
      size_(size),
      features_(index_samples()) {}

auto CorrespondenceFinder::feature(const Vec3& position, const Vec3& normal) const
    -> Features::Point {
  Features::Point point;
  point << ((position - samples_.points.col(0)) / size_).cast<float>(),
      (kNormalLength * normal).cast<float>();
  return point;
}

auto CorrespondenceFinder::index_samples() const -> Features {
  Features::PointSet points(6, samples_.size());
  for (int k = 0; k < samples_.size(); ++k) {
    points.col(k) = feature(samples_.points.col(k), samples_.normals.col(k));
  }
  return Features(points);
}

double CorrespondenceFinder::reach(const Positions& moves, const Eigen::VectorXd& scales) const {
  const Eigen::VectorXd lengths = moves.colwise().norm().transpose().cwiseQuotient(scales);
  return std::max(kShortestPullReach * size_,
                  3 * percentile({lengths.begin(), lengths.end()}, 0.5));
}

Correspondences CorrespondenceFinder::onto_target(const TriangleMesh& mesh,
                                                  const Eigen::VectorXd& scales) const {
  const int count = mesh.vertex_count();
  const Positions normals = vertex_normals(mesh);
  Correspondences correspondences{Positions(3, count), Eigen::VectorXd(count)};
  parallel_for(count, 256, [&](int vertex) {
    const Vec3 position = mesh.vertices.col(vertex);
    const Vec3 normal = normals.col(vertex);
    SurfacePoint foot = target_.closest(position);
    double cosine = normal.dot(target_.smooth_normal(foot));
    if (cosine < kRetry && !foot.on_border) {
      // The nearest place is the wrong side of a lip or an ear: look for the right one.
      const int sample = features_.nearest(feature(position, normal)).index;
      const SurfacePoint other = target_.closest(samples_.points.col(sample));
      const double other_cosine = normal.dot(target_.smooth_normal(other));
      const auto cost = [&](const SurfacePoint& place, double agreement) {
        return (place.position - position).squaredNorm() +
               2 * (1 - agreement) * square(kNormalLength * size_ * scales[vertex]);
      };
      if (cost(other, other_cosine) < cost(foot, cosine)) {
        foot = other;
        cosine = other_cosine;
      }
    }
    correspondences.moves.col(vertex) = foot.position - position;
    correspondences.weights[vertex] = facing_trust(cosine);
    if (foot.on_border)
      correspondences.weights[vertex] *=
          fade_out(foot.distance / (kBorderReach * size_ * scales[vertex]));
  });
  const double longest = reach(correspondences.moves, scales);
  const Eigen::VectorXd areas = vertex_areas(mesh);
  for (int vertex = 0; vertex < count; ++vertex) {
    // The corners of a coarse cage rightly start as far off as its faces are wide.
    correspondences.weights[vertex] *=
        length_trust(correspondences.moves.col(vertex).norm(),
                     std::max(longest * scales[vertex], std::sqrt(areas[vertex])));
  }
  return correspondences;
}

Correspondences CorrespondenceFinder::both_ways(const TriangleMesh& mesh,
                                                const Eigen::VectorXd& scales) const {
  Correspondences correspondences = onto_target(mesh, scales);
  const double longest = reach(correspondences.moves, scales);
  const ClosestPointQuery surface(mesh);
  std::vector<SurfacePoint> feet(samples_.size());
  Eigen::VectorXd trust(samples_.size());
  parallel_for(samples_.size(), 256, [&](int k) {
    feet[k] = surface.closest(samples_.points.col(k));
    trust[k] = feet[k].on_border
                   ? 0
                   : facing_trust(samples_.normals.col(k).dot(surface.smooth_normal(feet[k]))) *
                         length_trust(std::abs(feet[k].distance),
                                      longest * scales[mesh.triangles(0, feet[k].triangle)]);
  });

  const Eigen::VectorXd areas = vertex_areas(mesh);
  correspondences.moves.array().rowwise() *= correspondences.weights.transpose().array();
  for (int k = 0; k < samples_.size(); ++k) {
    for (int corner = 0; corner < 3; ++corner) {
      const int vertex = mesh.triangles(corner, feet[k].triangle);
      // A sample counts for no more than the vertex does, lest it pluck a fine mesh.
      const double share = samples_.weights[k] / std::max(areas[vertex], samples_.weights[k] / 4);
      const double weight = trust[k] * feet[k].weights[corner] * share;
      correspondences.moves.col(vertex) += weight * (samples_.points.col(k) - feet[k].position);
      correspondences.weights[vertex] += weight;
    }
  }
  correspondences.moves.array().rowwise() /= correspondences.weights.transpose().array().max(1e-12);
  return correspondences;
}

}  // namespace sinew
