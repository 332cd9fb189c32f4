#include "core/creature/autorig/limbs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/base/scalar.h"
#include "core/creature/autorig/skeleton_branches.h"
#include "core/creature/skinning.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

constexpr double kNotALimb = std::numeric_limits<double>::infinity();
constexpr int kLimbPoses = 24;
constexpr int kLimbSections = 11;
// These two are shares of the character's size.
constexpr double kLeastBoneLength = 0.01;
constexpr double kLeastSegmentLength = 0.07;
// Lengths in radii. A last bone must be slenderer, or a head would pass for a forearm.
constexpr double kLeastSlenderness = 2.2;
constexpr double kLeastTipSlenderness = 3.5;
// A smaller bend may be a knock knee, and says little of the hinge.
constexpr double kTellingBend = 12 * kDegree;
constexpr double kMostRestBend = 150 * kDegree;
constexpr double kMostWidening = 1.3;  // From one section to the next.

double bend_between(const Vec3& a, const Vec3& b) {
  return std::atan2(a.cross(b).norm(), a.dot(b));
}

Vec3 part_across(const Vec3& vector, const Vec3& unit) { return vector - vector.dot(unit) * unit; }

/// A place on a branch where a segment may start or end: a joint, or the tip of the last bone.
struct LimbStation {
  int joint;
  bool is_tip;
  Positions track;  // At rest, and then through the clip.

  [[nodiscard]] Vec3 rest() const { return track.col(0); }
};

class LimbFinder {
 public:
  LimbFinder(const Character& character, const Flesh& flesh)
      : flesh_(flesh), loads_(joint_loads(character, flesh)) {
    poses_.reserve(kLimbPoses + 1);
    poses_.emplace_back(character.joints.size(), Eigen::Affine3d::Identity());
    const double start = character.start();
    const double end = character.duration();
    for (int k = 0; k < kLimbPoses && !character.channels.empty(); ++k)
      poses_.push_back(joint_motions(character, std::lerp(start, end, 1.0 * k / kLimbPoses)));
  }

  [[nodiscard]] const std::vector<JointLoad>& loads() const { return loads_; }

  /// A straight elbow looks just like a twist joint, so no joint is judged alone. This takes the
  /// shoulder, elbow and wrist that together are most like a limb.
  [[nodiscard]] std::optional<Limb> limb_of(const std::vector<int>& branch,
                                            const std::stop_token& stop) const {
    const std::vector<LimbStation> stations = stations_of(branch);
    const int count = static_cast<int>(stations.size());
    Eigen::MatrixXd faults(count, count);
    for (int a = 0; a < count; ++a) {
      throw_if_stopped(stop);
      for (int b = a + 1; b < count; ++b) faults(a, b) = segment_fault(stations, a, b);
    }
    double least = kNotALimb;
    std::optional<std::array<int, 3>> best;
    for (int a = 0; a < count; ++a) {
      // More than a collarbone's worth before the limb: it is hair on a head, or a trunk on a face.
      const double skipped = 1 - loads_[stations[a].joint].area / loads_[branch[0]].area;
      if (!(skipped < 0.5)) break;
      for (int b = a + 1; b < count; ++b) {
        for (int c = b + 1; c < count; ++c) {
          const double fault = faults(a, b) + faults(b, c) + 1.2 * skipped +
                               proportion_fault(stations[a], stations[b], stations[c]);
          if (fault < least &&
              tapers_gently(stations[a].rest(), stations[b].rest(), stations[c].rest())) {
            least = fault;
            best = {a, b, c};
          }
        }
      }
    }
    if (!best) return std::nullopt;
    const auto [a, b, c] = *best;
    return Limb{.upper = segment_of(stations, a, b),
                .lower = segment_of(stations, b, c),
                .end_joint = stations[c].is_tip ? -1 : stations[c].joint,
                .axis = Vec3::Zero()};
  }

  /// The way that a limb's foot points, or zero if its end runs straight on as a hand does.
  [[nodiscard]] Vec3 toe_direction(const Limb& limb) const {
    if (limb.end_joint < 0) return Vec3::Zero();
    const Vec3 foot = loads_[limb.end_joint].centroid - limb.lower.end;
    const Vec3 across = part_across(foot, limb.lower.along());
    return across.norm() > 0.5 * foot.norm() ? across.normalized() : Vec3::Zero();
  }

