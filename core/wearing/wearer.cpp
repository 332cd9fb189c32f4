#include "core/wearing/wearer.h"

#include <fmt/format.h>

#include <cmath>

#include "core/anatomy/stored.h"
#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/geometry/pose.h"
#include "core/wearing/hair_morphs.h"
#include "core/wearing/trunk_weights.h"

namespace sinew {
namespace {

/// All players take this many.
constexpr int kInfluences = 4;
constexpr int kWeightBlock = 1024;
/// The mean distance of an anatomy's points from its character's, as a share of its size. It allows
/// for a file whose own skinning is not linear.
constexpr double kMostMisfit = 0.02;
/// In radii of the skull below its centre. Hair from the face below this follows the jaw all along.
constexpr double kBeardDepth = 0.6;
/// In radii of the skull. Skin this near its centre is the head's, wherever its joints are
/// parented.
constexpr double kHeadReach = 1.6;

/// With no time, all are the identity.
JointMotions motions_at(const Character& character, std::optional<double> seconds) {
  JointMotions motions(character.joints.size(), Eigen::Affine3d::Identity());
  if (!seconds) return motions;
  motions =
      joint_places(character, *seconds, std::vector<char>(motions.size(), 1), Scales::kAsKeyed);
  for (std::size_t k = 0; k < motions.size(); ++k)
    motions[k] = motions[k] * character.joints[k].bind.inverse();
  return motions;
}

double misfit_at(const Character& character, const Geometry& anatomy,
                 std::optional<double> seconds) {
  const JointMotions motions = motions_at(character, seconds);
  const Positions morphed = morphed_positions(character, seconds);
  double sum = 0;
  for (int point = 0; point < morphed.cols(); ++point) {
    const Eigen::Affine3d motion(blended_motion(character, motions, point));
    sum += (motion * Vec3(morphed.col(point)) - anatomy.position(point)).norm();
  }
  return sum / static_cast<double>(morphed.cols());
}

/// `seconds`, or nothing if the anatomy is rather in the bind pose.
std::optional<double> time_of_anatomy(const Character& character, const Geometry& anatomy,
                                      std::optional<double> seconds) {
  if (character.mesh.corners.size() == anatomy.corners.size() && !anatomy.corners.empty() &&
      character.mesh.point_count() == without_landmarks(anatomy).point_count()) {
    const double at_rest = misfit_at(character, anatomy, {});
    const double in_clip = seconds ? misfit_at(character, anatomy, seconds) : at_rest;
    if (std::min(at_rest, in_clip) < kMostMisfit * bounds(anatomy.positions()).diagonal().norm())
      return in_clip <= at_rest ? seconds : std::nullopt;
  }
  throw InputError(
      fmt::format("{}: its rig does not give the mesh that the hair was fitted to. Refit the hair "
                  "to the character as its file has it.",
                  anatomy.source));
}

Anatomy required_anatomy(const Geometry& stored) {
  std::optional<Anatomy> anatomy = read_anatomy(stored);
  if (anatomy) return std::move(*anatomy);
  throw InputError(
      fmt::format("{}: it is no anatomy. Give the output of a find_anatomy.", stored.source));
}

std::vector<int> faces_of_body(const Anatomy& anatomy, bool with_clothes) {
  std::vector<int> faces;
  for (int face = 0; face < std::ssize(anatomy.roles); ++face) {
    const Role role = anatomy.roles[face];
    if (role == Role::kSkin || (with_clothes && role == Role::kWorn)) faces.push_back(face);
  }
  return faces;
}

bool is_above_beard(const Skull& skull, const Vec3& place) {
  return height_over_hairline(skull, place) > 0 ||
         skull.axes.up.dot(skull.centre - place) < kBeardDepth * skull.radius;
}

/// Of what joints such as an ear's or an eyelid's have, all but `kept` goes to the head.
WeightSum steadied(const WeightSum& weights, const HeadJoints& joints, double kept) {
  WeightSum sum;
  for (const auto& [joint, weight] : weights.terms()) {
    const double own = joints.is_spine[joint] ? weight : kept * weight;
    sum.add(joint, own);
    sum.add(joints.head, weight - own);
  }
  return sum;
}

/// Takes each point back through its joints' motions.
Positions unposed_points(const Character& worn, const JointMotions& motions, Positions points) {
  parallel_for(static_cast<int>(points.cols()), kWeightBlock, [&](int point) {
    const Eigen::Affine3d motion(blended_motion(worn, motions, point));
    if (is_invertible(motion)) points.col(point) = motion.inverse() * Vec3(points.col(point));
  });
  return points;
}

}  // namespace

struct Wearer::Tables {
  Tables(Character own, const Geometry& stored, const Anatomy& anatomy, std::optional<double> time)
      : character(std::move(own)),
        seconds(time_of_anatomy(character, stored, time)),
        skull(anatomy.skull(stored.source)),
        skin(character, stored, faces_of_body(anatomy, /*with_clothes=*/false)),
        body(character, stored, faces_of_body(anatomy, /*with_clothes=*/true)),
        joints(find_head_joints(character.joints, skin, body, anatomy, skull)),
        trunk(body, joints, anatomy, skull) {}

