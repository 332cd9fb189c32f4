#include "core/anatomy/limbs.h"

#include <algorithm>
#include <numbers>

#include "core/base/scalar.h"
#include "core/base/similarity.h"

namespace sinew {
namespace {

constexpr int kMostTips = 24;
/// A limb stands out from the trunk by this share of the body's spread, at least.
constexpr double kShortestLimb = 0.3;
/// What is thinner than this share of the trunk is part of a limb, and bears none.
constexpr double kThinnestGirdle = 0.3;
/// As a share of the head's height. A low pair that ends higher than this is the hem of a cape.
constexpr double kHighestFoot = 0.04;
/// The shares of the way from neck to hips at which a person's chest and waist are.
constexpr double kChestShare = 0.3;
constexpr double kWaistShare = 0.65;
/// The share of the way from neck to ground at which the hips are taken to be, under a robe.
constexpr double kHipShare = 0.42;

using Chain = std::vector<int>;  // Nodes, from the trunk outwards.

class LimbFinder {
 public:
  LimbFinder(const Body& body, const Skull& skull) : body_(body), tree_(body.tree), skull_(skull) {
    for (int node = 0; node < tree_.size(); ++node) {
      const auto depth = [&](int k) { return tree_[k].radius - skull.radius * from_skull(k); };
      if (depth(node) > depth(head_)) head_ = node;
      if (from_skull(node) > 1.5 && (trunk_ < 0 || tree_[node].radius > tree_[trunk_].radius))
        trunk_ = node;
    }
  }

  std::map<std::string, Vec3> run(bool is_cut_off) {
    double volume = 0;
    for (int node = 0; node < tree_.size(); ++node)
      volume += from_skull(node) > 2 ? tree_[node].volume : 0;
    const bool has_trunk = volume > square(skull_.radius) * skull_.radius;
    if (!has_trunk) trunk_ = head_;
    const Vec3 side = skull_.axes.rotation().col(0);
    const double agreement = body_.mirror.normal().dot(side);
    left_ =
        std::abs(agreement) > 0.6 ? std::copysign(1.0, agreement) * body_.mirror.normal() : side;
    if (!is_cut_off) name_limbs(find_chains());
    if (!has_trunk && hips_ < 0) return {};  // What stands out of a bare head is its ears.
    if (has_trunk) add_trunk();
    if (hips_ >= 0 || landmarks_.contains("hips"))
      landmarks_["ground"] = {tree_.centroid().x(), tree_.box().min().y(), tree_.centroid().z()};
    return std::move(landmarks_);
  }

 private:
  [[nodiscard]] double from_skull(int node) const {
    return (tree_[node].centre - skull_.centre).norm() / skull_.radius;
  }
  [[nodiscard]] const Vec3& tip(const Chain& chain) const { return tree_[chain.back()].centre; }

  [[nodiscard]] double length_of(const Chain& chain) const {
    double length = 0;
    for (std::size_t k = 1; k < chain.size(); ++k)
      length += (tree_[chain[k]].centre - tree_[chain[k - 1]].centre).norm();
    return length;
  }

  /// The greatest, in the half that is nearer its tip.
  [[nodiscard]] double outer_radius(const Chain& chain) const {
    const double reach = length_of(chain) / 2;
    double radius = 0;
    for (const int node : chain) {
      if ((tree_[node].centre - tip(chain)).norm() < reach)
        radius = std::max(radius, tree_[node].radius);
    }
    return radius;
  }

  /// Whether it ends well clear of all that is much thicker. A chain may also just run along the
  /// rind of a trunk, or the wall of a hollow bust.
  [[nodiscard]] bool stands_out(const Chain& chain) const {
    const double radius = outer_radius(chain);
    double clearance = HUGE_VAL;
    for (const Ball& ball : tree_.nodes()) {
      if (ball.radius >
          std::min(1.6 * radius + 2 * body_.solid.voxel(), 0.8 * tree_[trunk_].radius))
        clearance = std::min(clearance, (ball.centre - tip(chain)).norm() - ball.radius);
    }
    const bool has_girth = radius > 2.5 * body_.solid.voxel() || clearance > 2.5 * skull_.radius;
    return has_girth && clearance > std::max(1.5 * radius, 0.3 * tree_[trunk_].radius);
  }

