#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/geometry/character.h"
#include "core/mesh/triangle_mesh.h"

namespace sinew::test {

/// A tape measure for the arm of a character, which takes the points of any pose of its mesh.
class ElbowMeasures {
 public:
  ElbowMeasures(const Character& character, const std::string& shoulder, const std::string& elbow,
                const std::string& wrist)
      : rest_(character.mesh), clean_(clean(character.mesh)) {
    const auto place = [&](const std::string& name) -> Vec3 {
      return character.joints[character.joint_index(name)].bind.translation();
    };
    elbow_ = place(elbow);
    upper_ = place(shoulder) - elbow_;
    const Vec3 lower = place(wrist) - elbow_;
    inside_ = upper_.cross(lower).cross(upper_).normalized();
    std::vector<bool> is_in_sleeve(clean_.mesh.triangle_count());
    for (int t = 0; t < clean_.mesh.triangle_count(); ++t) {
      const Vec3 offset = clean_.mesh.centre(t) - elbow_;
      const double up = offset.dot(upper_) / upper_.squaredNorm();
      const double down = offset.dot(lower) / lower.squaredNorm();
      if (up > 0.2 && up < 0.8 && (offset - up * upper_).norm() < 0.3 * upper_.norm())
        arm_.push_back(t);
      is_in_sleeve[t] = up < kSleeve && down < kSleeve && offset.norm() < 0.45 * upper_.norm();
      if (is_in_sleeve[t]) sleeve_.push_back(t);
    }
    const std::vector<int> twins = twin_edges(clean_.mesh);
    for (const int t : sleeve_) {
      const Vec3 offset = clean_.mesh.centre(t) - elbow_;
      for (int k = 0; k < 3; ++k) {
        if (twins[3 * t + k] >= 0 && is_in_sleeve[twins[3 * t + k] / 3]) continue;
        cuffs_[offset.dot(upper_) > offset.dot(lower) ? 0 : 1].push_back(
            {clean_.mesh.triangles(k, t), clean_.mesh.triangles((k + 1) % 3, t)});
      }
    }
  }

  /// The length of the cut halfway along the upper arm, which has moved by `upper_arm`.
  [[nodiscard]] double girth(const Positions& posed, const Eigen::Affine3d& upper_arm) const {
    const TriangleMesh mesh = posed_mesh(upper_arm.inverse() * posed);
    const auto height = [&](const Vec3& place) {
      return (place - elbow_ - upper_ / 2).dot(upper_);
    };
    double length = 0;
    for (const int t : arm_) {
      std::vector<Vec3> crossings;
      for (int k = 0; k < 3; ++k) {
        const Vec3 a = mesh.corner(t, k);
        const Vec3 b = mesh.corner(t, (k + 1) % 3);
        if ((height(a) < 0) != (height(b) < 0))
          crossings.emplace_back(a + (b - a) * height(a) / (height(a) - height(b)));
      }
      if (crossings.size() == 2) length += (crossings[0] - crossings[1]).norm();
    }
    return length;
  }

  /// How far the upper arm's skin, from 35% to 65% of the way along it, stands from the bone
  /// towards the inside of the bend.
  [[nodiscard]] double peak(const Positions& posed, const Eigen::Affine3d& upper_arm) const {
    const TriangleMesh mesh = posed_mesh(upper_arm.inverse() * posed);
    double highest = 0;
    for (const int t : arm_) {
      const Vec3 offset = mesh.centre(t) - elbow_;
      if (std::abs(offset.dot(upper_) / upper_.squaredNorm() - 0.5) < 0.15)
        highest = std::max(highest, offset.dot(inside_));
    }
    return highest;
  }

  /// Within the skin that covers 30% of each bone from the elbow at rest, capped at both cuffs.
  [[nodiscard]] double volume(const Positions& posed) const {
    const TriangleMesh mesh = posed_mesh(posed);
    double sum = 0;
    for (const int t : sleeve_) sum += mesh.centre(t).dot(mesh.vector_area(t)) / 3;
    for (const auto& cuff : cuffs_) {
      Vec3 centre = Vec3::Zero();
      for (const auto& [a, b] : cuff)
        centre += mesh.vertices.col(a) / static_cast<double>(cuff.size());
      for (const auto& [a, b] : cuff)
        sum += centre.dot(mesh.vertices.col(b).cross(mesh.vertices.col(a))) / 6;
    }
    return sum;
  }

 private:
  static constexpr double kSleeve = 0.3;

  [[nodiscard]] TriangleMesh posed_mesh(const Positions& posed) const {
    return {clean_.gather(deformed(rest_, posed)), clean_.mesh.triangles};
  }

  Geometry rest_;
  CleanMesh clean_;
  Vec3 elbow_;
  Vec3 upper_;  // From the elbow to the shoulder.
  Vec3 inside_;
  std::vector<int> arm_;
  std::vector<int> sleeve_;
  std::array<std::vector<std::array<int, 2>>, 2> cuffs_;
};

}  // namespace sinew::test
