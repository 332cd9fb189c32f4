#include "core/wrap/relax.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/geometry/errors.h"
#include "core/solve/sparse_solver.h"
#include "core/wrap/coarsening.h"
#include "core/wrap/neighbourhoods.h"
#include "core/wrap/relax_energy.h"

namespace sinew {
namespace {

// A level is the length, in RMS radii, below which the mesh is too stiff to follow the target.
constexpr double kStiffest = 0.5;
constexpr double kFirstLevel = 0.18;
constexpr double kFirstPosedLevel = 0.06;
constexpr double kSoftest = 0.01;
constexpr double kLevelRatio = 1.8;
// Softer than this, correspondences from the target would lift vertices off it to balance flat
// faces.
constexpr double kSoftestBothWays = 0.012;
// Stiffer than this, the mesh slides far along the target, which takes rounds and momentum.
constexpr double kSoftestSliding = 0.02;
constexpr int kSlidingRounds = 8;
constexpr int kSettlingRounds = 3;
constexpr double kMomentum = 0.8;
constexpr double kFolding = 0.15;  // The share of its area below which a triangle is turning over.
constexpr double kEasing = 0.03;   // The factor on such a triangle's weights.
constexpr double kLeastEased = 1e-3;  // However many levels the fold lasts.
constexpr int kUnfoldingPasses = 2;   // Repeats of the last level, while folds remain.
constexpr double kDrag = 1e-3;        // Keeps unmatched parts from swinging wide.
constexpr double kTieWeight = 0.1;    // Of a carried vertex at the surface, against a good match.
constexpr double kHintArea = 2;       // In squared lengths of the level: about what the hint moves.
constexpr double kLandmarkArea = 1;   // In squared RMS radii: enough never to be outvoted.

constexpr int kMostForAllLevels = 6'000;  // Vertices. Beyond this, a coarser copy goes first.
constexpr int kMostToFactor = 16000;
constexpr std::size_t kFineLevels = 3;
constexpr int kDescentSteps = 25;

/// Holds weighted sums of vertices at goals.
struct Anchors {
  RelaxEnergy matrix;
  VectorField rhs;  // Their right-hand side, for moves from rest.
};

Anchors anchor_pairs(const TriangleMesh& rest, const PointPairs& pairs) {
  Anchors anchors{RelaxEnergy(rest.vertex_count(), rest.vertex_count()),
                  VectorField::Zero(4, rest.vertex_count())};
  const auto& [from, to] = pairs;
  if (from.cols() == 0) return anchors;
  const ClosestPointQuery surface(rest);
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(9 * from.cols());
  for (Eigen::Index k = 0; k < from.cols(); ++k) {
    const SurfacePoint foot = surface.closest(from.col(k));
    const auto corners = rest.triangles.col(foot.triangle);
    for (int a = 0; a < 3; ++a) {
      anchors.rhs.col(corners[a]).head<3>() += foot.weights[a] * (to.col(k) - from.col(k));
      for (int b = 0; b < 3; ++b) {
        entries.emplace_back(corners[a], corners[b], foot.weights[a] * foot.weights[b]);
      }
    }
  }
  anchors.matrix.setFromTriplets(entries.begin(), entries.end());
  return anchors;
}

/// Draws each carried vertex to where the free ones around it take the space that it is in. The
/// deeper it lies, the more it is left to its own neighbours.
class SpatialTies {
 public:
  explicit SpatialTies(const RelaxSource& source) : source_(source) {
    const int count = source.rest.vertex_count();
    const std::vector<int> free =
        indices_where(count, [&](int vertex) { return source.freedom[vertex] > 0.5; });
    if (free.empty() || !source.is_carried.any()) return;
    carried_ = indices_where(count, [&](int vertex) { return source.is_carried[vertex]; });
    const NearbySites sites(source.start(Eigen::all, free));
    carriers_.resize(carried_.size());
    parallel_for(static_cast<int>(carried_.size()), 256, [&](int k) {
      carriers_[k] = sites.around(source.start.col(carried_[k]));
      for (Influence& carrier : carriers_[k]) carrier.index = free[carrier.index];
    });
  }

  /// `length` is the level's, where the scale is 1.
  void apply(const Positions& vertices, double length, Correspondences& correspondences) const {
    const Positions& start = source_.start;
    for (std::size_t k = 0; k < carried_.size(); ++k) {
      const int vertex = carried_[k];
      Vec3 move = start.col(vertex) - vertices.col(vertex);
      for (const auto& [near, weight] : carriers_[k])
        move += weight * (vertices.col(near) - start.col(near));
      const double depth = source_.is_spare[vertex]
                               ? 0
                               : (start.col(carriers_[k].front().index) - start.col(vertex)).norm();
      correspondences.moves.col(vertex) = move;
      correspondences.weights[vertex] =
          kTieWeight / (1 + square(square(depth / (length * source_.scales[vertex]))));
    }
  }