  /// `natural` is the way that anatomy would bend it, for a limb that neither bends nor moves.
  void find_hinge(Limb& limb, const Vec3& natural) const {
    const Vec3 upper = limb.upper.along();
    const Vec3 lower = limb.lower.along();
    Vec3 closed = lower;
    for (const JointMotions& pose : poses_) {
      const Vec3 turned = pose[limb.upper.joints.back()].linear().inverse() *
                          pose[limb.lower.joints.front()].linear() * lower;
      if (turned.allFinite() && bend_between(upper, turned) > bend_between(upper, closed))
        closed = turned.normalized();
    }
    limb.most_bend = bend_between(upper, closed);
    limb.axis = upper.cross(limb.most_bend > kTellingBend ? closed : natural);
    if (limb.axis.norm() < 1e-3) limb.axis = upper.cross(closed);
    limb.axis = limb.axis.norm() < 1e-3 ? upper.unitOrthogonal() : limb.axis.normalized();
    limb.rest_bend = std::atan2(upper.cross(lower).dot(limb.axis), upper.dot(lower));
    for (LimbSegment* segment : {&limb.upper, &limb.lower}) {
      const Vec3 inside = limb.axis.cross(segment->along());
      segment->inside =
          inside.norm() < 1e-3 ? segment->along().unitOrthogonal() : inside.normalized();
      measure(*segment, segment == &limb.upper);
    }
  }

 private:
  [[nodiscard]] LimbStation station(int joint, const Vec3& place, bool is_tip) const {
    LimbStation made{joint, is_tip, Positions(3, poses_.size())};
    for (int k = 0; k < std::ssize(poses_); ++k) made.track.col(k) = poses_[k][joint] * place;
    return made;
  }

  [[nodiscard]] std::vector<LimbStation> stations_of(const std::vector<int>& branch) const {
    std::vector<LimbStation> stations;
    Vec3 last = Vec3::Zero();
    for (const int joint : branch) {
      const Vec3& place = loads_[joint].position;
      // Of joints in one place, the last has the motion of them all.
      if (!stations.empty() && (place - last).norm() < kLeastBoneLength * flesh_.size) {
        stations.pop_back();
      } else {
        last = place;
      }
      stations.push_back(station(joint, place, false));
    }
    const JointLoad& leaf = loads_[branch.back()];
    const Vec3 tip = leaf.position + leaf.extent * (leaf.centroid - leaf.position).normalized();
    stations.push_back(station(branch.back(), tip, true));
    return stations;
  }

  [[nodiscard]] std::optional<FleshSection> cut(const Vec3& start, const Vec3& end, double share,
                                                const Vec3& across) const {
    return flesh_.section(start + share * (end - start), (end - start).normalized(), across,
                          (end - start).norm());
  }

  /// How far the joints between two stations ever stray from a straight bone. It is infinite
  /// unless they are far apart, in slender flesh.
  [[nodiscard]] double segment_fault(const std::vector<LimbStation>& stations, int a, int b) const {
    const Vec3 start = stations[a].rest();
    const Vec3 end = stations[b].rest();
    const double length = (end - start).norm();
    if (length < kLeastSegmentLength * flesh_.size) return kNotALimb;
    double stray = 0;
    for (int k = 0; k < std::ssize(poses_); ++k) {
      const Vec3 from = stations[a].track.col(k);
      const Vec3 along = (stations[b].track.col(k) - from).normalized();
      for (int between = a + 1; between < b; ++between)
        stray = std::max(stray, part_across(stations[between].track.col(k) - from, along).norm());
    }
    if (stray > 0.25 * length) return kNotALimb;
    const double slenderness = stations[b].is_tip ? kLeastTipSlenderness : kLeastSlenderness;
    for (const double share : {0.5, 0.8}) {
      const auto section = cut(start, end, share, (end - start).unitOrthogonal());
      if (section && length >= slenderness * section->radius) return 4 * stray / length;
    }
    return kNotALimb;
  }

  /// A limb is about as thick on both sides of its hinge, as a head and its ponytail are not.
  [[nodiscard]] bool tapers_gently(const Vec3& start, const Vec3& hinge, const Vec3& end) const {
    const auto upper = cut(start, hinge, 0.8, (hinge - start).unitOrthogonal());
    const auto lower = cut(hinge, end, 0.25, (end - hinge).unitOrthogonal());
    return !upper || !lower || upper->radius < 3 * lower->radius;
  }

