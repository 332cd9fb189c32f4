#include "client/formats/gltf/bind_space.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>
#include <vector>

#include "core/geometry/character.h"

namespace sinew::formats::gltf {
namespace {

/// Whether it takes each axis to an axis, as a change of convention does and a pose hardly ever.
bool is_along_axes(const Mat3& map) {
  return (map.cwiseAbs().colwise().maxCoeff().array() > (1 - 1e-6) * map.colwise().norm().array())
      .all();
}

/// How many times as large `other` makes things.
double growth_between(const Eigen::Affine3d& space, const Eigen::Affine3d& other) {
  return std::cbrt(std::abs(other.linear().determinant() / space.linear().determinant()));
}

bool has_same_scale(const Eigen::Affine3d& space, const Eigen::Affine3d& other) {
  return std::abs(growth_between(space, other) - 1) < 0.003;
}

/// The mean distance of the joints from the saved pose, once the roots coincide.
double mean_misfit(std::span<const BoundNode> bound, const Mat3& linear) {
  double sum = 0;
  for (const BoundNode& own : bound) {
    sum += (linear * (own.bind.translation() - bound[0].bind.translation()) -
            (own.place.translation() - bound[0].place.translation()))
               .norm();
  }
  return sum / static_cast<double>(bound.size());
}

/// For nodes that are in some other pose. `by_root` is the map that takes the root to its node.
Eigen::Affine3d upright_space(std::span<const BoundNode> bound, double size,
                              std::vector<Eigen::Affine3d> spaces, const Eigen::Affine3d& by_root) {
  const Vec3 root = bound[0].bind.translation();
  // Meshes that stand along Z may be turned upright by nothing but the root itself.
  if (root.z() > std::abs(root.y()))
    spaces.emplace_back(Eigen::AngleAxisd(-std::numbers::pi / 2, Vec3::UnitX()));
  std::erase_if(spaces, [&](const Eigen::Affine3d& space) {
    return !is_invertible(space) ||
           space.linear().determinant() * by_root.linear().determinant() < 0;
  });
  if (spaces.empty()) return by_root;
  const auto distance = [&](const Eigen::Affine3d& space) {
    return (space * root - by_root * root).norm();
  };
  const auto rescaled = [&](const Eigen::Affine3d& space) -> Mat3 {
    return growth_between(space, by_root) * space.linear();
  };
  Eigen::Affine3d best = std::ranges::min(spaces, {}, [&](const Eigen::Affine3d& space) {
    // Rounded, so that spaces of one orientation are told apart by their distance.
    const double misfit = size > 0 ? mean_misfit(bound, rescaled(space)) / size : 0;
    return std::tuple(!has_same_scale(space, by_root), std::round(1000 * misfit), distance(space));
  });
  if (is_along_axes(best.linear().inverse() * by_root.linear())) {
    constexpr double kLongestStep = 0.4;
    const bool is_near =
        best.linear().isApprox(by_root.linear(), 1e-3) && distance(best) <= kLongestStep * size;
    return is_near ? best : by_root;
  }
  if (has_same_scale(best, by_root)) return best;
  // Quantised meshes have a scale and an origin of their own, which only the root can tell.
  Eigen::Affine3d upright(rescaled(best));
  upright.translation() = by_root * root - upright.linear() * root;
  return upright;
}

}  // namespace

bool maps_agree(const Eigen::Affine3d& a, const Eigen::Affine3d& b, double size, double share) {
  return a.linear().isApprox(b.linear(), share) &&
         (a.translation() - b.translation()).norm() <= share * size;
}

Eigen::Affine3d mesh_to_scene(std::span<const BoundNode> bound, double mesh_size,
                              std::span<const Eigen::Affine3d> spaces) {
  const BoundNode& root = bound.front();
  Eigen::Affine3d by_root = root.place * root.bind.inverse();
  if (!is_invertible(by_root)) return Eigen::Affine3d::Identity();
  const double size = mesh_size * by_root.linear().norm();
  // An exact space is better than the root's, which has been rounded.
  for (const Eigen::Affine3d& space : spaces) {
    if (maps_agree(space * root.bind, root.place, size, kChainRounding)) return space;
  }
  const auto in_bind_pose = std::ranges::count_if(bound, [&](const BoundNode& own) {
    return maps_agree(by_root * own.bind, own.place, size, 1e-3);
  });
  if (2 * in_bind_pose > std::ssize(bound)) return by_root;
  return upright_space(bound, size, {spaces.begin(), spaces.end()}, by_root);
}

}  // namespace sinew::formats::gltf