 private:
  const RelaxSource& source_;
  std::vector<int> carried_;
  std::vector<std::vector<Influence>> carriers_;
};

/// (matrix + diagonal) times each row of `field`.
VectorField times(const RelaxEnergy& matrix, const Eigen::VectorXd& diagonal,
                  const VectorField& field) {
  VectorField product(4, field.cols());
  parallel_for(static_cast<int>(field.cols()), 1024, [&](int row) {
    Eigen::Vector4d sum = diagonal[row] * field.col(row);
    for (RelaxEnergy::InnerIterator entry(matrix, row); entry; ++entry) {
      sum += entry.value() * field.col(entry.index());
    }
    product.col(row) = sum;
  });
  return product;
}

SparseSolver factor(const RelaxEnergy& matrix, const Eigen::VectorXd& diagonal) {
  std::vector<Entry<double>> entries;
  entries.reserve(matrix.nonZeros() + diagonal.size());
  for (int row = 0; row < matrix.rows(); ++row) {
    entries.push_back({row, row, diagonal[row]});
    for (RelaxEnergy::InnerIterator entry(matrix, row); entry; ++entry) {
      entries.push_back({row, entry.index(), entry.value()});
    }
  }
  return {entries, std::vector<bool>(matrix.rows())};
}

/// A few steps of conjugate gradients. They settle fine detail, which is all that a coarser copy
/// leaves to do.
VectorField descend(const RelaxEnergy& matrix, const Eigen::VectorXd& diagonal,
                    VectorField residual, const std::stop_token& stop) {
  const Eigen::VectorXd scales = (Eigen::VectorXd(matrix.diagonal()) + diagonal).cwiseInverse();
  VectorField solution = VectorField::Zero(4, residual.cols());
  VectorField direction = solution;
  double previous = 1;
  for (int step = 0; step < kDescentSteps; ++step) {
    throw_if_stopped(stop);
    const double progress = residual.colwise().squaredNorm().dot(scales);
    direction = residual * scales.asDiagonal() + progress / previous * direction;
    const VectorField response = times(matrix, diagonal, direction);
    const double curvature = direction.cwiseProduct(response).sum();
    if (progress <= 0 || curvature <= 0) break;
    solution += progress / curvature * direction;
    residual -= progress / curvature * response;
    previous = progress;
  }
  return solution;
}

bool has_folds(const TriangleMesh& rest, const TriangleMesh& mesh) {
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    if (rest.vector_area(t).dot(mesh.vector_area(t)) < 0) return true;
  }
  return false;
}

/// Lowers the correspondence weights of each triangle that is turning over, so that the relax can
/// open the fold.
void ease_folds(const RelaxSource& source, const TriangleMesh& mesh, Eigen::VectorXd& freedom) {
  Eigen::VectorXd easing = Eigen::VectorXd::Ones(freedom.size());
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    const Vec3 before = source.rest.vector_area(t);
    if (before.dot(mesh.vector_area(t)) >= kFolding * before.squaredNorm()) continue;
    for (const int vertex : mesh.triangles.col(t)) easing[vertex] = kEasing;
  }
  const Eigen::VectorXd folded = easing;
  for (const auto& triangle : mesh.triangles.colwise()) {
    const double least = folded(triangle).minCoeff();
    for (const int vertex : triangle) easing[vertex] = std::min(easing[vertex], least);
  }
  freedom = freedom.cwiseProduct(easing).cwiseMax(kLeastEased * source.freedom);
}

