#include <algorithm>

#include "core/base/parallel.h"
#include "core/wig/skin/skin_hair.h"

// How a SkinHair is evaluated. Lengths are in widths of the source's cranium.
namespace sinew {
namespace {

// The lengths along a facial hair between which it gives up the turn of the skin for that of the
// head, and then that for hanging.
constexpr double kSkinTurnEnds = 0.1;
constexpr double kHeadTurnStarts = 0.35;
constexpr double kHangingStarts = 0.9;
/// Lifted hair aims for this share of its old height over the skin, up to a limit.
constexpr double kKeptHeightShare = 0.5;
constexpr double kSkinClearance = 0.02;
constexpr double kDressedDepth = 0.005;
constexpr int kLiftRounds = 4;
/// The share of its neighbours' lift that a vertex of a card takes, so that the card does not
/// crease.
constexpr double kSharedLift = 0.6;

}  // namespace

struct SkinHair::Motion {
  const Collider& collider;
  double width;
  bool is_pose;
  Similarity head;
  Mat3 hanging;
  std::vector<Footing> footings;

  /// The turn of hair that is `reach` from a root whose skin has turned by `own`.
  [[nodiscard]] Mat3 turn(const Mat3& own, double head_share, double reach) const {
    const double along = reach / width;
    const double of_skin = fade_out((along - kSkinTurnEnds) / (kHeadTurnStarts - kSkinTurnEnds));
    const double of_head = fade_out((along - kHeadTurnStarts) / (kHangingStarts - kHeadTurnStarts));
    const Mat3 far = of_head * head.rotation + (1 - of_head) * hanging;
    return own + head_share * (1 - of_skin) * (far - own);
  }

