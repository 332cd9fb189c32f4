#include "core/wrap/rbf_warp.h"

#include <Eigen/Cholesky>

#include <array>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/geometry/errors.h"
#include "core/spatial/nearest_points.h"
#include "core/wrap/gram_kernel.h"

namespace sinew {
namespace {

constexpr int kAffineTerms = 4;
constexpr int kBumps = 64;
constexpr double kBumpRadius = 0.32;
constexpr int kRounds = 18;
constexpr double kWarpNormalLength = 0.2;  // The distance that a unit change of normal counts as.
constexpr double kSlidingFriction = 0.02;  // How much a pair resists sliding, against lifting.
constexpr double kAffineStiffness = 1e-3;
constexpr double kPinWeight = 0.3;

/// From `first` in the first round to `last` in the last, by equal ratios.
double scheduled(double first, double last, int round) {
  return first * std::pow(last / first, static_cast<double>(round) / (kRounds - 1));
}

Positions farthest_points(const Positions& points, int count) {
  Positions chosen(3, std::min<Eigen::Index>(count, points.cols()));
  Eigen::Index next = 0;
  points.row(1).maxCoeff(&next);
  Eigen::RowVectorXd gaps = Eigen::RowVectorXd::Constant(points.cols(), HUGE_VAL);
  for (auto centre : chosen.colwise()) {
    centre = points.col(next);
    gaps = gaps.cwiseMin((points.colwise() - centre).colwise().squaredNorm());
    gaps.maxCoeff(&next);
  }
  return chosen;
}

NearestPoints<6>::PointSet with_normals(const Positions& points, const Positions& normals) {
  NearestPoints<6>::PointSet features(6, points.cols());
  features << points.cast<float>(), (kWarpNormalLength * normals).cast<float>();
  return features;
}

/// The row and column of each entry in the lower triangle of a 3 by 3 matrix.
constexpr std::array<std::array<Eigen::Index, 2>, kernels::kGramCount> kLowerEntries = {
    {{0, 0}, {1, 0}, {2, 0}, {1, 1}, {2, 1}, {2, 2}}};

/// The quadratic cost of each source sample's displacement u: uᵀ metric u - 2 uᵀ linear_term.
struct Costs {
  explicit Costs(Eigen::Index count)
      : metrics(Eigen::MatrixXf::Zero(kernels::kGramCount, count)),
        linear_terms(Eigen::MatrixX3f::Zero(count, 3)) {}

  void add(Eigen::Index sample, const Mat3& metric, const Vec3& displacement) {
    for (int m = 0; m < kernels::kGramCount; ++m)
      metrics(m, sample) += static_cast<float>(metric(kLowerEntries[m][0], kLowerEntries[m][1]));
    linear_terms.row(sample) += (metric * displacement).cast<float>();
  }

