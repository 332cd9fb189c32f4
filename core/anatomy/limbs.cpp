#include "core/anatomy/limbs.h"

#include <algorithm>
#include <utility>

#include "core/anatomy/limb.h"
#include "core/base/scalar.h"
#include "core/base/similarity.h"

namespace sinew {
namespace {

/// As a share of the head's height. A limb that ends under this reaches the ground.
constexpr double kHighestFoot = 0.2;
/// The shares of the way from neck to hips at which a person's chest and waist are.
constexpr double kChestShare = 0.3;
constexpr double kWaistShare = 0.65;
/// The share of the way from neck to ground at which the hips are taken to be, under a robe.
constexpr double kHipShare = 0.42;
/// In radii of the skull.
constexpr double kTallestBust = 9;
/// In the body's spread. The corners of a cape are flat too, but lie closer.
constexpr double kLeastWingspan = 2.5;
/// The mismatch of a body that is modelled in one half.
constexpr double kExactMirror = 0.01;

using Pair = std::array<Limb, 2>;
using Landmarks = std::map<std::string, Vec3>;

Vec3 girdle_of(const Pair& pair) { return (pair[0].root + pair[1].root) / 2; }
double size_of(const Pair& pair) { return pair[0].size + pair[1].size; }

Trunk find_trunk(const Body& body, const Skull& skull) {
  const MedialTree& tree = body.tree;
  const auto from_skull = [&](int node) { return (tree[node].centre - skull.centre).norm(); };
  const auto depth = [&](int node) { return tree[node].radius - from_skull(node); };
  Trunk trunk{.thickest = -1};
  double volume = 0;
  for (int node = 0; node < tree.size(); ++node) {
    if (depth(node) > depth(trunk.head)) trunk.head = node;
    if (from_skull(node) > 2 * skull.radius) volume += tree[node].volume;
    if (from_skull(node) > 1.5 * skull.radius &&
        (trunk.thickest < 0 || tree[node].radius > tree[trunk.thickest].radius))
      trunk.thickest = node;
  }
  if (volume < square(skull.radius) * skull.radius) trunk.thickest = trunk.head;
  const Vec3 side = skull.axes.rotation().col(0);
  const double agreement = body.mirror.normal().dot(side);
  trunk.left =
      std::abs(agreement) > 0.6 ? std::copysign(1.0, agreement) * body.mirror.normal() : side;
  return trunk;
}

/// Where the way from the head to the trunk is narrowest.
Vec3 find_neck(const MedialTree& tree, const Skull& skull, const Trunk& trunk) {
  const std::vector<int> path = tree.path(trunk.head, trunk.thickest);
  const auto width = [&](std::size_t k) { return tree.width_between(path[k - 1], path[k]); };
  std::size_t narrowest = 1;
  for (std::size_t k = 1; k < path.size(); ++k) {
    if ((tree[path[k - 1]].centre - skull.centre).norm() > 3 * skull.radius) break;
    if (width(k) < width(narrowest)) narrowest = k;
  }
  const Ball& inner = tree[path[narrowest - 1]];
  const Ball& outer = tree[path[narrowest]];
  return (outer.radius * inner.centre + inner.radius * outer.centre) /
         (inner.radius + outer.radius);
}

/// Tells legs, arms, wings and the tail apart by where they start and end.
class LimbNamer {
 public:
  LimbNamer(const Body& body, const Skull& skull, const Trunk& trunk, Limbs limbs)
      : tree_(body.tree),
        solid_(body.solid),
        skull_(skull),
        left_(trunk.left),
        forward_(left_.cross(Vec3::UnitY())),
        is_all_head_(trunk.head == trunk.thickest),
        limbs_(std::move(limbs)) {}

  Landmarks run() {
    std::optional<Pair> legs = take([&](const Pair& own) { return is_standing(own); });
    // Hands may hang to the ground too.
    const auto lower = take([&](const Pair& own) { return legs && is_under(own, *legs); });
    if (legs && lower) {
      limbs_.pairs.push_back(*legs);
      legs = lower;
    }
    std::optional<Pair> forelegs;
    if (legs) {
      forelegs = take([&](const Pair& own) {
        const Vec3 between = girdle_of(own) - girdle_of(*legs);
        return is_standing(own) && size_of(own) > 0.15 * size_of(*legs) &&
               std::abs(forward_.dot(between)) >
                   std::max(std::abs(between.y()), 0.5 * tree_.spread());
      });
      if (forelegs ? from_head(*legs) < from_head(*forelegs) : is_ahead(*legs))
        std::swap(legs, forelegs);
    }
    const auto is_high = [&](const Pair& own) {
      if (is_all_head_) return true;
      const bool are_ears = from_head(own) < 2 * skull_.radius &&
                            girdle_of(own).y() > skull_.centre.y() - skull_.radius / 2;
      if (are_ears) return false;
      if (!legs) return !is_low(own);
      return from_head(own) < 0.8 * from_head(*legs);
    };
    const std::optional<Pair> wings = take([&](const Pair& own) {
      return own[0].is_flat && own[1].is_flat && girdle_of(own).y() > lowest_hip() &&
             left_.dot(own[0].tip - own[1].tip) > kLeastWingspan * tree_.spread();
    });
    std::optional<Pair> arms;
    for (const bool may_be_flat : {false, true}) {
      if (forelegs || arms || (wings && may_be_flat)) break;
      arms = take([&](const Pair& own) {
        return is_high(own) && (may_be_flat || !(own[0].is_flat && own[1].is_flat)) &&
               !(wings && size_of(own) < 0.1 * size_of(*wings));
      });
    }
    add("leg", legs);
    add("foreleg", forelegs);
    add("wing", wings);
    add("arm", arms);
    if (legs) add_tail(*legs);
    return std::move(landmarks_);
  }

