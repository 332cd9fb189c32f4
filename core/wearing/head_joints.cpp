#include "core/wearing/head_joints.h"

#include <algorithm>
#include <cmath>

#include "core/base/scalar.h"

namespace sinew {
namespace {

/// The plane of a hairline leans back by about this much.
constexpr double kHairlineTilt = 40 * kDegree;
/// A joint is of the spine if its skin surrounds the trunk's line: the centre of that skin is
/// within this share of its spread from the line.
constexpr double kMostOffSpine = 0.35;

/// The last joint that, with those below it, moves most of the scalp. So it is not an ear's,
/// however much of the skull that moves.
int joint_of_scalp(const std::vector<Joint>& joints, const RiggedSurface& skin,
                   const Skull& skull) {
  const TriangleMesh& mesh = skin.mesh();
  std::vector<double> shares(joints.size());
  double total = 0;
  for (int triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const Vec3 centre = mesh.centre(triangle);
    if (height_over_hairline(skull, centre) <= 0) continue;
    // An animal's back lies in that direction too.
    const double nearness =
        square(skull.radius) / ((centre - skull.centre).squaredNorm() + square(skull.radius));
    const double share = mesh.vector_area(triangle).norm() * square(square(nearness));
    total += share;
    const WeightSum weights = skin.weights_at(triangle);
    for (const auto& [joint, weight] : weights.terms()) shares[joint] += share * weight;
  }
  for (int joint = static_cast<int>(joints.size()) - 1; joint >= 0; --joint) {
    if (shares[joint] > total / 2) return joint;
    if (const int parent = joints[joint].parent; parent >= 0) shares[parent] += shares[joint];
  }
  return static_cast<int>(std::ranges::max_element(shares) - shares.begin());
}

double distance_to_trunk(const Anatomy& anatomy, const Skull& skull, const Vec3& place) {
  Vec3 from = skull.centre;
  double least = (place - from).norm();
  for (const char* name : {"neck", "chest", "waist", "hips"}) {
    const Vec3 step = anatomy.landmark(name).value_or(from) - from;
    if (step.isZero(0)) continue;
    const double along = std::clamp(step.dot(place - from) / step.squaredNorm(), 0.0, 1.0);
    least = std::min(least, (from + along * step - place).norm());
    from += step;
  }
  return least;
}

/// In some exported rigs the spine's joints are not above the head's in the hierarchy.
std::vector<bool> joints_around_trunk(std::size_t count, const RiggedSurface& body,
                                      const Anatomy& anatomy, const Skull& skull) {
  struct Moments {
    double area = 0;
    Vec3 sum = Vec3::Zero();
    double squares = 0;
  };
  std::vector<Moments> moments(count);
  const TriangleMesh& mesh = body.mesh();
  for (int triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const Vec3 offset = mesh.centre(triangle) - skull.centre;
    const WeightSum weights = body.weights_at(triangle);
    for (const auto& [joint, weight] : weights.terms()) {
      const double area = weight * mesh.vector_area(triangle).norm();
      moments[joint].area += area;
      moments[joint].sum += area * offset;
      moments[joint].squares += area * offset.squaredNorm();
    }
  }
  std::vector<bool> surrounds(count);
  for (std::size_t joint = 0; joint < count; ++joint) {
    const auto& [area, sum, squares] = moments[joint];
    if (area == 0) continue;
    const Vec3 centre = sum / area;
    surrounds[joint] = square(distance_to_trunk(anatomy, skull, skull.centre + centre)) <
                       square(kMostOffSpine) * (squares / area - centre.squaredNorm());
  }
  return surrounds;
}

}  // namespace

double height_over_hairline(const Skull& skull, const Vec3& place) {
  const Vec3 crown =
      std::cos(kHairlineTilt) * skull.axes.up - std::sin(kHairlineTilt) * skull.axes.forward;
  return crown.dot(place - skull.centre) / skull.radius;
}

HeadJoints find_head_joints(const std::vector<Joint>& joints, const RiggedSurface& skin,
                            const RiggedSurface& body, const Anatomy& anatomy, const Skull& skull) {
  HeadJoints found{joint_of_scalp(joints, skin, skull), std::vector<bool>(joints.size()),
                   joints_around_trunk(joints.size(), body, anatomy, skull)};
  for (int above = joints[found.head].parent; above >= 0; above = joints[above].parent)
    found.is_spine[above] = true;
  for (int joint = found.head; joint < std::ssize(joints); ++joint) {
    const int parent = joints[joint].parent;
    if (joint != found.head && (parent < 0 || !found.is_in_head[parent])) continue;
    found.is_in_head[joint] = true;
    found.is_spine[joint] = false;
  }
  return found;
}

}  // namespace sinew