  /// Whether there is air between two limbs, as there is not between the corners of a bust.
  [[nodiscard]] bool are_apart(const Chain& a, const Chain& b) const {
    const Vec3 middle = (tip(a) + tip(b)) / 2;
    const double rise = body_.solid.voxel() + 0.03 * tree_.box().sizes().y();
    return !is_leg(a) ||
           body_.solid.depth_at(middle + rise * Vec3::UnitY()) < 2 * body_.solid.voxel();
  }

  /// Again and again, the path to the node that is farthest from all paths so far.
  [[nodiscard]] std::vector<Chain> find_chains() const {
    std::vector<Chain> paths(tree_.size());
    for (int node = 0; node < tree_.size(); ++node) paths[node] = tree_.path(trunk_, node);
    std::vector<bool> is_taken(tree_.size());
    for (const int node : paths[head_]) is_taken[node] = true;
    const auto new_part = [&](const Chain& path) {
      return Chain(std::ranges::find_if(path, [&](int k) { return !is_taken[k]; }) - 1, path.end());
    };
    std::vector<Chain> chains;
    for (int round = 0; round < kMostTips; ++round) {
      int farthest = 0;
      double most = 0;
      for (int node = 0; node < tree_.size(); ++node) {
        const Chain part = new_part(paths[node]);
        const double reach = (tip(part) - tree_[part[0]].centre).norm() - tree_[part[0]].radius;
        if (reach > most) farthest = node;
        most = std::max(most, reach);
      }
      if (most < kShortestLimb * tree_.spread()) break;
      const Chain part = new_part(paths[farthest]);
      for (const int node : part) is_taken[node] = true;
      const bool is_on_head =
          trunk_ != head_ ? from_skull(part[0]) < 1 : tip(part).y() > skull_.centre.y();
      if (!is_on_head && stands_out(part) &&
          tree_[part[0]].radius > kThinnestGirdle * tree_[trunk_].radius)
        chains.push_back(paths[farthest]);
    }
    return chains;
  }

  /// How unlike a left and a right limb two chains are, from 0 up.
  [[nodiscard]] double difference(const Chain& a, const Chain& b) const {
    const Vec3 across = tip(a) - tip(b);
    const double sideways = std::abs(left_.dot(across));
    if (left_.dot(tip(a) - tree_[trunk_].centre) * left_.dot(tip(b) - tree_[trunk_].centre) >= 0)
      return HUGE_VAL;
    const double longer = std::max(length_of(a), length_of(b));
    const double off_mirror = std::sqrt(std::max(across.squaredNorm() - square(sideways), 0.0));
    return (std::abs(length_of(a) - length_of(b)) + off_mirror / 2) / longer;
  }

  [[nodiscard]] bool is_leg(const Chain& chain) const {
    return tip(chain).y() <
           tree_.box().min().y() + 0.2 * (skull_.centre.y() - tree_.box().min().y());
  }

  /// A wing is a sheet, so much of it lies away from its own chain.
  [[nodiscard]] bool is_wing(const Chain& chain) const {
    const Vec3 middle = tree_[chain[chain.size() / 2]].centre;
    const Vec3 along = (tip(chain) - tree_[chain[0]].centre).normalized();
    double width = 0;
    double thickness = 0;
    for (const MedialTree::Node& node : tree_.nodes()) {
      const Vec3 offset = node.centre - middle;
      if (std::abs(offset.dot(along)) > 0.1 * length_of(chain) ||
          offset.norm() > 0.4 * length_of(chain))
        continue;
      width = std::max(width, offset.cross(along).norm());
      thickness = std::max(thickness, node.radius);
    }
    return width > 3.5 * thickness && std::abs(along.dot(left_)) > 0.8;
  }

