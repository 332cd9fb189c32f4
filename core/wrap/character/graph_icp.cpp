#include "core/wrap/character/graph_icp.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

constexpr double kSpacingPerGirth = 0.7;
// As shares of the tree's height.
constexpr double kLeastSpacing = 0.002;
constexpr double kMostSpacing = 0.02;
constexpr double kFaceSpacing = 0.2;  // In skull radii.

/// The pull of a match at each level, where an edge has a weight of 1.
constexpr std::array kMatchPulls = {0.1, 0.3, 1.0, 3.0};
constexpr int kMatchRounds = 7;
constexpr int kStepsPerRound = 6;
constexpr double kLandmarkPull = 100;
constexpr double kHintPull = 5;
/// Toes take only the broad shape of a shoe.
constexpr double kMittenTrust = 0.1;
// In node spacings.
constexpr double kNormalSpan = 1.5;  // The distance that a unit change of normal counts as.
constexpr double kMatchReach = 4;

/// Whether a vertex is on `segment`, or near enough to be its match where the forks differ.
bool is_around(const CurveSkeleton& skeleton, int vertex, int segment) {
  const int own = skeleton.segment_of[vertex];
  if (own == segment) return true;
  const Segment& here = skeleton.segments[own];
  const Segment& there = skeleton.segments[segment];
  const auto margin = [](const Segment& child) {
    return std::min(0.3 * child.length, 3 * child.rings.front().radius);
  };
  const double from_start = skeleton.along[vertex] * here.length;
  if (here.parent == segment) return from_start < margin(here);
  if (there.parent == own) return here.length - from_start < margin(there);
  return here.parent == there.parent && from_start < std::min(margin(here), margin(there)) / 2;
}

/// Oriented points, each of which stands for a vertex of a proxy.
struct OrientedPoints {
  std::vector<int> vertices;
  Positions places;
  Positions normals;
};

/// Finds the nearest point, by position and normal, among those around a segment.
class SegmentIndex {
 public:
  SegmentIndex(const OrientedPoints& points, const SkeletalBody& body,
               const Eigen::VectorXd& spacings)
      : origin_(points.places.col(0)),
        spacings_(spacings),
        members_(spacings.size()),
        trees_(spacings.size()) {
    parallel_for(static_cast<int>(spacings.size()), 1, [&](int segment) {
      std::vector<int>& members = members_[segment];
      members = indices_where(points.places.cols(), [&](int k) {
        const int vertex = points.vertices[k];
        return body.tree.proxy.is_open[vertex] && !body.skeleton.is_spare[vertex] &&
               is_around(body.skeleton, vertex, segment);
      });
      if (members.empty()) return;
      NearestPoints<6>::PointSet features(6, members.size());
      for (int k = 0; k < features.cols(); ++k) {
        features.col(k) =
            feature(segment, points.places.col(members[k]), points.normals.col(members[k]));
      }
      trees_[segment].emplace(features);
    });
  }

  /// -1 if there is none.
  [[nodiscard]] int nearest(int segment, const Vec3& place, const Vec3& normal) const {
    const auto& tree = trees_[segment];
    return tree ? members_[segment][tree->nearest(feature(segment, place, normal)).index] : -1;
  }

 private:
  [[nodiscard]] NearestPoints<6>::Point feature(int segment, const Vec3& place,
                                                const Vec3& normal) const {
    NearestPoints<6>::Point point;
    point << ((place - origin_) / spacings_[segment]).cast<float>(),
        (kNormalSpan * normal).cast<float>();
    return point;
  }

  Vec3 origin_;
  Eigen::VectorXd spacings_;
  NeighbourLists members_;
  std::vector<std::optional<NearestPoints<6>>> trees_;
};

/// Draws a node onto a disc of the target's tangent plane.
struct NodeMatch {
  int node = 0;
  Vec3 centre = Vec3::Zero();
  Vec3 normal = Vec3::Zero();
  double radius = 0;
  double trust = 0;

