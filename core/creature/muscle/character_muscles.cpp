#include "core/creature/muscle/character_muscles.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <list>

#include "core/creature/muscle/attachments.h"
#include "core/creature/muscle/surface.h"
#include "core/creature/placement.h"
#include "core/geometry/errors.h"
#include "core/geometry/space.h"

namespace sinew {
namespace {

/// With no record of where the character lay, a set-up that was left behind still shows.
void require_on_character(const std::vector<Muscle>& list, const Character& character) {
  const Geometry& mesh = character.mesh;
  if (mesh.point_count() == 0) return;
  Eigen::AlignedBox3d box(mesh.origin + mesh.points.rowwise().minCoeff().cast<double>(),
                          mesh.origin + mesh.points.rowwise().maxCoeff().cast<double>());
  for (const Joint& joint : character.joints) {
    if (joint.parent >= 0) box.extend(joint.bind.translation());
  }
  int count = 0;
  int astray = 0;
  for (const Muscle& muscle : list) {
    for (const MuscleAttachment& point : muscle.path) {
      ++count;
      if (box.exteriorDistance(point.position) > 0.1 * box.sizes().maxCoeff()) ++astray;
    }
  }
  if (2 * astray <= count) return;
  throw InputError(fmt::format(
      "{}: {} of the muscles' {} attachments lie off it, so they are in another space. Connect "
      "setup_mesh to its mesh as it lay when they were placed.",
      character.source, astray, count));
}

JointShares shares_of(const MuscleAttachment& point, const Character& character) {
  const int joint = character.joint_index(point.joint);
  if (point.second_joint.empty()) return {{joint, 1}};
  return {{joint, 1 - point.second_share},
          {character.joint_index(point.second_joint), point.second_share}};
}

/// A ring's control points are those of one u, and its centre is between the first and the fifth.
Positions ring_centres(const Nurbs& muscles) {
  Positions centres(3, kMuscleRings * muscles.surfaces.size());
  for (Eigen::Index first = 0; const NurbsSurface& surface : muscles.surfaces) {
    const auto side = [&](int k) { return surface.points.block<3, kMuscleRings>(0, k); };
    centres.middleCols<kMuscleRings>(first) = (side(0) + side(4 * kMuscleRings)) / 2;
    first += kMuscleRings;
  }
  return centres;
}

/// Each ring takes the scale of the flesh around it. The tips stay on their own joints.
void scale_rings(const std::vector<Muscle>& list, const Nurbs& rest, const Character& character,
                 const FleshShares& flesh, const UnscaledPose& pose, Nurbs& posed) {
  const Positions centres = ring_centres(rest);
  const bool has_flesh = character.mesh.kind == Kind::kMesh && character.mesh.element_count() > 0;
  std::vector<JointShares> shares =
      has_flesh ? flesh(centres) : std::vector<JointShares>(centres.cols());
  for (int index = 0; index < centres.cols(); ++index) {
    const int ring = index % kMuscleRings;
    const Vec3 centre = centres.col(index);
    if (shares[index].empty() || ring == 0 || ring + 1 == kMuscleRings) {
      const auto nearest = std::ranges::min_element(
          list[index / kMuscleRings].path, {},
          [&](const MuscleAttachment& point) { return (point.position - centre).norm(); });
      shares[index] = shares_of(*nearest, character);
    }
    const LocalScale local = pose.scale_at(shares[index], centre);
    Eigen::Matrix4Xd& points = posed.surfaces[index / kMuscleRings].points;
    for (int k = ring; k < points.cols(); k += kMuscleRings) {
      auto point = points.col(k).head<3>();
      point = local.scaled + local.map * (point - local.unscaled);
    }
  }
}

Geometry unscaled_collider(const Geometry& collider, const Eigen::Affine3d& back) {
  Geometry own = transformed(collider, back);
  scale_lengths(own, std::cbrt(std::abs(back.linear().determinant())));
  return own;
}

}  // namespace

CharacterMuscles pose_on_character(const std::vector<Muscle>& list, const Character& character,
                                   int trunk, const FleshShares& flesh, const MuscleScene& scene,
                                   Report& report) {
  const Muscles muscles(list);
  const JointAttachments attachments(list, character);
  require_on_character(list, character);
  std::vector<int> wanted = attachments.joints();
  if (trunk >= 0) wanted.push_back(trunk);
  const auto pose_at = [&](double seconds, const std::vector<int>& joints) {
    return UnscaledPose(character.joints, trunk, joint_motions(character, seconds, joints),
                        unshrunk_motions(character, seconds, joints), joints);
  };
  const UnscaledPose now = pose_at(scene.seconds, {});
  const Eigen::Affine3d back = now.to_scene().inverse();
  const AttachmentMotion motion = [&](double seconds) {
    const UnscaledPose then = pose_at(seconds, wanted);
    std::vector<Eigen::Affine3d> maps = attachments.maps(then.rigid());
    if (trunk < 0) return maps;
    // Jiggle needs the trunk's true path, whatever its size was then.
    const Vec3 hub = then.rigid()[trunk] * character.joints[trunk].bind.translation();
    for (Eigen::Affine3d& map : maps) map.translation() += back * (then.to_scene() * hub) - hub;
    return maps;
  };
  MuscleScene unscaled = scene;
  std::list<Geometry> colliders;
  if (!back.matrix().isIdentity(0)) {
    for (const Geometry*& collider : unscaled.colliders)
      collider = &colliders.emplace_back(unscaled_collider(*collider, back));
  }

  Nurbs posed = muscles.pose(motion, unscaled, report);
  if (now.is_even()) {
    for (NurbsSurface& surface : posed.surfaces)
      surface.points.topRows<3>() = now.to_scene() * Positions(surface.points.topRows<3>());
  } else {
    scale_rings(list, muscles.rest(), character, flesh, now, posed);
  }
  CharacterMuscles result{posed, muscle_mesh(posed)};
  if (!now.is_mirrored()) return result;
  turn_inside_out(result.mesh);
  for (NurbsSurface& surface : result.nurbs.surfaces)
    surface.points.reshaped(4 * kMuscleRings, surface.v_count()).rowwise().reverseInPlace();
  return result;
}

}  // namespace sinew
