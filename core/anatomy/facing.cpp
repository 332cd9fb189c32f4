#include "core/anatomy/facing.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/anatomy/head_search.h"
#include "core/base/scalar.h"
#include "core/base/similarity.h"
#include "core/spatial/closest_point.h"

// Lengths are in radii of the skull.
namespace sinew {
namespace {

/// How far from the skull's centre a snout or an ear is still head, and how far under it.
constexpr double kHeadReach = 2.4;
constexpr double kChinDepth = 1.1;
constexpr int kHeadSamples = 240;
/// A sample that is this far from the reflected head has no match.
constexpr double kMirrorTolerance = 0.2;
/// What a quarter turn from the expected plane adds to a mismatch. It settles a round head.
constexpr double kTurnCost = 0.04;
/// What a radian of roll adds. A rolled plane can mirror a snout onto a neck.
constexpr double kRollCost = 0.2;
/// Smaller turns than this are the noise of the search.
constexpr double kLeastTurn = 3 * kDegree;

/// Evenly by area, but more of them where the head stands out from its skull.
Positions head_samples(const TriangleMesh& head, const Ball& skull) {
  constexpr int kPerTriangle = 3;
  Positions places(3, kPerTriangle * head.triangle_count());
  std::vector<double> sums;
  for (int k = 0; k < places.cols(); ++k) {
    const int t = k / kPerTriangle;
    places.col(k) = (head.centre(t) + head.corner(t, k % kPerTriangle)) / 2;
    const Vec3 offset = (places.col(k) - skull.centre) / skull.radius;
    const double weight = offset.norm() < kHeadReach && offset.y() > -kChinDepth
                              ? std::clamp(offset.norm() - 0.8, 0.05, 0.7)
                              : 0;
    sums.push_back((k > 0 ? sums.back() : 0) + weight * head.vector_area(t).norm());
  }
  Positions samples(3, kHeadSamples);
  for (int k = 0; k < kHeadSamples; ++k) {
    samples.col(k) = places.col(
        std::ranges::lower_bound(sums, sums.back() * (k + 0.5) / kHeadSamples) - sums.begin());
  }
  return samples;
}

Mirror head_mirror(const Surface& surface, const Body& body, const Ball& skull, bool keeps_facing) {
  std::vector<int> near;
  for (int t = 0; t < surface.mesh.triangle_count(); ++t) {
    if (body.has_piece[surface.pieces.of_triangle[t]] &&
        (surface.mesh.centre(t) - skull.centre).norm() < (kHeadReach + 1) * skull.radius)
      near.push_back(t);
  }
  if (near.empty()) return {skull.centre};
  const ClosestPointQuery head(submesh(surface.mesh, near));
  const Positions samples = head_samples(head.mesh(), skull);
  const Vec3 expected =
      body.mirror.mismatch < 0.06 && !keeps_facing ? body.mirror.normal() : Vec3::UnitX();
  const auto mismatch = [&](const Mirror& mirror) {
    const double turn = 1 - square(mirror.normal().dot(expected));
    if (keeps_facing && turn > 0.5) return 1.0;
    double sum = 0;
    const Positions reflected = mirror.reflect(samples);
    for (const auto& sample : reflected.colwise())
      sum += std::min(std::abs(head.closest(sample).distance) / (kMirrorTolerance * skull.radius),
                      1.0);
    return sum / kHeadSamples * (1 + turn / 2) + kTurnCost * std::sqrt(turn) +
           kRollCost * std::abs(mirror.roll);
  };
  return find_mirrors({samples.rowwise().mean(), skull.radius}, mismatch).front();
}

/// A head is level, unless it is on a column of a body that leans as a whole.
Vec3 head_up(const MedialTree& tree, const Ball& skull, const Vec3& side) {
  const Vec3 level = unit_across(side, Vec3::UnitY());
  const Vec3 axis = unit_across(side, skull.centre - tree.centroid());
  const Vec3 across = axis.cross(side);
  double length = 0;
  double depth = 0;
  for (const MedialTree::Node& node : tree.nodes()) {
    length += node.volume * square(axis.dot(node.centre - tree.centroid()));
    depth += node.volume * square(across.dot(node.centre - tree.centroid()));
  }
  const bool is_column = depth < square(0.3) * length && tree.spread() > 3 * skull.radius;
  const double cosine = axis.dot(level);
  return is_column && cosine > std::cos(60 * kDegree) && cosine < std::cos(15 * kDegree) ? axis
                                                                                         : level;
}

/// How far the solid reaches from the skull's centre.
double reach_along(const Solid& solid, const Ball& skull, const Vec3& direction) {
  double reach = 1;
  while (reach < 2 * kHeadReach &&
         solid.depth_at(skull.centre + reach * skull.radius * direction) > 0)
    reach += 0.05;
  return reach;
}

/// From -1 to 1: how far the head is ahead of its body.
double lead_of(const MedialTree& tree, const Ball& skull, const Vec3& forward) {
  return std::clamp(forward.dot(skull.centre - tree.centroid()) / (0.8 * tree.spread()), -1.0, 1.0);
}

/// From -1 to 1: how far the lowest of a body is ahead of what is just over it, as toes are.
double toes_of(const MedialTree& tree, const Ball& skull, const Vec3& forward) {
  if (tree.box().sizes().y() < 6 * skull.radius) return 0;
  std::array<Eigen::Vector2d, 2> sums;  // For feet and shins: a moment, and its volume.
  sums.fill(Eigen::Vector2d::Zero());
  for (const MedialTree::Node& node : tree.nodes()) {
    const double height = (node.centre.y() - tree.box().min().y()) / tree.box().sizes().y();
    if (height < 0.16)
      sums[height < 0.04 ? 0 : 1] += node.volume * Eigen::Vector2d(forward.dot(node.centre), 1);
  }
  if (sums[0][1] * sums[1][1] == 0) return 0;
  const double ahead = sums[0][0] / sums[0][1] - sums[1][0] / sums[1][1];
  return std::clamp(ahead / (0.025 * tree.box().sizes().y()), -1.0, 1.0);
}

/// Like a logarithm of the odds that the head faces forward, rather than the opposite way.
double forward_score(const Surface& surface, const Body& body, const Ball& skull,
                     const Axes& axes) {
  const MedialTree& tree = body.tree;
  const auto local = [&](const Vec3& position) -> Vec3 {
    return axes.rotation().transpose() * (position - skull.centre) / skull.radius;
  };
  const double lead = lead_of(tree, skull, axes.forward);

  double relief = 8;
  double frontal = 0;
  for (const Surface::Detail& detail : surface.details) {
    const Vec3 place = local(detail.position);
    // Ears and the crease of the neck lie behind the face.
    if (!body.has_piece[detail.piece] || place.y() < -kChinDepth || std::abs(place.x()) > 0.8)
      continue;
    relief += relief_of(surface, detail, skull);
    frontal += relief_of(surface, detail, skull) * place.normalized().z();
  }

  double eyes = 0;
  for (const PiecePair& pair : paired_pieces(surface, body, skull))
    eyes += local((pair.first + pair.second) / 2).z();

  // A nose, a jaw or a beak stands out under the level of the eyes. So does an animal's neck.
  double snout = 0;
  for (const double pitch : {0, 15, 30, 45}) {
    const Vec3 down = -std::sin(pitch * kDegree) * axes.up;
    const Vec3 ahead = std::cos(pitch * kDegree) * axes.forward;
    snout += std::log(reach_along(body.solid, skull, down + ahead) /
                      reach_along(body.solid, skull, down - ahead));
  }
  return 1.5 * axes.forward.z() + 4 * lead * std::abs(lead) + 4 * frontal / relief +
         2 * std::clamp(eyes, -1.0, 1.0) +
         2 *
             (std::clamp(snout, -1.0, 1.0) +
              (axes.up.y() > 0.95 ? toes_of(tree, skull, axes.forward) : 0)) *
             (1 - std::abs(lead));
}

}  // namespace

bool lies_down(const Body& body, const Ball& skull) {
  const MedialTree& tree = body.tree;
  const Vec3 out = skull.centre - tree.centroid();
  return out.norm() > 1.5 * skull.radius && std::abs(out.y()) < 0.25 * out.norm() &&
         tree.centroid().y() - tree.box().min().y() < 1.6 * std::max(skull.radius, tree[0].radius);
}

Facing find_facing(const Surface& surface, const Body& body, const Ball& skull, bool keeps_facing) {
  Mirror mirror = head_mirror(surface, body, skull, keeps_facing);
  const double square_yaw = std::round(mirror.yaw / (90 * kDegree)) * 90 * kDegree;
  if (std::abs(mirror.yaw - square_yaw) < kLeastTurn) mirror.yaw = square_yaw;
  if (std::abs(mirror.roll) < kLeastTurn) mirror.roll = 0;
  const Vec3 up = head_up(body.tree, skull, mirror.normal());
  const Axes axes{up, mirror.normal().cross(up)};
  const double score = keeps_facing ? axes.forward.z() : forward_score(surface, body, skull, axes);
  return {skull.centre - mirror.side(skull.centre) * mirror.normal(),
          {up, score < 0 ? Vec3(-axes.forward) : axes.forward},
          keeps_facing ? 0 : 1 / (1 + std::exp(std::abs(score) - 1))};
}

}  // namespace sinew