  [[nodiscard]] Vec3 along(const Chain& chain, double distance) const {
    for (std::size_t k = 1; k < chain.size(); ++k) {
      const Vec3 step = tree_[chain[k]].centre - tree_[chain[k - 1]].centre;
      if (distance < step.norm()) return tree_[chain[k - 1]].centre + distance * step.normalized();
      distance -= step.norm();
    }
    return tip(chain);
  }

  /// A leg has air around it. The wall of a hollow bust goes on to both sides.
  [[nodiscard]] bool is_in_wall(const Chain& chain) const {
    const Solid& solid = body_.solid;
    const Vec3 middle = along(chain, (tree_[chain[0]].radius + length_of(chain)) / 2);
    const double reach = 2 * (solid.depth_at(middle) + solid.voxel());
    for (int degrees = 0; degrees < 180; degrees += 10) {
      const Vec3 side = reach * Vec3(std::cos(degrees * kDegree), 0, std::sin(degrees * kDegree));
      if (solid.depth_at(middle + side) > 0 && solid.depth_at(middle - side) > 0) return true;
    }
    return false;
  }

  /// From where the chain leaves the ball that it starts in.
  void add_limb(const std::string& name, const Chain& chain) {
    const double start = tree_[chain[0]].radius;
    const double length = length_of(chain);
    std::string free = name;
    for (int count = 2; !name.ends_with("wing") && landmarks_.contains(free + "_root"); ++count)
      free = name + '_' + std::to_string(count);
    landmarks_[free + "_root"] = along(chain, start);
    landmarks_[free + "_middle"] = along(chain, (start + length) / 2);
    landmarks_[free + "_tip"] = tip(chain);
  }

  void add_pair(Chain left, Chain right, bool is_foreleg) {
    if (left_.dot(tip(left) - tip(right)) < 0) std::swap(left, right);
    const auto shared = std::ranges::mismatch(left, right).in1 - left.begin() - 1;
    for (Chain* chain : {&left, &right}) {
      // Paths may part early, and then run side by side within the trunk.
      auto start = chain->begin() + shared;
      for (auto node = start; node + 1 != chain->end(); ++node) {
        if (std::abs(left_.dot(tree_[*node].centre - tree_[trunk_].centre)) <
            0.5 * tree_[*node].radius)
          start = node;
      }
      chain->erase(chain->begin(), start);
    }
    const bool are_legs = is_leg(left) || is_leg(right);
    if (are_legs && (is_in_wall(left) || is_in_wall(right))) return;
    const std::string kind = are_legs        ? (is_foreleg ? "foreleg" : "leg")
                             : is_wing(left) ? "wing"
                                             : "arm";
    if (kind == "wing" && landmarks_.contains("left_wing_tip") &&
        length_of(left) < (landmarks_["left_wing_tip"] - landmarks_["left_wing_root"]).norm())
      return;  // A wing has many tips, and the farthest is its own.
    if (kind == "leg") hips_ = left[0];
    add_limb("left_" + kind, left);
    add_limb("right_" + kind, right);
  }

