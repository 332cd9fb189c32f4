#include <algorithm>

#include "core/anatomy/limb.h"
#include "core/base/scalar.h"

namespace sinew {
namespace {

/// A joint that moves less of the body's skin, with those below it, starts no limb.
constexpr double kLeastLimbArea = 0.005;
/// The skin of a limb is at least this share of that of its fellow, which may wear armour.
constexpr double kLeastLikeness = 0.4;
/// A collarbone is shorter than this share of its limb.
constexpr double kLongestCollarbone = 0.24;
/// The skin of a wing lies this many times as far from its bones as it is thick.
constexpr double kWingBreadth = 3;

class JointedLimbFinder {
 public:
  JointedLimbFinder(const Surface& surface, const Body& body, const Skull& skull)
      : surface_(surface), body_(body), joints_(surface.parents.size()) {
    const TriangleMesh& mesh = surface.mesh;
    std::vector<double> on_skull(joints_.size());
    for (int t = 0; t < mesh.triangle_count(); ++t) {
      if (!body.has_piece[surface.pieces.of_triangle[t]]) continue;
      const double area = mesh.vector_area(t).norm();
      const Vec3 centre = mesh.centre(t);
      Skin& skin = joints_[surface.joints[t]];
      skin.triangles.push_back(t);
      skin.area += area;
      skin.moment += area * centre;
      area_ += area;
      if ((centre - skull.centre).norm() < 1.5 * skull.radius) on_skull[surface.joints[t]] += area;
      // The end of a toe is farthest from the ankle, though the heel may be farther from the toe.
      const int joint = surface.joints[t];
      const Vec3 before = place_of(surface.parents[joint] >= 0 ? surface.parents[joint] : joint);
      for (int k = 0; k < 3; ++k) {
        const Vec3 corner = mesh.corner(t, k);
        const double worth = (corner - before).norm() + (corner - place_of(joint)).norm() / 2;
        if (worth > skin.worth) skin.farthest = corner;
        skin.worth = std::max(skin.worth, worth);
      }
    }
    head_ = static_cast<int>(std::ranges::max_element(on_skull) - on_skull.begin());
    for (int joint = static_cast<int>(joints_.size()) - 1; joint >= 0; --joint) {
      const int parent = surface.parents[joint];
      const Skin& skin = joints_[joint];
      if (skin.area <= kLeastLimbArea * area_ / 100) continue;
      (parent >= 0 ? joints_[parent].children : roots_).push_back(joint);
      if (parent < 0) continue;
      joints_[parent].area += skin.area;
      joints_[parent].moment += skin.moment;
    }
  }

  /// Limbs are the children of one joint that mirror each other.
  void find_among(std::vector<int> siblings, const Trunk& trunk, Limbs& limbs) const {
    std::erase_if(siblings, [&](int own) { return joints_[own].area < kLeastLimbArea * area_; });
    while (!siblings.empty()) {
      const int own = siblings.back();
      siblings.pop_back();
      const auto unlikeness = [&](int other) {
        const Vec3 between = centroid_of(own) - centroid_of(other);
        const Vec3 middle = (centroid_of(own) + centroid_of(other)) / 2 - body_.tree.centroid();
        const auto [less, more] = std::minmax(joints_[own].area, joints_[other].area);
        if (less < kLeastLikeness * more || std::abs(trunk.left.dot(middle)) > between.norm() / 4)
          return HUGE_VAL;
        return between.normalized().cross(trunk.left).norm() + 1 - less / more;
      };
      const auto fellow = std::ranges::min_element(siblings, {}, unlikeness);
      if (fellow != siblings.end() && unlikeness(*fellow) < 0.8) {
        const bool is_left = trunk.left.dot(centroid_of(own) - centroid_of(*fellow)) > 0;
        limbs.pairs.push_back(
            {limb_from(is_left ? own : *fellow), limb_from(is_left ? *fellow : own)});
        siblings.erase(fellow);
      } else if (own != head_ || trunk.head == trunk.thickest) {
        const std::size_t before = limbs.pairs.size();
        find_among(joints_[own].children, trunk, limbs);
        if (limbs.pairs.size() == before && !bears(own, head_))
          limbs.singles.push_back(limb_from(own));
      }
    }
  }

  [[nodiscard]] const std::vector<int>& roots() const { return roots_; }

 private:
  struct Skin {
    std::vector<int> triangles;  // The joint's own.
    Vec3 farthest = Vec3::Zero();
    double worth = 0;
    double area = 0;  // With that of the joints below it.
    Vec3 moment = Vec3::Zero();
    std::vector<int> children;  // Those that move skin.
  };