  Eigen::MatrixXf metrics;  // The lower entries of each.
  Eigen::MatrixX3f linear_terms;
};

void add_pairs(const SurfaceSamples& source, const SurfaceSamples& moved,
               const SurfaceSamples& target, const NearestPoints<6>& in_target, double reach,
               Costs& costs) {
  const auto moved_features = with_normals(moved.points, moved.normals);
  const auto target_features = with_normals(target.points, target.normals);
  const NearestPoints<6> in_moved(moved_features);
  std::vector<NearestPoints<6>::Match> matches(source.size() + target.size());
  parallel_for(static_cast<int>(matches.size()), 256, [&](int k) {
    matches[k] = k < source.size() ? in_target.nearest(moved_features.col(k))
                                   : in_moved.nearest(target_features.col(k - source.size()));
  });

  const double total = source.weights.sum();
  const double usual_target_weight = target.weights.mean();
  for (int k = 0; k < std::ssize(matches); ++k) {
    const bool is_forward = k < source.size();
    const int from = is_forward ? k : matches[k].index;
    const int to = is_forward ? matches[k].index : k - source.size();
    const double share =
        source.weights[from] / total * (is_forward ? 1 : target.weights[to] / usual_target_weight);
    const double weight = share / square(1 + square(matches[k].distance / reach));
    const Vec3 normal = (moved.normals.col(from) + target.normals.col(to)).normalized();
    costs.add(from, weight * (normal * normal.transpose() + kSlidingFriction * Mat3::Identity()),
              target.points.col(to) - source.points.col(from));
  }
}

/// `by_sample` is the transpose of `basis`, padded for the kernel.
Eigen::MatrixX3f least_cost(const Eigen::MatrixXf& basis, const Eigen::MatrixXf& by_sample,
                            const Costs& costs, const Eigen::MatrixXd& stiffness) {
  constexpr int kSamplesInCache = 64;
  const Eigen::Index terms = basis.cols();
  const Eigen::Index width = by_sample.rows();
  const int count = static_cast<int>(basis.rows());
  std::array<Eigen::MatrixXf, 2> halves;
  halves.fill(Eigen::MatrixXf::Zero(kernels::kGramCount * width, width));
  parallel_blocks(count, count / 2 + 1, [&](int begin, int end) {
    for (int first = begin; first < end; first += kSamplesInCache) {
      kernels::add_weighted_grams(by_sample.col(first).data(), costs.metrics.col(first).data(),
                                  std::min(kSamplesInCache, end - first), static_cast<int>(terms),
                                  width, halves[begin == 0 ? 0 : 1].data());
    }
  });
  halves[0] += halves[1];
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(3 * terms, 3 * terms);
  for (int m = 0; m < kernels::kGramCount; ++m) {
    const auto [row, column] = kLowerEntries[m];
    const Eigen::MatrixXd gram = halves[0].block(m * width, 0, terms, terms).cast<double>();
    auto block = matrix.block(row * terms, column * terms, terms, terms);
    block = gram.selfadjointView<Eigen::Upper>();
    if (row == column) block += stiffness;
  }
  Eigen::MatrixX3f rhs(terms, 3);
  for (int axis = 0; axis < 3; ++axis)
    rhs.col(axis).noalias() = basis.transpose() * costs.linear_terms.col(axis);
  const Eigen::VectorXd solution = matrix.ldlt().solve(rhs.reshaped().cast<double>().eval());
  return solution.reshaped(terms, 3).cast<float>();
}

}  // namespace

RbfWarp RbfWarp::fit(const SurfaceSamples& source, const SurfaceSamples& target,
                     const PointPairs& landmarks, const std::stop_token& stop) {
  RbfWarp warp;
  warp.centres_ = farthest_points(source.points, kBumps);
  const Eigen::Index bumps = warp.centres_.cols();
  Positions handles(3, source.size() + landmarks.from.cols());
  handles.leftCols(source.size()) = source.points;
  handles.rightCols(landmarks.from.cols()) = landmarks.from;
  const Eigen::MatrixXf basis = warp.basis(handles);
  const Eigen::Index blocks = (basis.cols() - 1) / kernels::kGramAlignment + 1;
  Eigen::MatrixXf by_sample = Eigen::MatrixXf::Zero(blocks * kernels::kGramAlignment, basis.rows());
  by_sample.topRows(basis.cols()) = basis.transpose();
  const Eigen::MatrixXd bending = warp.basis(warp.centres_).rightCols(bumps).cast<double>() +
                                  1e-2 * Eigen::MatrixXd::Identity(bumps, bumps);
  const NearestPoints<6> in_target(with_normals(target.points, target.normals));

  SurfaceSamples moved = source;
  for (int round = 0; round < kRounds; ++round) {
    throw_if_stopped(stop);
    Costs costs(handles.cols());
    // Landmarks alone place the source at first, since pairs made before that would be wrong.
    if (round > 0 || landmarks.from.cols() == 0) {
      add_pairs(source, moved, target, in_target, scheduled(0.3, 0.12, round), costs);
    }
    for (Eigen::Index k = 0; k < landmarks.from.cols(); ++k) {
      costs.add(source.size() + k, kPinWeight * Mat3::Identity(),
                landmarks.to.col(k) - landmarks.from.col(k));
    }
    Eigen::MatrixXd stiffness = Eigen::MatrixXd::Zero(basis.cols(), basis.cols());
    stiffness.diagonal().head<kAffineTerms>() << 1e-6, Vec3::Constant(kAffineStiffness);
    stiffness.bottomRightCorner(bumps, bumps) = scheduled(0.1, 2e-3, round) * bending;
    warp.coefficients_ = least_cost(basis, by_sample, costs, stiffness);

    Eigen::MatrixX3f displacements(basis.rows(), 3);
    for (int axis = 0; axis < 3; ++axis)
      displacements.col(axis).noalias() = basis * warp.coefficients_.col(axis);
    moved.points = source.points + displacements.topRows(source.size()).transpose().cast<double>();
    const Mat3 linear_transposed =
        Mat3::Identity() + warp.coefficients_.middleRows<3>(1).cast<double>();
    if (linear_transposed.determinant() > 1e-3) {
      moved.normals =
          linear_transposed.inverse().lazyProduct(source.normals).colwise().normalized();
    }
  }
  return warp;
}

Positions RbfWarp::apply(const Positions& positions) const {
  const Eigen::MatrixX3f displacements = basis(positions) * coefficients_;
  return positions + displacements.transpose().cast<double>();
}

Eigen::MatrixXf RbfWarp::basis(const Positions& positions) const {
  Eigen::MatrixXf values(positions.cols(), kAffineTerms + centres_.cols());
  values.col(0).setOnes();
  values.middleCols<3>(1) = positions.transpose().cast<float>();
  for (Eigen::Index k = 0; k < centres_.cols(); ++k) {
    const Eigen::ArrayXf squares =
        (positions.colwise() - centres_.col(k)).colwise().squaredNorm().cast<float>();
    // The floor keeps products of tails from becoming denormal, which is slow.
    values.col(kAffineTerms + k) =
        (squares * static_cast<float>(-0.5 / square(kBumpRadius))).max(-16.0F).exp();
  }
  return values;
}

}  // namespace sinew