  /// The move that takes a point clear of the skin, if it was `height` over that of the source.
  [[nodiscard]] Vec3 lift(const Vec3& position, double height, double scale,
                          bool is_dressed) const {
    const double least =
        scale * std::min({height, kKeptHeightShare * height, kSkinClearance * width});
    const SurfacePoint nearest =
        is_dressed ? collider.skin().closest(position) : collider.closest(position);
    return std::max(least - nearest.distance, 0.0) * nearest.outward;
  }
};

SkinHair::Motion SkinHair::motion_of(const SkinMatch& match, const Head& target,
                                     const Collider& collider) const {
  const TriangleMesh moved{match.vertices, body_.triangles};
  const double body_scale = std::sqrt(vertex_areas(moved).sum() / vertex_areas(body_).sum());
  Motion motion{collider, width_, match.is_pose,
                fit_similarity(body_.vertices, match.vertices,
                               head_areas_.sum() > 0 ? head_areas_ : Eigen::VectorXd())};
  motion.hanging = rotation_between(motion.head.rotation * up_, target.axes().of_scene().up) *
                   motion.head.rotation;
  const Positions patch = match.vertices(Eigen::all, surroundings_.vertices);
  const MatrixField turns =
      rotations_ ? rotations_->evaluate(patch, motion.head.rotation) : MatrixField();
  const std::optional<ClosestPointQuery> body =
      match.is_exact ? std::nullopt : std::optional(target.body());
  motion.footings.resize(follicles_.size());
  parallel_for(static_cast<int>(follicles_.size()), 512, [&](int k) {
    const Follicle& follicle = follicles_[k];
    Footing& footing = motion.footings[k];
    footing.position = Mat3(patch(Eigen::all, follicle.vertices)) * follicle.weights;
    // Facial hair grows on the face, and not on a collar that is nearer.
    if (body) {
      footing.position =
          (follicle.head_share > 0 ? target.skin() : *body).closest(footing.position).position;
    }
    Mat3 blend = Mat3::Zero();
    for (int corner = 0; corner < 3; ++corner)
      blend += follicle.weights[corner] * matrix_at(turns, follicle.vertices[corner]);
    footing.turn = blend;
    footing.scale = std::lerp(body_scale, motion.head.scale, follicle.head_share);
    footing.is_dressed = !collider.is_skin_alone() && collider.closest(footing.position).distance <
                                                          -kDressedDepth * footing.scale * width_;
  });
  return motion;
}

void SkinHair::place_strands(const Motion& motion, Positions& positions) const {
  // Strands may share a point, so each is placed apart, and the last one written wins.
  Positions corners(3, hair_.count(Domain::kCorner));
  parallel_for(hair_.element_count(), 64, [&](int strand) {
    const Follicle& follicle = follicles_[strand];
    const Footing& footing = motion.footings[strand];
    const bool is_reversed = roots_.points[strand] != hair_.element(strand).front();
    const int count = hair_.offsets[strand + 1] - hair_.offsets[strand];
    Vec3 before = follicle.position;
    Vec3 placed = footing.position;
    double reach = 0;
    for (int k = 0; k < count; ++k) {
      const int corner = hair_.offsets[strand] + (is_reversed ? count - 1 - k : k);
      const int point = hair_.corners[corner];
      const Vec3 segment = hair_.position(point) - before;
      const double length = footing.scale * segment.norm();
      reach += segment.norm() / 2;
      Vec3 step =
          length * (motion.turn(footing.turn, follicle.head_share, reach) * segment).normalized();
      for (int round = 0; round < kLiftRounds && k > 0; ++round) {
        const Vec3 lift =
            motion.lift(placed + step, heights_[point], footing.scale, footing.is_dressed);
        if (lift.isZero(0)) break;
        // A segment that meets the skin squarely slides along it, and does not just spring back.
        const Vec3 outward = lift.normalized();
        const double rise = std::min((step + lift).dot(outward), length);
        step = rise * outward +
               std::sqrt(std::max(square(length) - square(rise), 0.0)) * unit_across(outward, step);
      }
      reach += segment.norm() / 2;
      before = hair_.position(point);
      corners.col(corner) = placed += step;
    }
  });
  for (int corner = 0; corner < corners.cols(); ++corner)
    positions.col(hair_.corners[corner]) = corners.col(corner);
}

void SkinHair::place_cards(const Motion& motion, Positions& positions) const {
  // Each vertex gets the harmonic blend of its card's roots: their turns, and their places before
  // and after. The spare rows carry the scale, the head's share and whether they are dressed.
  const int count = hair_.point_count();
  MatrixField turns = MatrixField::Zero(12, count);
  MatrixField places = MatrixField::Zero(12, count);
  const Vec3 origin = motion.footings.front().position;
  for (std::size_t k = 0; k < follicles_.size(); ++k) {
    const Footing& footing = motion.footings[k];
    matrix_at(turns, roots_.points[k]) = footing.turn;
    matrix_at(places, roots_.points[k]) << follicles_[k].position - hair_.origin,
        footing.position - origin,
        Vec3(footing.scale, follicles_[k].head_share, footing.is_dressed ? 1 : 0);
  }
  between_roots_.solve(turns);
  between_roots_.solve(places);
  parallel_for(count, 512, [&](int point) {
    if (neighbours_[point].empty()) return;
    const Mat3 own = matrix_at(places, point);
    const Vec3 offset = hair_.points.col(point).cast<double>() - own.col(0);
    // The turn halfway out stands for the mean turn along the way.
    const Mat3 turn = motion.turn(matrix_at(turns, point), own(1, 2), offset.norm() / 2);
    positions.col(point) =
        origin + own.col(1) + own(0, 2) * offset.norm() * (turn * offset).normalized();
  });

  const Positions unlifted = positions;
  Positions lifts = Positions::Zero(3, count);
  const auto is_free = [&](int point) {
    return !neighbours_[point].empty() && !std::ranges::binary_search(roots_.points, point);
  };
  for (int round = 0; round < kLiftRounds; ++round) {
    parallel_for(count, 512, [&](int point) {
      const Vec3 traits = matrix_at(places, point).col(2);
      if (is_free(point))
        lifts.col(point) =
            motion.lift(positions.col(point), heights_[point], traits[0], traits[2] > 0.5);
    });
    parallel_for(count, 512, [&](int point) {
      if (!is_free(point)) return;
      Vec3 shared = Vec3::Zero();
      for (const int other : neighbours_[point]) shared += lifts.col(other);
      shared *= round + 1 < kLiftRounds
                    ? kSharedLift / static_cast<double>(neighbours_[point].size())
                    : 0;
      positions.col(point) +=
          shared.norm() > lifts.col(point).norm() ? shared : Vec3(lifts.col(point));
      // A pose may swing a card aside, as a lid does the lashes under it, but not stretch it.
      if (!motion.is_pose) return;
      const Vec3 foot = origin + matrix_at(places, point).col(1);
      positions.col(point) =
          foot + (unlifted.col(point) - foot).norm() * (positions.col(point) - foot).normalized();
    });
  }
}

SkinHair::Ridden SkinHair::evaluate(const SkinMatch& match, const Head& target,
                                    const Collider& collider) const {
  const Motion motion = motion_of(match, target, collider);
  Positions positions = motion.head.apply(hair_.positions());
  if (hair_.kind == Kind::kMesh) {
    place_cards(motion, positions);
  } else {
    place_strands(motion, positions);
  }
  Positions under = match.vertices(Eigen::all, patch_.vertices);
  parallel_for(match.is_exact ? 0 : patch_.mesh.vertex_count(), 512,
               [&](int v) { under.col(v) = target.skin().closest(under.col(v)).position; });
  Ridden ridden{deformed(hair_, positions), deformed(patch(), under)};
  ridden.hair.axes = ridden.patch.axes = target.axes();
  return ridden;
}

}  // namespace sinew
