#include "core/wrap/affine_icp.h"

#include <Eigen/Cholesky>
#include <Eigen/SVD>

#include <cmath>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

// Lengths are in RMS radii.
constexpr double kMismatchDistance = 0.05;
constexpr double kOverhangMismatch = 0.6;  // What hangs past a border is neither right nor wrong.
constexpr double kLeastReach = 0.01;
constexpr double kSettledStep = 1e-5;
constexpr double kLongestStep = 0.3;
constexpr double kTurnStiffness = 4;
constexpr double kSizeStiffness = 1;
constexpr double kLeastTurnStiffness = 1e-4;  // Outweighs the grip of facets on a round shape.

// The columns of a change to the linear part, then a move.
using Step = Eigen::Matrix<double, 12, 1>;
using StepMatrix = Eigen::Matrix<double, 12, 12>;

struct Pair {
  Vec3 rest;       // On the source.
  Vec3 direction;  // In which the mapped point makes `distance` grow.
  double distance = 0;
  double agreement = 0;  // Of the two normals, from 0 to 1.
  double share = 0;
  bool on_border = false;
};

/// The way off the surface. Facets would give a round shape a false grip, so the smooth normal
/// stands in wherever the two are close.
Vec3 way_out(const SurfacePoint& foot, const Vec3& normal) {
  const double blend = fade_out((0.99 - foot.outward.dot(normal)) / 0.02);
  return blend * normal + (1 - blend) * foot.outward;
}

std::vector<Pair> find_pairs(const AffineProblem& problem, const Eigen::Affine3d& map) {
  const UnitSurface& source = problem.source;
  const UnitSurface& target = problem.target;
  const SurfaceSamples& from = problem.source_samples;
  const SurfaceSamples& to = problem.target_samples;
  const Eigen::Affine3d into_target = to_affine(target.frame) * map;
  const Eigen::Affine3d into_source = to_affine(source.frame) * map.inverse();
  const Similarity to_rest = source.frame.inverse();
  const Mat3 normal_map = map.linear().inverse().transpose();
  const auto agreement = [&](const Vec3& rest_normal, const Vec3& target_normal) {
    const double cosine = (normal_map * rest_normal).normalized().dot(target_normal);
    return source.is_sheet || target.is_sheet ? std::abs(cosine) : std::max(0.0, cosine);
  };

  std::vector<Pair> pairs(from.size() + to.size());
  parallel_for(from.size() + to.size(), 128, [&](int k) {
    if (k < from.size()) {
      const SurfacePoint foot = target.surface.closest(into_target * Vec3(from.points.col(k)));
      const Mat3 unturn = target.frame.rotation.transpose();
      const Vec3 normal = target.surface.smooth_normal(foot);
      pairs[k] = {from.points.col(k),
                  unturn * way_out(foot, normal),
                  foot.distance / target.frame.scale,
                  agreement(from.normals.col(k), unturn * normal),
                  from.weights[k] / 2,
                  foot.on_border};
      return;
    }
    // The source is searched at rest, which finds the same tangent plane and needs no new tree.
    const int sample = k - from.size();
    const SurfacePoint foot = source.surface.closest(into_source * Vec3(to.points.col(sample)));
    const Vec3 rest = to_rest(foot.position);
    const Vec3 normal = source.surface.smooth_normal(foot);
    const Vec3 direction = (normal_map * (to_rest.rotation * way_out(foot, normal))).normalized();
    pairs[k] = {rest,
                direction,
                direction.dot(map * rest - to.points.col(sample)),
                agreement(to_rest.rotation * normal, to.normals.col(sample)),
                to.weights[sample] / 2,
                foot.on_border};
  });
  return pairs;
}

double mean_distance(const std::vector<Pair>& pairs, bool allows_partial) {
  double sum = 0;
  double total = 0;
  for (const Pair& pair : pairs) {
    if (allows_partial && pair.on_border) continue;
    sum += pair.share * std::abs(pair.distance);
    total += pair.share;
  }
  return total > 0 ? sum / total : 1;
}