  [[nodiscard]] Vec3 move_from(const Vec3& place) const {
    const Vec3 lift = normal.dot(centre - place) * normal;
    const Vec3 slide = centre - place - lift;
    return slide.norm() > radius ? Vec3(lift + (1 - radius / slide.norm()) * slide) : lift;
  }
};

class GraphMatcher {
 public:
  GraphMatcher(const SkeletalBody& source, const SkeletalBody& target)
      : source_(source),
        target_(target),
        spacings_(node_spacings(target)),
        segment_spacings_(mean_spacings()),
        probes_(spaced_vertices(target.tree.proxy, spacings_)),
        in_target_(
            {target.tree.order, target.tree.proxy.mesh.vertices(Eigen::all, target.tree.order),
             target.tree.proxy.normals(Eigen::all, target.tree.order)},
            target, segment_spacings_) {}

  /// One for each node that can be matched, and then one for each probe of the target.
  [[nodiscard]] std::vector<NodeMatch> matches(const DeformationGraph& graph) const {
    const BodyProxy& goal = target_.tree.proxy;
    OrientedPoints nodes{std::vector<int>(graph.size()), Positions(3, graph.size()),
                         Positions(3, graph.size())};
    for (int k = 0; k < graph.size(); ++k) {
      const DeformationGraph::Node& node = graph.nodes[k];
      nodes.vertices[k] = node.vertex;
      nodes.places.col(k) = node.place;
      nodes.normals.col(k) = node.turn * Vec3(source_.tree.proxy.normals.col(node.vertex));
    }
    const SegmentIndex in_source(nodes, source_, segment_spacings_);
    std::vector<NodeMatch> all(graph.size() + probes_.size());
    parallel_for(static_cast<int>(all.size()), 128, [&](int k) {
      const bool is_forward = k < graph.size();
      const SkeletalBody& body = is_forward ? source_ : target_;
      int vertex = is_forward ? nodes.vertices[k] : probes_[k - graph.size()];
      if (!body.tree.proxy.is_open[vertex] || body.skeleton.is_spare[vertex]) return;
      const int segment = body.skeleton.segment_of[vertex];
      const int found = is_forward
                            ? in_target_.nearest(segment, nodes.places.col(k), nodes.normals.col(k))
                            : in_source.nearest(segment, goal.at(vertex), goal.normals.col(vertex));
      if (found < 0) return;
      const int node = is_forward ? k : found;
      if (is_forward) vertex = target_.tree.order[found];
      const double spacing = spacings_[vertex];
      const double cosine = nodes.normals.col(node).dot(goal.normals.col(vertex));
      const double gap = (goal.at(vertex) - nodes.places.col(node)).norm();
      // The mean of the two normals is exact on a cylinder, however far apart the points are.
      all[k] = {node, goal.at(vertex),
                (nodes.normals.col(node) + goal.normals.col(vertex)).normalized(),
                is_forward ? std::max(spacing / 3, std::sqrt(goal.areas[vertex])) : spacing,
                fade_out((0.7 - cosine) / 0.7) / (1 + square(gap / (kMatchReach * spacing)))};
      if (source_.skeleton.is_in_mitten[nodes.vertices[node]]) all[k].trust *= kMittenTrust;
    });
    return all;
  }

  [[nodiscard]] double mismatch(const DeformationGraph& graph) const {
    const std::vector<NodeMatch> all = matches(graph);
    double agreement = 0;
    for (const NodeMatch& match : all) {
      if (match.trust == 0) continue;
      const double gap = match.move_from(graph.nodes[match.node].place).norm();
      agreement += match.trust / (1 + square(4 * gap / match.radius));
    }
    return 1 - agreement / static_cast<double>(all.size());
  }