 private:
  /// The largest that passes.
  template <class Test>
  std::optional<Pair> take(const Test& test) {
    const auto worth = [&](const Pair& own) { return test(own) ? size_of(own) : 0; };
    const auto best = std::ranges::max_element(limbs_.pairs, {}, worth);
    if (best == limbs_.pairs.end() || worth(*best) == 0) return std::nullopt;
    std::optional<Pair> pair = *best;
    limbs_.pairs.erase(best);
    return pair;
  }

  [[nodiscard]] double from_head(const Pair& pair) const {
    return (girdle_of(pair) - skull_.centre).norm();
  }
  [[nodiscard]] double lowest_hip() const {
    return std::lerp(tree_.box().min().y(), skull_.centre.y(), kHighestFoot);
  }
  /// One foot may be lifted. The hem of a robe, the tips of wings and the corners of a bust reach
  /// the ground too, but they are flat, or have no air between them.
  [[nodiscard]] bool is_standing(const Pair& pair) const {
    const auto& [left, right] = pair;
    if (!is_low(pair) || (left.is_flat && right.is_flat)) return false;
    if (limbs_.are_jointed) return true;
    const auto is_joined = [&](double share) {
      const Vec3 one = left.middle + share * (left.tip - left.middle);
      const Vec3 other = right.middle + share * (right.tip - right.middle);
      return solid_.depth_at((one + other) / 2) >
             0.7 * std::max(solid_.depth_at(one), solid_.depth_at(other));
    };
    const bool may_be_bust = tree_.box().sizes().y() < kTallestBust * skull_.radius;
    const bool spreads =
        left_.dot(left.tip - left.root) > std::max(left.root.y() - left.tip.y(), left.length() / 2);
    return !(is_joined(0) && is_joined(0.5)) && !(may_be_bust && spreads);
  }
  [[nodiscard]] bool is_low(const Pair& pair) const {
    return std::min({pair[0].tip.y(), pair[1].tip.y(), pair[0].middle.y()}) < lowest_hip();
  }
  [[nodiscard]] bool is_under(const Pair& pair, const Pair& other) const {
    const Vec3 rise = girdle_of(other) - girdle_of(pair);
    return is_standing(pair) && size_of(pair) > 0.5 * size_of(other) &&
           rise.y() > std::abs(forward_.dot(rise));
  }
  /// Whether most of the body trails behind it.
  [[nodiscard]] bool is_ahead(const Pair& pair) const {
    const Vec3 to_head = skull_.centre - tree_.centroid();
    return forward_.dot(to_head) > 0.7 * tree_.spread() &&
           forward_.dot(girdle_of(pair) - tree_.centroid()) > 0.4 * tree_.spread();
  }

  void add(const std::string& name, const Limb& limb) {
    landmarks_[name + "_root"] = limb.root;
    landmarks_[name + "_middle"] = limb.middle;
    landmarks_[name + "_tip"] = limb.tip;
  }
  void add(const std::string& kind, const std::optional<Pair>& pair) {
    if (!pair) return;
    add("left_" + kind, (*pair)[0]);
    add("right_" + kind, (*pair)[1]);
  }

  /// The largest that starts behind the middle of the hips, and runs away from the legs.
  void add_tail(const Pair& legs) {
    const Vec3 hips = girdle_of(legs);
    const double width = (legs[0].root - legs[1].root).norm();
    const auto worth = [&](const Limb& own) {
      const Vec3 start = own.root - hips;
      const bool is_tail = std::abs(left_.dot(start)) < width / 2 &&
                           start.norm() < (own.root - skull_.centre).norm() / 2 &&
                           forward_.dot(own.middle - hips) < -width / 4 &&
                           forward_.dot(own.tip - own.root) < 0.1 * own.length();
      return is_tail ? own.size * own.length() : 0;
    };
    const auto best = std::ranges::max_element(limbs_.singles, {}, worth);
    if (best != limbs_.singles.end() && worth(*best) > 0) add("tail", *best);
  }