double mismatch(const std::vector<Pair>& pairs, double size) {
  double sum = 0;
  for (const Pair& pair : pairs) {
    const double miss =
        1 - pair.agreement / (1 + square(pair.distance / (kMismatchDistance * size)));
    sum += pair.share * (pair.on_border ? std::min(miss, kOverhangMismatch) : miss);
  }
  return sum;
}

/// Projections of a 3 x 3 matrix, as a column of nine, onto its turn and its uneven stretch.
struct Projections {
  using Matrix = Eigen::Matrix<double, 9, 9>;
  Projections() {
    for (int k = 0; k < 9; ++k) {
      Mat3 unit = Mat3::Zero();
      unit(k) = 1;
      turn.col(k) = Mat3((unit - unit.transpose()) / 2).reshaped();
      stretch.col(k) =
          Mat3((unit + unit.transpose()) / 2 - unit.trace() / 3 * Mat3::Identity()).reshaped();
    }
  }
  Matrix turn;
  Matrix stretch;
};

/// A Gauss-Newton step on distances to tangent planes, so that the surfaces slide freely.
Step best_step(const std::vector<Pair>& pairs, const PointPairs& landmarks,
               const AffinePlacement& placement, const AffineSettings& settings) {
  StepMatrix matrix = StepMatrix::Zero();
  Step gradient = Step::Zero();
  const auto add = [&](const Vec3& rest, const Vec3& direction, double distance, double weight) {
    const Vec3 based = placement.base * rest;
    Step slope;
    slope << based.x() * direction, based.y() * direction, based.z() * direction, direction;
    matrix.noalias() += (weight * slope).lazyProduct(slope.transpose());
    gradient += weight * distance * slope;
  };

  const double reach = kLeastReach + 3 * mean_distance(pairs, settings.allows_partial);
  double variance = 0;
  for (const Pair& pair : pairs) {
    double trust = 1 / (1 + square(pair.distance / reach));
    if (settings.allows_partial) trust *= trust * pair.agreement * (pair.on_border ? 0.1 : 1);
    add(pair.rest, pair.direction, pair.distance, pair.share * trust);
    variance += pair.share * trust * square(pair.distance);
  }
  for (Eigen::Index k = 0; k < landmarks.from.cols(); ++k) {
    const Vec3 gap = placement.map * Vec3(landmarks.from.col(k)) - landmarks.to.col(k);
    const double weight = 0.5 / static_cast<double>(landmarks.from.cols());
    for (int axis = 0; axis < 3; ++axis)
      add(landmarks.from.col(k), Vec3::Unit(axis), gap[axis], weight);
    variance += weight * gap.squaredNorm();
  }

  // The worse the shapes agree, the less they are believed about turn and stretch.
  static const Projections kParts;
  const Projections::Matrix prior =
      (kLeastTurnStiffness + kTurnStiffness * variance) / 2 * kParts.turn +
      (1e-8 + settings.stiffness * variance) * kParts.stretch;
  const Mat3 relative = placement.map.linear() * placement.base.inverse();
  matrix.topLeftCorner<9, 9>() += prior;
  gradient.head<9>() += prior * relative.reshaped();
  if (settings.allows_partial) {
    // Borders no longer hold the size, and a smaller source always fits more closely.
    const Eigen::Matrix<double, 9, 1> growth = Mat3::Identity().reshaped() / 3;
    matrix.topLeftCorner<9, 9>() += kSizeStiffness * variance * growth * growth.transpose();
    gradient.head<9>() += kSizeStiffness * variance * (relative.trace() / 3 - 1) * growth;
  }
  matrix.diagonal().array() += 1e-6 + variance;
  const Step step = -matrix.ldlt().solve(gradient);
  return step * (kLongestStep / std::max(kLongestStep, step.norm()));
}