 private:
  [[nodiscard]] Eigen::VectorXd mean_spacings() const {
    const auto count = std::ssize(target_.skeleton.segments);
    Eigen::VectorXd sums = Eigen::VectorXd::Zero(count);
    Eigen::VectorXd members = Eigen::VectorXd::Zero(count);
    for (int vertex = 0; vertex < spacings_.size(); ++vertex) {
      sums[target_.skeleton.segment_of[vertex]] += spacings_[vertex];
      members[target_.skeleton.segment_of[vertex]] += 1;
    }
    return sums.cwiseQuotient(members);
  }

  const SkeletalBody& source_;
  const SkeletalBody& target_;
  Eigen::VectorXd spacings_;
  Eigen::VectorXd segment_spacings_;
  std::vector<int> probes_;
  SegmentIndex in_target_;
};

struct NodePin {
  int node;
  Vec3 from;
  Vec3 to;
  double pull;
};

std::vector<NodePin> node_pins(const BodyProxy& proxy, const DeformationGraph& graph,
                               const PointPairs& landmarks, const PointPairs& hints) {
  const NearbySites sites(proxy.mesh.vertices);
  std::vector<NodePin> pins;
  pins.reserve(landmarks.from.cols() + hints.from.cols());
  for (const auto& [pairs, pull] : {std::pair(&landmarks, kLandmarkPull), {&hints, kHintPull}}) {
    for (int k = 0; k < pairs->from.cols(); ++k) {
      pins.push_back({graph.node_at(sites.nearest(pairs->from.col(k))), pairs->from.col(k),
                      pairs->to.col(k), pull});
    }
  }
  return pins;
}

}  // namespace

Eigen::VectorXd node_spacings(const SkeletalBody& body) {
  const Skull& skull = body.tree.character.skull;
  Eigen::VectorXd spacings = (kSpacingPerGirth * body.skeleton.girths)
                                 .cwiseMax(kLeastSpacing * body.tree.height)
                                 .cwiseMin(kMostSpacing * body.tree.height);
  for (int vertex = 0; vertex < spacings.size(); ++vertex) {
    const double from_skull = (body.tree.proxy.at(vertex) - skull.centre).norm() / skull.radius;
    spacings[vertex] =
        std::min(spacings[vertex], kFaceSpacing * skull.radius * std::max(1.0, from_skull - 0.8));
  }
  return spacings;
}

double graph_icp(const SkeletalBody& source, const SkeletalBody& target,
                 const PointPairs& landmarks, const PointPairs& hints, DeformationGraph& graph,
                 const std::stop_token& stop) {
  const GraphMatcher matcher(source, target);
  const std::vector<NodePin> pins = node_pins(source.tree.proxy, graph, landmarks, hints);
  for (const double pull : kMatchPulls) {
    // One factorisation serves the level: a match that is not trusted acts as damping.
    Eigen::VectorXd pulls = Eigen::VectorXd::Constant(graph.size(), pull);
    for (const NodePin& pin : pins) pulls[pin.node] += pin.pull;
    graph.set_pulls(pulls);
    for (int round = 0; round < kMatchRounds; ++round) {
      throw_if_stopped(stop);
      const std::vector<NodeMatch> matches = matcher.matches(graph);
      for (int step = 0; step < kStepsPerRound; ++step) {
        Positions goals = Positions::Zero(3, graph.size());
        Eigen::VectorXd trust = Eigen::VectorXd::Zero(graph.size());
        for (const NodeMatch& match : matches) {
          goals.col(match.node) += match.trust * match.move_from(graph.nodes[match.node].place);
          trust[match.node] += match.trust;
        }
        for (int k = 0; k < graph.size(); ++k) goals.col(k) *= pull / std::max(trust[k], 1.0);
        for (const NodePin& pin : pins)
          goals.col(pin.node) += pin.pull * (pin.to - graph.nodes[pin.node].move(pin.from));
        for (int k = 0; k < graph.size(); ++k)
          goals.col(k) = graph.nodes[k].place + goals.col(k) / pulls[k];
        graph.place(goals);
        graph.fit_turns();
      }
    }
  }
  return matcher.mismatch(graph);
}

}  // namespace sinew