  const MedialTree& tree_;
  const Solid& solid_;
  const Skull& skull_;
  Vec3 left_;
  Vec3 forward_;
  bool is_all_head_;
  Limbs limbs_;
  Landmarks landmarks_;
};

std::optional<Vec3> girdle_named(const Landmarks& landmarks, const std::string& kind) {
  if (!landmarks.contains("left_" + kind + "_root")) return std::nullopt;
  return (landmarks.at("left_" + kind + "_root") + landmarks.at("right_" + kind + "_root")) / 2;
}

void add_trunk(const Body& body, const Skull& skull, const Trunk& trunk, Landmarks& landmarks) {
  const MedialTree& tree = body.tree;
  const auto centred = [&](const Vec3& place) -> Vec3 {
    const double aside = body.mirror.side(place);
    const bool is_near = body.mirror.is_plain() && std::abs(aside) < skull.radius &&
                         std::abs(body.mirror.normal().dot(trunk.left)) > 0.9;
    return is_near ? place - aside * body.mirror.normal() : place;
  };
  const Vec3 neck = landmarks["neck"] = centred(find_neck(tree, skull, trunk));
  std::optional<Vec3> hips = girdle_named(landmarks, "leg");
  const std::optional<Vec3> withers = girdle_named(landmarks, "foreleg");
  // A very long face is as tall as a robe, but narrows nowhere under its skull.
  const double drop = neck.y() - tree.box().min().y();
  if (!hips && !withers && (neck - skull.centre).norm() > skull.radius && drop > 6 * skull.radius)
    hips = neck - kHipShare * drop * skull.axes.up;
  Vec3 chest = centred(tree[trunk.thickest].centre);
  if (hips && withers) {
    // A spine runs over the roots of four legs.
    const Vec3 along = (*withers - *hips).normalized();
    const auto in_trunk = [&](const Vec3& place) {
      const auto worth = [&](const Ball& ball) {
        return ball.radius - (ball.centre - place).norm() / 2;
      };
      const Vec3 offset = std::ranges::max(tree.nodes(), {}, worth).centre - place;
      return centred(place + offset - offset.dot(along) * along);
    };
    chest = in_trunk(*withers);
    landmarks["waist"] = in_trunk((*withers + *hips) / 2);
    landmarks["hips"] = in_trunk(*hips);
  } else if (hips) {
    chest = neck + kChestShare * (*hips - neck);
    landmarks["waist"] = neck + kWaistShare * (*hips - neck);
    landmarks["hips"] = *hips;
  }
  landmarks["chest"] = chest;
  // The farthest of a fan of feathers is at one side.
  for (const char* name : {"tail_root", "tail_middle", "tail_tip"}) {
    if (landmarks.contains(name) && body.mirror.mismatch < kExactMirror)
      landmarks[name] -= body.mirror.side(landmarks[name]) * body.mirror.normal();
  }
  const bool is_twisted = !body.mirror.is_plain() && landmarks.contains("left_arm_root");
  const Vec3 left = is_twisted
                        ? (landmarks["left_arm_root"] - landmarks["right_arm_root"]).normalized()
                        : trunk.left;
  landmarks["chest_left"] = chest + skull.radius * left;
}

/// Whether it is open at the bottom, across its middle. The rim of such a cut can pass for legs.
bool is_bust(const Surface& surface, const Body& body, const Skull& skull) {
  const Eigen::AlignedBox3d& box = body.tree.box();
  if (box.sizes().y() > kTallestBust * skull.radius) return false;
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

Landmarks body_landmarks(const Surface& surface, const Body& body, const Skull& skull) {
  const Trunk trunk = find_trunk(body, skull);
  const auto named = [&](Limbs limbs) {
    return LimbNamer(body, skull, trunk, std::move(limbs)).run();
  };
  Landmarks landmarks;
  if (!is_bust(surface, body, skull)) {
    landmarks = named(jointed_limbs(surface, body, skull, trunk));
    // A rig may leave some limbs out.
    const bool has_upper = girdle_named(landmarks, "arm") || girdle_named(landmarks, "foreleg") ||
                           girdle_named(landmarks, "wing");
    if (!has_upper || !girdle_named(landmarks, "leg")) {
      for (const auto& landmark : named(medial_limbs(body, skull, trunk))) {
        if (!has_upper || landmark.first.find("_leg") != std::string::npos)
          landmarks.insert(landmark);
      }
    }
  }
  const bool has_legs = girdle_named(landmarks, "leg") || girdle_named(landmarks, "foreleg");
  if (trunk.thickest != trunk.head) {
    add_trunk(body, skull, trunk, landmarks);
  } else if (!has_legs) {
    return {};  // What stands out of a bare head is its ears.
  }
  const MedialTree& tree = body.tree;
  if (has_legs || landmarks.contains("hips"))
    landmarks["ground"] = {tree.centroid().x(), tree.box().min().y(), tree.centroid().z()};
  return landmarks;
}

}  // namespace sinew