/// Also forbids mirroring, and records the strain.
void apply_clamped(const Step& step, bool holds_rotation, AffinePlacement& placement) {
  const Mat3 relative =
      placement.map.linear() * placement.base.inverse() + step.head<9>().reshaped(3, 3);
  const Mat3 turn = nearest_rotation(relative);
  const Eigen::JacobiSVD<Mat3> svd(relative, Eigen::ComputeFullV);
  const Mat3& axes = svd.matrixV();
  const Vec3 scales = Mat3(axes.transpose() * turn.transpose() * relative * axes)
                          .diagonal()
                          .cwiseMax(1 / kMostStrain)
                          .cwiseMin(kMostStrain);
  placement.strain = std::max(scales.maxCoeff(), 1 / scales.minCoeff());
  placement.map.linear() = turn * axes * scales.asDiagonal() * axes.transpose() * placement.base;
  placement.map.translation() += step.tail<3>();
  if (!holds_rotation) placement.base = turn * placement.base;
}

}  // namespace

UnitSurface::UnitSurface(ClosestPointQuery given, const Mat3& rotation)
    : surface(std::move(given)) {
  const TriangleMesh& mesh = surface.mesh();
  const Vec3 origin = mesh.centre(0);
  Vec3 first_moment = Vec3::Zero();
  Mat3 second_moment = Mat3::Zero();
  Vec3 facing = Vec3::Zero();
  for (const auto& triangle : mesh.triangles.colwise()) {
    const Mat3 corners = Mat3(mesh.vertices(Eigen::all, triangle)).colwise() - origin;
    const Vec3 normal = (corners.col(1) - corners.col(0)).cross(corners.col(2) - corners.col(0));
    const double size = normal.norm() / 2;
    const Vec3 sum = corners.rowwise().sum();
    area += size;
    facing += normal / 2;
    first_moment += size / 3 * sum;
    second_moment += size / 12 * (corners * corners.transpose() + sum * sum.transpose());
  }
  const Vec3 centre = first_moment / area;
  const Mat3 spread = second_moment / area - centre * centre.transpose();
  frame = {rotation, std::sqrt(spread.trace()), origin + centre};
  covariance = rotation.transpose() * spread * rotation / spread.trace();
  is_sheet = facing.norm() > 0.75 * area;
  area /= spread.trace();
}

SurfaceSamples UnitSurface::samples(int count) const {
  const Eigen::AlignedBox3d everywhere(Vec3::Constant(-HUGE_VAL), Vec3::Constant(HUGE_VAL));
  // A curved surface leaves about two samples in a cell. Scattered scraps need smaller cells.
  double spacing = std::sqrt(2 * area / count);
  for (int attempt = 0; attempt < 8; ++attempt, spacing /= 2) {
    SurfaceSamples result = sample_surface(surface, frame, everywhere, spacing);
    if (result.weights.sum() < area / 2) continue;
    result.weights /= result.weights.sum();
    return result;
  }
  throw SolveError("A mesh is too scattered to be fitted. Join its faces into a surface.");
}

Eigen::Affine3d to_affine(const Similarity& similarity) {
  return Eigen::Translation3d(similarity.translation) *
         Eigen::Affine3d(Mat3(similarity.scale * similarity.rotation));
}

AffinePlacement affine_icp(const AffineProblem& problem, AffinePlacement placement,
                           const AffineSettings& settings, const std::stop_token& stop) {
  std::vector<Pair> pairs;
  for (int round = 0; round < settings.rounds; ++round) {
    throw_if_stopped(stop);
    pairs = find_pairs(problem, placement.map);
    const Step step = best_step(pairs, problem.landmarks, placement, settings);
    apply_clamped(step, settings.holds_rotation, placement);
    if (step.norm() < kSettledStep) break;
  }
  placement.mismatch = mismatch(pairs, std::cbrt(std::abs(placement.map.linear().determinant())));
  placement.distance = mean_distance(pairs, settings.allows_partial);
  return placement;
}

}  // namespace sinew