  /// Returns the share of them that is its root's.
  double set_weights(const Footholds& footholds, int point, Character& worn) const {
    const Vec3 place = worn.mesh.position(point);
    WeightSum at_root;
    double from_root = HUGE_VAL;
    if (const int root = footholds.root_of_point[point]; root >= 0) {
      const auto& [root_point, on_skin] = footholds.roots[root];
      at_root = skin.weights_at(on_skin.triangle, on_skin.weights);
      from_root = (place - worn.mesh.position(root_point)).norm();
      const bool is_on_head = at_root.total_of(joints.is_in_head) > 0.5 ||
                              (on_skin.position - skull.centre).norm() < kHeadReach * skull.radius;
      if (is_on_head && is_above_beard(skull, on_skin.position))
        at_root = steadied(at_root, joints, nearness_to_root(from_root, skull.radius));
    }
    if (at_root.terms().empty()) at_root.add(joints.head, 1);
    // What grows on a limb stays with it.
    const double off_limbs =
        at_root.total_of(joints.is_in_head) + at_root.total_of(joints.is_spine);
    const double lying = trunk.share_at(place, from_root) * off_limbs / at_root.total();
    WeightSum sum;
    sum.add(at_root, (1 - lying) / at_root.total());
    if (lying > 0) sum.add(trunk.weights_at(place), lying);
    for (int row = 0; const auto& [joint, weight] : sum.heaviest(kInfluences)) {
      worn.influences(row, point) = joint;
      worn.weights(row++, point) = static_cast<float>(weight);
    }
    return 1 - lying;
  }

  Character character;
  std::optional<double> seconds;
  Skull skull;
  RiggedSurface skin;
  RiggedSurface body;
  HeadJoints joints;
  TrunkWeights trunk;
};

Wearer::Wearer(Character character, const Geometry& anatomy, std::optional<double> seconds) {
  if (character.joints.empty())
    throw InputError(fmt::format("{}: it has no joints. Rig it first.", anatomy.source));
  tables_ = std::make_shared<const Tables>(std::move(character), anatomy, required_anatomy(anatomy),
                                           seconds);
}

Character Wearer::bind(const Geometry& hair) const {
  const Tables& own = *tables_;
  const Character& character = own.character;
  const int count = hair.point_count();
  Character worn{character.source,
                 character.joints,
                 {},
                 character.channels,
                 hair,
                 Eigen::MatrixXi::Zero(kInfluences, count),
                 Eigen::MatrixXf::Zero(kInfluences, count)};
  const Footholds footholds = find_footholds(hair, own.skin, own.joints, own.skull);
  std::vector<double> shares(count);
  parallel_for(count, kWeightBlock,
               [&](int point) { shares[point] = own.set_weights(footholds, point, worn); });

  const Positions given = hair.positions();
  Positions points = given;
  if (own.seconds) points = unposed_points(worn, motions_at(character, own.seconds), given);
  worn.morphs = morphs_of_hair(character, own.skin, points, footholds, shares, own.skull.radius);
  // The morphs that showed when the hair was fitted will be applied again.
  points -= morphed_positions(worn, own.seconds) - given;
  worn.mesh = deformed(hair, points);
  return worn;
}

}  // namespace sinew