  [[nodiscard]] Vec3 place_of(int joint) const { return surface_.joint_places.col(joint); }
  [[nodiscard]] Vec3 centroid_of(int joint) const {
    return joints_[joint].moment / joints_[joint].area;
  }
  [[nodiscard]] bool bears(int ancestor, int joint) const {
    while (joint > ancestor) joint = surface_.parents[joint];
    return joint == ancestor;
  }

  /// Whether a bone's skin lies all around it. That of a collarbone or a hip lies to one side.
  [[nodiscard]] bool is_sleeved(int joint, const Vec3& end) const {
    const Vec3 along = (end - place_of(joint)).normalized();
    Vec3 sum = Vec3::Zero();
    double area = 0;
    for (const int t : joints_[joint].triangles) {
      const double own = surface_.mesh.vector_area(t).norm();
      sum += own * along.cross(surface_.mesh.centre(t) - place_of(joint)).normalized();
      area += own;
    }
    return sum.norm() < 0.3 * area;
  }

  /// The joints from `first` to the one whose skin reaches farthest from it.
  [[nodiscard]] std::vector<int> chain_from(int first) const {
    int last = first;
    double most = 0;
    for (int joint = first; joint < std::ssize(joints_); ++joint) {
      if (joints_[joint].triangles.empty() || !bears(first, joint)) continue;
      double length = (joints_[joint].farthest - place_of(joint)).norm();
      for (int own = joint; own != first; own = surface_.parents[own])
        length += (place_of(own) - place_of(surface_.parents[own])).norm();
      if (length > most) last = joint;
      most = std::max(most, length);
    }
    std::vector<int> chain = {last};
    while (chain.front() != first) chain.insert(chain.begin(), surface_.parents[chain.front()]);
    return chain;
  }

  [[nodiscard]] Limb limb_from(int first) const {
    std::vector<int> chain = chain_from(first);
    std::vector<Vec3> places(chain.size());
    std::ranges::transform(chain, places.begin(), [&](int joint) { return place_of(joint); });
    places.push_back(joints_[chain.back()].farthest);
    const double whole = Polyline(places).length();
    for (double skipped = 0; chain.size() > 2;) {
      skipped += (places[1] - places[0]).norm();
      const bool runs_outwards =
          std::abs(body_.mirror.side(places[0])) < 0.4 * std::abs(body_.mirror.side(places[1]));
      if (skipped > kLongestCollarbone * whole ||
          (!runs_outwards && is_sleeved(chain[0], places[1])))
        break;
      chain.erase(chain.begin());
      places.erase(places.begin());
    }
    const Polyline line(places);
    Limb limb{places.front(), line.at(line.length() / 2), places.back(), joints_[first].area};
    double least = 0.2;  // A joint that is further from the usual place is a wrist.
    for (std::size_t k = 1; k < chain.size(); ++k) {
      const double bend = (places[k] - places[k - 1])
                              .normalized()
                              .cross((places[k + 1] - places[k]).normalized())
                              .norm();
      const double late = line.distance_of(k) / line.length() - kHingeShare;
      const double off = std::max(late, -0.6 * late) - bend / 20;
      if (off < least) limb.middle = places[k];
      least = std::min(least, off);
    }
    limb.is_flat = breadth_of(chain[0], line) >
                   kWingBreadth * (line.girth(body_.solid, 0.2, 0.8) + body_.solid.voxel());
    return limb;
  }

  /// The mean distance from a line of the skin of a joint and those below it.
  [[nodiscard]] double breadth_of(int first, const Polyline& line) const {
    double sum = 0;
    for (int joint = first; joint < std::ssize(joints_); ++joint) {
      if (!bears(first, joint)) continue;
      for (const int t : joints_[joint].triangles)
        sum += surface_.mesh.vector_area(t).norm() * line.gap_to(surface_.mesh.centre(t));
    }
    return sum / joints_[first].area;
  }

  const Surface& surface_;
  const Body& body_;
  std::vector<Skin> joints_;
  std::vector<int> roots_;
  double area_ = 0;
  int head_ = 0;
};

}  // namespace

Limbs jointed_limbs(const Surface& surface, const Body& body, const Skull& skull,
                    const Trunk& trunk) {
  Limbs limbs{.are_jointed = true};
  if (surface.joint_places.cols() == 0) return limbs;
  const JointedLimbFinder finder(surface, body, skull);
  finder.find_among(finder.roots(), trunk, limbs);
  return limbs;
}

}  // namespace sinew
