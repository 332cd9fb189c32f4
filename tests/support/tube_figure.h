#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "core/geometry/character.h"

namespace sinew::test {

constexpr double kTubeArmRadius = 0.045;

/// Builds a character of open tubes that overlap.
class TubeFigure {
 public:
  explicit TubeFigure(const Eigen::Affine3d& move) : move_(move) {}

  int joint(const std::string& name, int parent, const Vec3& place) {
    Joint made{.name = name, .parent = parent, .translation = move_ * place};
    made.bind = Eigen::Translation3d(made.translation);
    if (parent >= 0) made.translation -= character_.joints[parent].bind.translation();
    character_.joints.push_back(made);
    return static_cast<int>(character_.joints.size()) - 1;
  }

  /// Each joint carries an equal length of it.
  void tube(const Vec3& from, const Vec3& to, double radius, const std::vector<int>& joints) {
    constexpr int kSides = 14;
    constexpr int kRings = 40;
    const Vec3 along = (to - from).normalized();
    for (int ring = 0; ring < kRings; ++ring) {
      for (int side = 0; side < kSides; ++side) {
        const int here = static_cast<int>(points_.size());
        const int next = here - side + (side + 1) % kSides;
        const Eigen::AngleAxisd turn(2 * std::numbers::pi * side / kSides, along);
        points_.push_back(move_ * (from + (to - from) * ring / (kRings - 1) +
                                   radius * (turn * along.unitOrthogonal())));
        owners_.push_back(joints[ring * joints.size() / kRings]);
        if (ring > 0)
          character_.mesh.add_element(std::array{here - kSides, next - kSides, next, here});
      }
    }
  }

  Character finish() {
    character_.source = "tubes";
    character_.mesh.kind = Kind::kMesh;
    character_.mesh.set_positions(Positions::Map(points_[0].data(), 3, std::ssize(points_)));
    character_.influences = Eigen::MatrixXi::Map(owners_.data(), 1, std::ssize(owners_));
    character_.weights.setOnes(1, std::ssize(owners_));
    return character_;
  }

 private:
  Eigen::Affine3d move_;
  Character character_;
  std::vector<Vec3> points_;
  std::vector<int> owners_;
};

/// A person with dead straight limbs and no clip, rigged as games are: twist joints beside the
/// elbows and in line with the knees, bones of no length, IK targets, a ponytail and a sword.
inline Character tube_figure(const Eigen::Affine3d& move) {
  TubeFigure figure(move);
  const int root = figure.joint("root", -1, {0, 0, 0});
  const int hips = figure.joint("hips", root, {0, 0.95, 0});
  const int spine = figure.joint("spine", hips, {0, 1.15, 0});
  const int chest = figure.joint("chest", spine, {0, 1.35, 0});
  const int neck = figure.joint("neck", chest, {0, 1.5, 0});
  const int head = figure.joint("head", neck, {0, 1.6, 0});
  const int hair = figure.joint("hair", head, {0, 1.75, -0.1});
  const int hair_middle = figure.joint("hair_middle", hair, {0, 1.75, -0.25});
  const int hair_end = figure.joint("hair_end", hair_middle, {0, 1.75, -0.4});
  figure.tube({0, 0.93, 0}, {0, 1.52, 0}, 0.15, {hips, spine, chest});
  figure.tube({0, 1.5, 0}, {0, 1.8, 0}, 0.09, {neck, head, head});
  figure.tube({0, 1.75, -0.1}, {0, 1.75, -0.55}, 0.02, {hair, hair_middle, hair_end});
  for (const double x : {1.0, -1.0}) {
    const auto joint = [&](const std::string& name, int parent, const Vec3& place) {
      return figure.joint(name + (x > 0 ? "_l" : "_r"), parent,
                          {x * place.x(), place.y(), place.z()});
    };
    const int collar = joint("collar", chest, {0.04, 1.44, 0});
    const int arm = joint("arm", collar, {0.18, 1.44, 0});
    const int arm_twist = joint("arm_twist", arm, {0.32, 1.44, 0});
    const int forearm =
        joint("forearm", joint("elbow_offset", arm, {0.46, 1.44, 0}), {0.46, 1.44, 0});
    const int forearm_twist = joint("forearm_twist", forearm, {0.6, 1.44, 0});
    const int hand = joint("hand", forearm, {0.74, 1.44, 0});
    const int finger = joint("finger", hand, {0.83, 1.44, 0});
    joint("ik_hand", root, {0.74, 1.44, 0});
    figure.tube({x * 0.04, 1.44, 0}, {x * 0.88, 1.44, 0}, kTubeArmRadius,
                {collar, arm, arm_twist, forearm, forearm_twist, hand});
    figure.tube({x * 0.8, 1.44, 0}, {x * 0.93, 1.44, 0}, 0.015, {hand, finger, finger});
    if (x < 0)
      figure.tube({-0.8, 1.44, 0}, {-0.8, 1.44, 1}, 0.02,
                  {figure.joint("sword", hand, {-0.8, 1.44, 0})});

    const int thigh = joint("thigh", hips, {0.1, 0.92, 0});
    const int thigh_twist = joint("thigh_twist", thigh, {0.1, 0.71, 0});
    const int calf = joint("calf", thigh_twist, {0.1, 0.5, 0});
    const int calf_twist = joint("calf_twist", calf, {0.1, 0.29, 0});
    const int foot = joint("foot", calf_twist, {0.1, 0.08, 0});
    const int toe = joint("toe", foot, {0.1, 0.04, 0.13});
    joint("toe_end", toe, {0.1, 0.04, 0.2});
    figure.tube({x * 0.1, 0.94, 0}, {x * 0.1, 0.06, 0}, 0.07,
                {thigh, thigh_twist, calf, calf_twist});
    figure.tube({x * 0.1, 0.04, -0.05}, {x * 0.1, 0.04, 0.2}, 0.035, {foot, foot, toe});
  }
  return figure.finish();
}

}  // namespace sinew::test
