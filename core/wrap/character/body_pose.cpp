#include "core/wrap/character/body_pose.h"

#include "core/base/parallel.h"
#include "core/wrap/character/graph_icp.h"

namespace sinew {
namespace {

constexpr std::size_t kFewestLimbPairs = 3;
/// If either anatomy doubts its facing by more than this, the target is tried both ways round.
constexpr double kLeastFacingDoubt = 0.3;
/// The other way round is taken if it leaves less than this share of the mismatch.
constexpr double kTurnRoundShare = 0.9;

/// So that the size of a head is about its RMS radius.
constexpr double kSizePerSpacing = 6;

constexpr int kMittenBlurs = 10;  // They blend the mitten's map into the palm's.

struct PoseTrial {
  BodyPose pose;
  double mismatch = 0;
};

/// Digits that have no partners would else drift into each other.
void fuse_loose_digits(const CurveSkeleton& skeleton, DeformationGraph& graph) {
  const auto nodes_where = [&](const auto& test) {
    return indices_where(graph.size(), [&](int node) { return test(graph.nodes[node].vertex); });
  };
  for (int limb = 1; limb < std::ssize(skeleton.segments); ++limb) {
    const std::vector<int> mitten = nodes_where([&](int vertex) {
      return skeleton.is_in_mitten[vertex] && skeleton.segment_of[vertex] == limb;
    });
    graph.fuse(mitten, mitten);
    if (!skeleton.segments[limb].hand_turn) continue;
    const auto of_limb = [&](bool is_spare) {
      return nodes_where([&](int vertex) {
        const int own = skeleton.segment_of[vertex];
        return skeleton.is_spare[vertex] == is_spare &&
               (own == limb || skeleton.segments[own].parent == limb);
      });
    };
    graph.fuse(of_limb(true), of_limb(false));
  }
}

/// Moves all the digits in one mitten by one affine map, under which they cannot cross.
void straighten_mitten(const BodyProxy& proxy, const std::vector<int>& mitten,
                       std::vector<Eigen::Affine3d>& maps) {
  if (mitten.empty()) return;
  const Vec3 origin = proxy.at(mitten.front());
  Eigen::Matrix4d moments = Eigen::Matrix4d::Zero();
  Eigen::Matrix<double, 3, 4> response = Eigen::Matrix<double, 3, 4>::Zero();
  Eigen::VectorXd shares = Eigen::VectorXd::Zero(proxy.count());
  for (const int vertex : mitten) {
    const Eigen::Vector4d place = (proxy.at(vertex) - origin).homogeneous();
    moments += proxy.areas[vertex] * place * place.transpose();
    response += proxy.areas[vertex] * (maps[vertex] * proxy.at(vertex)) * place.transpose();
    shares[vertex] = 1;
  }
  Eigen::Affine3d whole = Eigen::Affine3d::Identity();
  whole.affine() = response * moments.inverse();
  whole.translate(-origin);
  if (!whole.matrix().allFinite() || !(whole.linear().determinant() > 0)) return;
  for (int pass = 0; pass < kMittenBlurs; ++pass) {
    const Eigen::VectorXd before = shares;
    for (int vertex = 0; vertex < proxy.count(); ++vertex) {
      double sum = 0;
      for (const int near : proxy.neighbours[vertex]) sum += before[near];
      shares[vertex] =
          std::max(before[vertex], sum / static_cast<double>(proxy.neighbours[vertex].size()));
    }
  }
  for (int vertex = 0; vertex < proxy.count(); ++vertex)
    maps[vertex].affine() += shares[vertex] * (whole.affine() - maps[vertex].affine());
}

std::optional<PoseTrial> try_pose(const LimbTree& source, const LimbTree& target, const Mat3& guess,
                                  const PointPairs& landmarks, const PointPairs& hints,
                                  const std::stop_token& stop) {
  // The heads give the first guess at the trunks' turn, and the limbs that pair by it a better one.
  Mat3 trunk = trunk_turn(source, target, pair_limbs(source, target, guess, landmarks), guess);
  const std::vector<LimbPair> pairs = pair_limbs(source, target, trunk, landmarks);
  if (pairs.size() < kFewestLimbPairs) return std::nullopt;
  trunk = trunk_turn(source, target, pairs, trunk);
  const std::array<CurveSkeleton, 2> skeletons = curve_skeletons(source, target, pairs);
  const SkeletalBody from{source, skeletons[0]};
  const SkeletalBody to{target, skeletons[1]};
  DeformationGraph graph(source.proxy, node_spacings(from));
  fuse_loose_digits(from.skeleton, graph);
  pose_by_skeleton(from, to, trunk, graph);
  PoseTrial trial{{std::vector<Eigen::Affine3d>(source.proxy.count()), node_spacings(from),
                   from.skeleton.is_spare},
                  graph_icp(from, to, landmarks, hints, graph, stop)};
  parallel_for(source.proxy.count(), 1024, [&](int vertex) {
    trial.pose.maps[vertex] = graph.map_at(vertex);
    trial.pose.sizes[vertex] *= kSizePerSpacing * graph.nodes[graph.node_at(vertex)].scale;
  });
  for (int limb = 1; limb < std::ssize(from.skeleton.segments); ++limb) {
    const std::vector<int> mitten = indices_where(source.proxy.count(), [&](int vertex) {
      return from.skeleton.is_in_mitten[vertex] && from.skeleton.segment_of[vertex] == limb;
    });
    straighten_mitten(source.proxy, mitten, trial.pose.maps);
    for (const int vertex : mitten) trial.pose.is_spare[vertex] = true;
  }
  return trial;
}

}  // namespace

std::optional<BodyPose> pose_body(const LimbTree& source, const LimbTree& target,
                                  const PointPairs& landmarks, const std::stop_token& stop) {
  const CharacterSurface& from = source.character;
  const CharacterSurface& to = target.character;
  const Mat3 guess = between_skulls(from.skull, to.skull).rotation;
  std::optional<PoseTrial> best =
      try_pose(source, target, guess, landmarks, shared_facial_landmarks(from, to), stop);
  if (std::max(from.anatomy.facing_doubt, to.anatomy.facing_doubt) > kLeastFacingDoubt) {
    const Mat3 turned = Eigen::AngleAxisd(180 * kDegree, to.skull.axes.up) * guess;
    std::optional<PoseTrial> other = try_pose(source, target, turned, landmarks, {}, stop);
    if (other && (!best || other->mismatch < kTurnRoundShare * best->mismatch))
      best = std::move(other);
  }
  return best ? std::optional(std::move(best->pose)) : std::nullopt;
}

}  // namespace sinew
