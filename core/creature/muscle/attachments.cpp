#include "core/creature/muscle/attachments.h"

#include <fmt/format.h>

#include <cmath>

#include "core/base/scalar.h"
#include "core/creature/muscle/curve.h"
#include "core/creature/muscles.h"
#include "core/geometry/errors.h"
#include "core/spatial/closest_point.h"

namespace sinew {
namespace {

constexpr int kMostScaleEdges = 256;

/// Turns part of the way about `pivot`. A mean of the matrices would shrink, and sink a point that
/// is meant to ride over a joint.
Eigen::Affine3d blended_about(const Vec3& pivot, const Eigen::Affine3d& from,
                              const Eigen::Affine3d& to, double share) {
  const Mat3 from_turn = CurveFrame().carried(from).axes();
  const Mat3 to_turn = CurveFrame().carried(to).axes();
  const Mat3 stretch = (1 - share) * (from_turn.transpose() * from.linear()) +
                       share * (to_turn.transpose() * to.linear());
  const Eigen::Quaterniond turn =
      Eigen::Quaterniond(from_turn).slerp(share, Eigen::Quaterniond(to_turn));
  Eigen::Affine3d map = Eigen::Affine3d::Identity();
  map.linear() = turn.toRotationMatrix() * stretch;
  map.translation() = from * pivot + share * (to * pivot - from * pivot) - map.linear() * pivot;
  return map;
}

struct FaceCarrier {
  Eigen::Vector3i points;
  Vec3 weights;

  [[nodiscard]] Vec3 foot(const Geometry& mesh) const {
    return weights[0] * mesh.position(points[0]) + weights[1] * mesh.position(points[1]) +
           weights[2] * mesh.position(points[2]);
  }
  [[nodiscard]] Mat3 axes(const Geometry& mesh) const {
    Eigen::Affine3d edges = Eigen::Affine3d::Identity();
    edges.linear().col(0) = mesh.position(points[1]) - mesh.position(points[0]);
    edges.linear().col(1) = mesh.position(points[2]) - mesh.position(points[0]);
    return CurveFrame().carried(edges).axes();
  }
};

/// The least change of size that nearly all edges show, so that stretching is not taken for scale.
double mesh_scale(const std::vector<std::pair<int, int>>& edges, const Geometry& rest,
                  const Geometry& posed) {
  std::vector<double> ratios;
  ratios.reserve(edges.size());
  for (const auto& [from, to] : edges) {
    ratios.push_back((posed.position(to) - posed.position(from)).norm() /
                     (rest.position(to) - rest.position(from)).norm());
  }
  return ratios.empty() ? 1 : std::clamp(1.0, percentile(ratios, 0.1), percentile(ratios, 0.9));
}

}  // namespace

JointAttachments::JointAttachments(const std::vector<Muscle>& muscles, const Character& character) {
  for (const Muscle& muscle : muscles) {
    const auto find = [&](const std::string& name) {
      try {
        if (name.empty()) throw InputError("a point of its path has no joint. Name one.");
        return joints_.emplace_back(character.joint_index(name));
      } catch (const InputError& error) {
        throw InputError(fmt::format("Muscle \"{}\": {}", muscle.name, error.what()));
      }
    };
    for (const MuscleAttachment& point : muscle.path) {
      const int joint = find(point.joint);
      const int second = point.second_joint.empty() ? joint : find(point.second_joint);
      // Of a parent and its child, the later is the child, which sits at their hinge.
      const Vec3 hinge = character.joints[std::max(joint, second)].bind.translation();
      carriers_.push_back({joint, second, point.second_share, hinge});
    }
  }
}

std::vector<Eigen::Affine3d> JointAttachments::maps(const JointMotions& motions) const {
  std::vector<Eigen::Affine3d> maps;
  maps.reserve(carriers_.size());
  for (const auto& [joint, second, share, hinge] : carriers_) {
    maps.push_back(joint == second ? motions[joint]
                                   : blended_about(hinge, motions[joint], motions[second], share));
  }
  return maps;
}

AttachmentMotion skeleton_motion(const std::vector<Muscle>& muscles, const Character& character) {
  return [&character, attachments = JointAttachments(muscles, character)](double seconds) {
    return attachments.maps(joint_motions(character, seconds, attachments.joints()));
  };
}

AttachmentMotion mesh_motion(const std::vector<Muscle>& muscles, const Geometry& rest,
                             std::function<Geometry(double seconds)> posed) {
  const CleanMesh cleaned = clean(rest);
  const ClosestPointQuery surface(cleaned.mesh);
  const auto point_at = [&](int triangle, int k) {
    return rest.corners[cleaned.source_corners(k % 3, triangle)];
  };
  std::vector<FaceCarrier> carriers;
  for (const Muscle& muscle : muscles) {
    for (const MuscleAttachment& point : muscle.path) {
      if (!point.position.allFinite()) {
        throw InputError(
            fmt::format("Muscle \"{}\": a position is not finite. Repair it.", muscle.name));
      }
      const SurfacePoint nearest = surface.closest(point.position);
      const int t = nearest.triangle;
      carriers.push_back({{point_at(t, 0), point_at(t, 1), point_at(t, 2)}, nearest.weights});
    }
  }
  std::vector<std::pair<int, int>> edges;
  const int triangles = cleaned.mesh.triangle_count();
  for (int t = 0; t < triangles; t += 1 + 3 * triangles / kMostScaleEdges) {
    for (int k = 0; k < 3; ++k) {
      if (rest.position(point_at(t, k)) != rest.position(point_at(t, k + 1)))
        edges.emplace_back(point_at(t, k), point_at(t, k + 1));
    }
  }
  return [&rest, posed = std::move(posed), carriers = std::move(carriers),
          edges = std::move(edges)](double seconds) {
    const Geometry mesh = posed(seconds);
    require_same_topology(rest, mesh);
    const double scale = mesh_scale(edges, rest, mesh);
    std::vector<Eigen::Affine3d> maps(carriers.size(), Eigen::Affine3d::Identity());
    for (std::size_t k = 0; k < maps.size(); ++k) {
      const FaceCarrier& face = carriers[k];
      maps[k].linear() = scale * face.axes(mesh) * face.axes(rest).transpose();
      maps[k].translation() = face.foot(mesh) - maps[k].linear() * face.foot(rest);
    }
    return maps;
  };
}

}  // namespace sinew
