#include "core/wrap/character/skeleton_pose.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/wrap/similarity_icp.h"

namespace sinew {
namespace {

// In skull radii.
constexpr double kHeadReach = 1.7;
constexpr double kHeadSpacing = 0.22;
constexpr int kHeadRounds = 14;
constexpr double kHeadNod = 35 * kDegree;  // An anatomy's pitch may be this far off.

constexpr int kTurnSteps = 16;  // Along each segment.
constexpr double kRingPull = 1;
constexpr double kIdlePull = 1e-6;
constexpr int kPosingSteps = 30;
/// Of the girths of two paired rings. Beyond it, one ring is a scrap or takes in something else.
constexpr double kMostGirthRatio = 2.5;

std::optional<TriangleMesh> open_head(const LimbTree& tree, double reach) {
  const BodyProxy& proxy = tree.proxy;
  const Skull& skull = tree.character.skull;
  const std::vector<int> triangles = indices_where(proxy.mesh.triangle_count(), [&](int t) {
    return proxy.is_open[proxy.mesh.triangles(0, t)] && !proxy.mesh.vector_area(t).isZero(0) &&
           (proxy.mesh.centre(t) - skull.centre).norm() < reach * skull.radius;
  });
  return triangles.empty() ? std::nullopt : std::optional(submesh(proxy.mesh, triangles));
}

/// Refines the map between the skulls by ICP, from several turns of the head.
Similarity head_map(const LimbTree& source, const LimbTree& target, const Mat3& trunk) {
  const Skull& from = source.character.skull;
  const Skull& to = target.character.skull;
  const std::optional<TriangleMesh> head = open_head(source, kHeadReach);
  const std::optional<TriangleMesh> goal = open_head(target, 1.5 * kHeadReach);
  if (!head || !goal) return between_skulls(from, to);
  const Similarity frame{from.axes.rotation(), from.radius, from.centre};
  const SurfaceSamples samples = sample_surface(
      ClosestPointQuery(*head), frame, {Vec3::Constant(-2), Vec3::Constant(2)}, kHeadSpacing);
  const ClosestPointQuery surface(*goal);
  const Mat3 level = trunk * frame.rotation;
  // A head is not turned backwards on its trunk.
  const Mat3 found = to.axes.forward.dot(level.col(2)) > -0.3 ? to.axes.rotation() : level;
  const auto nodded = [&](double angle) -> Mat3 {
    return found * Eigen::AngleAxisd(angle, Vec3::UnitX());
  };
  std::optional<Alignment> best;
  for (const Mat3& turn : {found, level, nodded(kHeadNod), nodded(-kHeadNod)}) {
    Alignment tried =
        similarity_icp(samples, surface, {turn, to.radius, to.centre}, turn, kHeadRounds);
    if (!best || tried.mismatch < 0.9 * best->mismatch) best = std::move(tried);
  }
  return best.value_or(Alignment{}).frame * frame.inverse();
}

/// For each segment, the turn at even steps along it. It is carried from the trunk without twist,
/// and then twisted evenly so as to meet the hand.
std::vector<std::vector<Mat3>> transported_turns(const CurveSkeleton& from, const CurveSkeleton& to,
                                                 const Mat3& trunk) {
  std::vector<std::vector<Mat3>> turns(from.segments.size(), std::vector(kTurnSteps + 1, trunk));
  for (std::size_t k = 1; k < turns.size(); ++k) {
    const Segment& own = from.segments[k];
    const auto tangent = [&](const Segment& segment, int step) {
      return segment.tangent_at(static_cast<double>(step) / kTurnSteps);
    };
    Mat3 turn = turns[own.parent].back();
    for (int step = 0; step <= kTurnSteps; ++step) {
      turn = rotation_between(turn * tangent(own, step), tangent(to.segments[k], step)) * turn;
      turns[k][step] = turn;
    }
    if (!own.hand_turn) continue;
    const Eigen::Quaterniond rest(Mat3(turn.transpose() * *own.hand_turn));
    const double twist = std::remainder(
        2 * std::atan2(rest.vec().dot(tangent(own, kTurnSteps)), rest.w()), 360 * kDegree);
    for (int step = 0; step < kTurnSteps; ++step)
      turns[k][step] *= Eigen::AngleAxisd(twist * step / kTurnSteps, tangent(own, step)).matrix();
    turns[k].back() = *own.hand_turn;
  }
  return turns;
}

}  // namespace

Mat3 trunk_turn(const LimbTree& source, const LimbTree& target, const std::vector<LimbPair>& pairs,
                const Mat3& guess) {
  PointPairs points{source.character.skull.centre, target.character.skull.centre};
  for (const LimbPair& pair : pairs)
    points.append({source.ring(*pair.from, 0).centre, target.ring(*pair.to, 0).centre});
  const Positions from = points.from.colwise() - Vec3(points.from.rowwise().mean());
  const Positions to = points.to.colwise() - Vec3(points.to.rowwise().mean());
  return nearest_rotation(to * from.transpose() + 0.03 * to.norm() * from.norm() * guess);
}

void pose_by_skeleton(const SkeletalBody& source, const SkeletalBody& target, const Mat3& trunk,
                      DeformationGraph& graph) {
  const Similarity head = head_map(source.tree, target.tree, trunk);
  const auto turns = transported_turns(source.skeleton, target.skeleton, trunk);
  const Skull& skull = source.tree.character.skull;
  const double overall = target.tree.height / source.tree.height;
  // Each node's goal is at the end of a spoke from a hub, and the spoke turns with the node.
  Positions hubs(3, graph.size());
  Positions spokes = Positions::Zero(3, graph.size());
  Eigen::VectorXd pulls = Eigen::VectorXd::Constant(graph.size(), kIdlePull);
  for (int k = 0; k < graph.size(); ++k) {
    DeformationGraph::Node& node = graph.nodes[k];
    const int segment = source.skeleton.segment_of[node.vertex];
    const double along = source.skeleton.along[node.vertex];
    if (segment == 0) {
      const double on_head =
          fade_out((node.rest - skull.centre).norm() / skull.radius - (kHeadReach - 0.3));
      node.turn = Eigen::Quaterniond(trunk).slerp(on_head, Eigen::Quaterniond(head.rotation));
      node.scale = std::lerp(overall, head.scale, on_head);
      hubs.col(k) = head(node.rest);
      pulls[k] += kRingPull * square(square(on_head));
    } else {
      const Segment& from = source.skeleton.segments[segment];
      const Segment& to = target.skeleton.segments[segment];
      const Ring ring = from.ring_at(along);
      const double stretch = to.length / from.length;
      const double ratio = to.ring_at(along).radius / ring.radius;
      const double girth = std::clamp(ratio, stretch / kMostGirthRatio, stretch * kMostGirthRatio);
      node.turn = turns[segment][std::lround(along * kTurnSteps)];
      node.scale = std::sqrt(stretch * girth);
      hubs.col(k) = to.ring_at(along).centre;
      spokes.col(k) = girth * (node.rest - ring.centre);
      // Rings are lopsided near a fork.
      const double from_fork = from.length * (from.is_leaf ? along : std::min(along, 1 - along));
      if (girth == ratio && !source.skeleton.is_spare[node.vertex])
        pulls[k] +=
            kRingPull * (1 - fade_out(from_fork / std::min(1.5 * ring.radius, from.length / 2)));
    }
    node.usual_scale = node.scale;
    node.place = hubs.col(k);
  }
  graph.set_pulls(pulls);
  Positions goals(3, graph.size());
  for (int step = 0; step < kPosingSteps; ++step) {
    for (int k = 0; k < graph.size(); ++k)
      goals.col(k) = hubs.col(k) + graph.nodes[k].turn * Vec3(spokes.col(k));
    graph.place(goals);
    graph.fit_turns();
  }
}

}  // namespace sinew