Positions run_levels(const RelaxSource& source, const Positions& start,
                     const CorrespondenceFinder& target, std::span<const double> levels,
                     const std::stop_token& stop) {
  const RelaxEnergy energy = relax_energy(source.rest, source.face_of_triangle);
  const Anchors anchors = anchor_pairs(source.rest, source.landmarks);
  const Anchors hints = anchor_pairs(source.rest, source.hints);
  Eigen::VectorXd areas = vertex_areas(source.rest);
  areas = areas.cwiseMax(1e-3 * areas.mean());
  areas.array() /= source.scales.array().square().square();
  const SpatialTies ties(source);
  const Eigen::VectorXd no_diagonal = Eigen::VectorXd::Zero(areas.size());
  const bool is_factored = source.rest.vertex_count() <= kMostToFactor;

  TriangleMesh mesh{start, source.rest.triangles};
  Eigen::VectorXd freedom = source.freedom;
  for (std::size_t pass = 0; pass < levels.size() + kUnfoldingPasses; ++pass) {
    if (pass >= levels.size() && !has_folds(source.rest, mesh)) break;
    const double level = levels[std::min(pass, levels.size() - 1)];
    ease_folds(source, mesh, freedom);
    const double softness = 1 / square(square(level * target.size()));
    const double landmark_weight = softness * kLandmarkArea * square(target.size());
    const bool slides = level > kSoftestSliding;
    const double hint_weight = slides ? softness * kHintArea * square(level * target.size()) : 0;
    const RelaxEnergy matrix =
        energy + landmark_weight * anchors.matrix + hint_weight * hints.matrix;
    const int rounds = !is_factored ? 2 : slides ? kSlidingRounds : kSettlingRounds;
    Positions momentum = Positions::Zero(3, areas.size());
    Eigen::VectorXd diagonal;
    SparseSolver solver;
    for (int round = 0; round < rounds; ++round) {
      throw_if_stopped(stop);
      Correspondences correspondences = is_factored && level > kSoftestBothWays
                                            ? target.both_ways(mesh, source.scales)
                                            : target.onto_target(mesh, source.scales);
      correspondences.weights.array() *= freedom.array();
      ties.apply(mesh.vertices, level * target.size(), correspondences);
      Eigen::VectorXd weights = softness * correspondences.weights.cwiseProduct(areas);
      if (round == 0 || !is_factored) diagonal = weights + softness * kDrag * areas;
      if (round == 0 && is_factored) solver = factor(matrix, diagonal);
      // One factorisation serves the level: a weight that has since fallen acts as damping.
      weights = weights.cwiseMin(diagonal);
      VectorField step = padded(correspondences.moves) * weights.asDiagonal() +
                         landmark_weight * anchors.rhs + hint_weight * hints.rhs -
                         times(matrix, no_diagonal, padded(mesh.vertices - source.rest.vertices));
      if (is_factored) {
        solver.solve(step);
      } else {
        step = descend(matrix, diagonal, std::move(step), stop);
      }
      mesh.vertices += step.topRows<3>();
      if (slides && round > 0 && round < rounds - 1) {
        momentum = kMomentum * (momentum + step.topRows<3>());
        mesh.vertices += momentum;
      }
    }
  }
  return std::move(mesh.vertices);
}

Positions coarse_to_fine(const RelaxSource& source, const CorrespondenceFinder& target,
                         std::span<const double> levels, const std::stop_token& stop) {
  if (source.rest.vertex_count() > kMostForAllLevels) {
    const Coarsening coarse(source.rest);
    if (coarse.mesh().triangle_count() > 0) {
      const RelaxSource copy{coarse.mesh(),
                             {},
                             source.start(Eigen::all, coarse.kept()),
                             source.freedom(coarse.kept()),
                             source.landmarks,
                             source.scales(coarse.kept()),
                             source.is_carried(coarse.kept()),
                             source.is_spare(coarse.kept()),
                             source.hints};
      const std::size_t fine = std::min(kFineLevels, levels.size());
      // The copy stops short of the softest level, where it would only take on noise.
      const auto first = levels.size() > kFineLevels + 2 && levels.back() < 2 * kSoftest
                             ? levels.first(levels.size() - 1)
                             : levels;
      const Positions moves = coarse_to_fine(copy, target, first, stop) - copy.start;
      return run_levels(source, source.start + coarse.spread(moves), target, levels.last(fine),
                        stop);
    }
  }
  return run_levels(source, source.start, target, levels, stop);
}

}  // namespace

Positions relax_onto(const RelaxSource& source, const CorrespondenceFinder& target,
                     double stiffness, const std::stop_token& stop) {
  const double last = kSoftest * std::pow(kStiffest / kSoftest, stiffness);
  const double first = std::max(source.is_posed ? kFirstPosedLevel : kFirstLevel, last);
  const double span = std::log(last / first);
  const int steps = std::max(1, static_cast<int>(std::lround(-span / std::log(kLevelRatio))));
  std::vector<double> levels(steps + 1);
  for (int k = 0; k <= steps; ++k) levels[k] = first * std::exp(span * k / steps);
  return coarse_to_fine(source, target, levels, stop);
}

}  // namespace sinew
