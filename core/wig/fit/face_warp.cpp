#include "core/wig/fit/face_warp.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include <array>

#include "core/anatomy/face/face.h"
#include "core/base/run_together.h"
#include "core/geometry/errors.h"
#include "core/spatial/nearest_points.h"
#include "core/wig/fit/head_samples.h"
#include "core/wrap/landmark_pairs.h"

// Lengths are in about a head's width.
namespace sinew {
namespace {

/// A feature this near one of the user's landmarks gives way to it.
constexpr double kStatedReach = 0.06;
/// Two centres this near would make the spline singular.
constexpr double kCoincidentCentres = 2e-3;
// The frame of a head that has a face, in heights of that face: its unit, and its centre's depth.
constexpr double kWidthPerFace = 1.15;
constexpr double kHeadBehindFace = 0.65;
/// The skin that is matched: this near the centre, and down to these heights. A neck is held
/// in any way, and must not drag the scalp.
constexpr double kMatchedReach = 1.7;
constexpr double kLowestCranium = -0.28;
constexpr double kLowestJaw = -0.97;
/// The same on both heads, so that a head fits itself exactly.
constexpr double kFaceSampleSpacing = 0.065;
constexpr int kFreeCentres = 80;
constexpr int kFaceWarpRounds = 8;
constexpr double kSofteningRounds = 6;
/// A scalp is far from the face, and would magnify a feature's least error. So after this many
/// rounds only the nose and the lips, which are the surest, hold a cranium. Its skin does the rest.
constexpr int kPinnedRounds = 2;
// Before ICP, and after the softening rounds.
constexpr std::array kBendingStiffness = {1e-2, 1e-4};
constexpr std::array kPairReach = {0.3, 0.1};
/// A whole face fixes the head's proportions. A few pins do not, and must not squash it.
constexpr double kFaceAffineStiffness = 1e-5;
constexpr double kLooseAffineStiffness = 1e-2;
constexpr double kPairedNormalLength = 0.3;  // The distance that a unit change of normal counts as.
constexpr double kFaceFriction = 0.005;      // How much a pair resists sliding, against lifting.

/// Farthest-point sampling, away from the pins too, which come last.
Positions spread_centres(const Positions& samples, const Positions& pins) {
  Eigen::RowVectorXd gaps = Eigen::RowVectorXd::Constant(samples.cols(), HUGE_VAL);
  const auto take = [&](const Vec3& centre) {
    gaps = gaps.cwiseMin((samples.colwise() - centre).colwise().squaredNorm());
  };
  for (const auto& pin : pins.colwise()) take(pin);
  Positions centres(3, kFreeCentres + pins.cols());
  int count = 0;
  for (int next = 0; count < kFreeCentres && gaps.maxCoeff(&next) > square(kCoincidentCentres);) {
    centres.col(count++) = samples.col(next);
    take(samples.col(next));
  }
  centres.middleCols(count, pins.cols()) = pins;
  return centres.leftCols(count + pins.cols());
}

/// What pairs ask of each sample's displacement u: the least uᵀ metric u - 2 uᵀ pull.
struct PairCosts {
  Eigen::Matrix<double, Eigen::Dynamic, 9> metrics;
  Eigen::MatrixX3d pulls;
};

/// The displacements of the free centres. `basis` takes those to the samples', and `forces` and
/// `stiffness` are the spline's own.
Eigen::MatrixX3d solve_centres(const Eigen::MatrixXd& basis, const PairCosts& costs,
                               const Eigen::MatrixXd& stiffness, const Eigen::MatrixXd& forces) {
  const Eigen::Index count = basis.cols();
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(3 * count, 3 * count);
  parallel_for(9, 1, [&](int entry) {
    const int row = entry % 3;
    const int column = entry / 3;
    if (row < column) return;
    const Eigen::MatrixXd weighted = costs.metrics.col(entry).asDiagonal() * basis;
    auto block = matrix.block(row * count, column * count, count, count);
    block.noalias() = basis.transpose() * weighted;
    if (row == column) block += stiffness;
  });
  const Eigen::MatrixXd pulls = costs.pulls;
  const Eigen::MatrixXd rhs = basis.transpose() * pulls + forces;
  const Eigen::VectorXd solution = matrix.ldlt().solve(Eigen::VectorXd(rhs.reshaped()));
  return solution.reshaped(count, 3);
}

PointPairs with_features(const Head& source, const Head& target, const PointPairs& stated,
                         const std::vector<std::string>& names) {
  PointPairs pins;
  const auto add = [&](const std::optional<Vec3>& from, const std::optional<Vec3>& to,
                       double clearance) {
    const auto is_near = [&](const Positions& others, double reach) {
      return ((others.colwise() - *from).colwise().norm().array() < reach * source.width()).any();
    };
    if (from && to && !is_near(stated.from, clearance) && !is_near(pins.from, kCoincidentCentres))
      pins.append({*from, *to});
  };
  for (int k = 0; k < stated.from.cols(); ++k) add(stated.from.col(k), stated.to.col(k), 0);
  for (const std::string& name : names)
    add(source.anatomy().landmark(name), target.anatomy().landmark(name), kStatedReach);
  return pins;
}

}  // namespace

PointPairs face_pins(const Head& source, const Head& target, const PointPairs& stated) {
  return with_features(source, target, stated, feature_names());
}

FaceWarp::FaceWarp(const Head& source, const Head& target, const PointPairs& stated, Part part,
                   const std::stop_token& stop)
    : source_frame_(source.frame()) {
  const std::optional<Face> face = face_of(source.anatomy());
  if (face)
    source_frame_ =
        face->frame * Similarity{Mat3::Identity(), kWidthPerFace, Vec3(0, 0, -kHeadBehindFace)};
  const bool have_faces = face && face_of(target.anatomy());
  const PointPairs firm =
      part == Part::kCranium
          ? with_features(source, target, stated, {"nose", "nose_base", "upper_lip", "lower_lip"})
          : face_pins(source, target, stated);
  PointPairs pins = face_pins(source, target, firm);
  // The firm ones come last.
  pins.from.rowwise().reverseInPlace();
  pins.to.rowwise().reverseInPlace();
  const Positions from = source_frame_.inverse().apply(pins.from);
  // The eyes alone say little of a head's size.
  const bool pins_place_it = (have_faces || stated.from.cols() > 0) && from.cols() >= 3;
  target_frame_ = pins_place_it && are_spread(from) && are_spread(pins.to)
                      ? fit_similarity(from, pins.to)
                      : target.frame() * source.frame().inverse() * source_frame_;

  const Eigen::AlignedBox3d region(Vec3::Constant(-kMatchedReach), Vec3::Constant(kMatchedReach));
  SurfaceSamples samples;
  SurfaceSamples goal;
  run_together(
      [&] { goal = exposed_samples(target, target_frame_, region, kFaceSampleSpacing); },
      [&] { samples = exposed_samples(source, source_frame_, region, kFaceSampleSpacing); });
  samples = samples.where([&](int i) {
    return samples.points(1, i) > (part == Part::kCranium ? kLowestCranium : kLowestJaw) &&
           samples.points.col(i).norm() < kMatchedReach;
  });
  if (samples.size() == 0 || goal.size() == 0) {
    throw InputError((goal.size() == 0 ? target : source).name() +
                     ": it has next to no skin around its face. Check its landmarks.");
  }

  // The unknowns are the displacements of the centres, so a pin is simply one that is known.
  centres_ = spread_centres(samples.points, from);
  const Eigen::Index count = centres_.cols();
  Eigen::MatrixXd system = Eigen::MatrixXd::Zero(count + 4, count + 4);
  system.topRows(count) = terms(centres_);
  system.bottomLeftCorner(4, count) = system.topRightCorner(count, 4).transpose().eval();
  const Eigen::MatrixXd to_coefficients = system.inverse().leftCols(count);
  const Eigen::MatrixXd to_linear = to_coefficients.bottomRows(3);
  const Eigen::MatrixXd to_samples = terms(samples.points) * to_coefficients;
  const Eigen::MatrixXd affine_stiffness =
      (have_faces ? kFaceAffineStiffness : kLooseAffineStiffness) * to_linear.transpose() *
          to_linear +
      1e-9 * Eigen::MatrixXd::Identity(count, count);
  Eigen::MatrixXd moves = Eigen::MatrixXd::Zero(count, 3);
  moves.bottomRows(from.cols()) = (target_frame_.inverse().apply(pins.to) - from).transpose();

  NearestPoints<6>::PointSet features(6, goal.size());
  features << goal.points.cast<float>(), (kPairedNormalLength * goal.normals).cast<float>();
  const NearestPoints<6> in_goal(features);
  const Eigen::VectorXd shares = samples.weights / samples.weights.sum();
  PairCosts costs;
  costs.metrics.setZero(samples.size(), 9);
  costs.pulls.setZero(samples.size(), 3);
  for (int round = 0; round <= kFaceWarpRounds; ++round) {
    throw_if_stopped(stop);
    const auto scheduled_in = [&](const std::array<double, 2>& ends) {
      return ends[0] * std::pow(ends[1] / ends[0], std::min(1.0, round / kSofteningRounds));
    };
    const Eigen::Index free = count - (round > kPinnedRounds ? firm.from : from).cols();
    Eigen::MatrixXd pin_moves = moves;
    pin_moves.topRows(free).setZero();
    const Positions by_pins = samples.points + (to_samples * pin_moves).transpose();
    const Positions moved = samples.points + (to_samples * moves).transpose();
    const Mat3 turn_normal = Mat3(Mat3::Identity() + to_linear * moves).inverse();
    // The pins alone place the source at first, since pairs made before that would be wrong.
    parallel_for(round > 0 ? samples.size() : 0, 256, [&](int i) {
      const Vec3 own = turn_normal.allFinite() ? (turn_normal * samples.normals.col(i)).normalized()
                                               : Vec3(samples.normals.col(i));
      NearestPoints<6>::Point feature;
      feature << moved.col(i).cast<float>(), (kPairedNormalLength * own).cast<float>();
      const auto [match, distance] = in_goal.nearest(feature);
      const Vec3 normal = (goal.normals.col(match) + own).normalized();
      const Mat3 metric = shares[i] / square(1 + square(distance / scheduled_in(kPairReach)) / 2) *
                          (normal * normal.transpose() + kFaceFriction * Mat3::Identity());
      costs.metrics.row(i) = metric.reshaped().transpose();
      costs.pulls.row(i) = (metric * (goal.points.col(match) - by_pins.col(i))).transpose();
    });
    const Eigen::MatrixXd stiffness =
        scheduled_in(kBendingStiffness) * to_coefficients.topRows(count) + affine_stiffness;
    moves.topRows(free) =
        solve_centres(to_samples.leftCols(free), costs, stiffness.topLeftCorner(free, free),
                      -(stiffness * pin_moves).topRows(free));
  }
  coefficients_ = to_coefficients * moves;
}

Eigen::MatrixXd FaceWarp::terms(const Positions& positions) const {
  const Eigen::Index count = centres_.cols();
  Eigen::MatrixXd values(positions.cols(), count + 4);
  for (Eigen::Index k = 0; k < count; ++k)
    values.col(k) = -(positions.colwise() - centres_.col(k)).colwise().norm().transpose();
  values.col(count).setOnes();
  values.rightCols<3>() = positions.transpose();
  return values;
}

Positions FaceWarp::apply(const Positions& positions) const {
  Positions moved = source_frame_.inverse().apply(positions);
  parallel_blocks(static_cast<int>(moved.cols()), 512, [&](int begin, int end) {
    auto block = moved.middleCols(begin, end - begin);
    const Eigen::MatrixX3d moves = terms(block).lazyProduct(coefficients_);
    block += moves.transpose();
  });
  return target_frame_.apply(moved);
}

}  // namespace sinew