  void name_limbs(std::vector<Chain> chains) {
    const Vec3 forward = left_.cross(Vec3::UnitY());
    std::vector<std::pair<Chain, Chain>> pairs;
    for (;;) {
      std::tuple<double, std::size_t, std::size_t> best = {0.5, 0, 0};
      for (std::size_t a = 0; a < chains.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b)
          if (are_apart(chains[a], chains[b]))
            best = std::min(best, {difference(chains[a], chains[b]), a, b});
      }
      const auto [unlike, later, earlier] = best;
      if (later == 0) break;
      pairs.emplace_back(chains[later], chains[earlier]);
      for (const std::size_t k : {later, earlier})
        chains.erase(chains.begin() + static_cast<std::ptrdiff_t>(k));
    }
    const auto sole = [&](const auto& pair) {
      return std::min(tip(pair.first).y(), tip(pair.second).y());
    };
    double lowest = HUGE_VAL;
    for (const auto& pair : pairs) lowest = std::min(lowest, sole(pair));
    std::erase_if(pairs, [&](const auto& pair) {
      return is_leg(pair.first) &&
             sole(pair) - lowest > kHighestFoot * (skull_.centre.y() - lowest);
    });
    std::ranges::stable_sort(pairs, {}, [&](const auto& pair) {
      return forward.dot(tip(pair.first) + tip(pair.second));
    });
    for (const auto& [one, other] : pairs) add_pair(one, other, /*is_foreleg=*/hips_ >= 0);
    for (Chain& chain : chains) {
      const Vec3 out = tip(chain) - tree_[trunk_].centre;
      if (hips_ < 0 || forward.dot(out) > -std::abs(left_.dot(out))) continue;
      if (const auto hip = std::ranges::find(chain, hips_);
          hip != chain.end() && hip + 1 != chain.end())
        chain.erase(chain.begin(), hip);
      return add_limb("tail", chain);
    }
  }

  void add_trunk() {
    const Chain path = tree_.path(head_, trunk_);
    std::size_t narrowest = 1;
    for (std::size_t k = 1; k < path.size() && from_skull(path[k - 1]) < 3; ++k) {
      if (tree_.width_between(path[k - 1], path[k]) <
          tree_.width_between(path[narrowest - 1], path[narrowest]))
        narrowest = k;
    }
    const Ball& inner = tree_[path[narrowest - 1]];
    const Ball& outer = tree_[path[narrowest]];
    const Vec3 neck =
        (outer.radius * inner.centre + inner.radius * outer.centre) / (inner.radius + outer.radius);
    landmarks_["neck"] = neck;
    const double drop = neck.y() - tree_.box().min().y();
    Vec3 chest = tree_[trunk_].centre;
    // A very long face is as tall as a robe, but narrows nowhere under its skull.
    const bool has_neck = (neck - skull_.centre).norm() > skull_.radius;
    if (hips_ >= 0 || (has_neck && drop > 6 * skull_.radius)) {
      const Vec3 hips = hips_ >= 0
                            ? Vec3((landmarks_["left_leg_root"] + landmarks_["right_leg_root"]) / 2)
                            : neck - kHipShare * drop * skull_.axes.up;
      landmarks_["hips"] = hips;
      landmarks_["waist"] = neck + kWaistShare * (hips - neck);
      chest = neck + kChestShare * (hips - neck);
    }
    landmarks_["chest"] = chest;
    landmarks_["chest_left"] = chest + skull_.radius * left_;
  }

  const Body& body_;
  const MedialTree& tree_;
  const Skull& skull_;
  int head_ = 0;
  int trunk_ = -1;
  int hips_ = -1;
  Vec3 left_;
  std::map<std::string, Vec3> landmarks_;
};

/// Whether it is open at the bottom, across its middle. The rim of such a cut can pass for legs.
bool is_bust(const Surface& surface, const Body& body, const Skull& skull) {
  const Eigen::AlignedBox3d& box = body.tree.box();
  if (box.sizes().y() > 9 * skull.radius) return false;
  const Vec3 side = skull.axes.rotation().col(0);
  return std::ranges::any_of(surface.borders, [&](int edge) {
    const Vec3 start = surface.mesh.corner(edge / 3, edge % 3) - skull.centre;
    const Vec3 end = surface.mesh.corner(edge / 3, (edge + 1) % 3) - skull.centre;
    const int piece = surface.pieces.of_triangle[edge / 3];
    return body.has_piece[piece] && side.dot(start) * side.dot(end) <= 0 &&
           surface.pieces.all[piece].box.contains(skull.centre) &&
           skull.centre.y() + start.y() < box.min().y() + 0.2 * box.sizes().y();
  });
}

}  // namespace

std::map<std::string, Vec3> body_landmarks(const Surface& surface, const Body& body,
                                           const Skull& skull) {
  return LimbFinder(body, skull).run(is_bust(surface, body, skull));
}

}  // namespace sinew