  /// The halves of a limb are about equal, and a hand or foot is about a fifth of the whole.
  [[nodiscard]] double proportion_fault(const LimbStation& a, const LimbStation& b,
                                        const LimbStation& c) const {
    if (bend_between(b.rest() - a.rest(), c.rest() - b.rest()) > kMostRestBend) return kNotALimb;
    const double upper = (b.rest() - a.rest()).norm();
    const double lower = (c.rest() - b.rest()).norm();
    const double beyond = c.is_tip ? 0 : loads_[c.joint].extent;
    const double share = beyond / (upper + lower + beyond);
    return 0.8 * std::abs(std::log(upper / lower)) + (c.is_tip ? 1 : 0) +
           4 * std::abs(share - std::clamp(share, 0.17, 0.32));
  }

  [[nodiscard]] static LimbSegment segment_of(const std::vector<LimbStation>& stations, int a,
                                              int b) {
    LimbSegment segment{stations[a].rest(), stations[b].rest(), {}, {}, Vec3::Zero(), {}};
    for (int k = a; k < b; ++k) {
      const double share =
          (stations[k].rest() - segment.start).dot(segment.along()) / segment.length();
      if (k > a && (share < segment.shares.back() + 0.05 || share > 0.95)) continue;
      segment.joints.push_back(stations[k].joint);
      segment.shares.push_back(share);
    }
    return segment;
  }

  /// Works away from the hinge, since the far end of a thigh may be sunk in the trunk, whose width
  /// and centre are not the limb's.
  void measure(LimbSegment& segment, bool ends_at_hinge) const {
    const double length = segment.length();
    segment.sections.resize(kLimbSections);
    Vec3 offset = Vec3::Zero();
    double radius = 0.15 * length;
    double widest = length / kLeastSlenderness;
    for (int step = 0; step < kLimbSections; ++step) {
      const int k = ends_at_hinge ? kLimbSections - 1 - step : step;
      const double share = k / (kLimbSections - 1.0);
      const Vec3 on_bone = segment.start + share * (segment.end - segment.start);
      if (const auto found = cut(segment.start, segment.end, share, segment.inside)) {
        const double most = step == 0 ? widest : std::min(widest, kMostWidening * radius);
        radius = std::min(found->radius, most);
        if (found->radius <= most) offset = found->centre - on_bone;
      }
      if (step == 0) widest = std::max(0.25 * length, 1.3 * radius);
      segment.sections[k] = {on_bone + offset, radius};
    }
  }

  const Flesh& flesh_;
  std::vector<JointLoad> loads_;
  std::vector<JointMotions> poses_;
};

}  // namespace

int LimbSegment::joint_at(double share) const {
  return joints[std::max<std::ptrdiff_t>(std::ranges::upper_bound(shares, share) - shares.begin(),
                                         1) -
                1];
}

FleshSection LimbSegment::section_at(double share) const {
  const int spans = static_cast<int>(sections.size()) - 1;
  const double place = std::clamp(share, 0.0, 1.0) * spans;
  const int k = std::min(static_cast<int>(place), spans - 1);
  const double t = place - k;
  return {(1 - t) * sections[k].centre + t * sections[k + 1].centre,
          std::lerp(sections[k].radius, sections[k + 1].radius, t)};
}

BodyPlan find_limbs(const Character& character, const Flesh& flesh, const std::stop_token& stop) {
  const LimbFinder finder(character, flesh);
  BodyPlan plan{{}, std::vector<bool>(character.joints.size())};
  for (const std::vector<int>& branch : skeleton_branches(character, finder.loads(), flesh.size)) {
    const JointLoad& load = finder.loads()[branch[0]];
    if (std::optional<Limb> limb = finder.limb_of(branch, stop)) {
      if (limb->end_joint >= 0) plan.is_extremity[limb->end_joint] = true;
      plan.limbs.push_back(*std::move(limb));
    } else {
      // A branch that carries nearly everything is the body itself.
      plan.is_extremity[branch[0]] = !load.is_patch && load.area < 0.9;
    }
  }
  for (int j = 0; j < std::ssize(character.joints); ++j) {
    const int parent = character.joints[j].parent;
    if (parent >= 0 && plan.is_extremity[parent]) plan.is_extremity[j] = true;
  }

  // Knees bend away from the toes, and elbows towards them.
  Vec3 forward = Vec3::Zero();
  for (const Limb& limb : plan.limbs) forward += finder.toe_direction(limb);
  forward = forward.norm() > 0.5 ? forward.normalized() : character.mesh.axes.forward;
  for (Limb& limb : plan.limbs)
    finder.find_hinge(limb, finder.toe_direction(limb).dot(forward) > 0.5 ? -forward : forward);
  return plan;
}

}  // namespace sinew
