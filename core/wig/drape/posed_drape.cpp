#include "core/wig/drape/posed_drape.h"

#include <array>
#include <map>

#include "core/anatomy/stored.h"
#include "core/wig/drape/trunk.h"
#include "core/wig/multilevel_field.h"

namespace sinew {
namespace {

/// In widths of the head. The side grows until the hair fills no more than the most voxels.
constexpr double kDrapeVoxel = 0.15;
constexpr int kMostDrapeVoxels = 4000;
constexpr double kVoxelGrowth = 1.3;
/// How far over a voxel the place lies that carries its normal, in its sides.
constexpr double kNormalLength = 0.1;
/// Of the field that takes the voxels' moves to the hair, in their sides.
constexpr std::array kDrapeCells = {6.0, 2.5, 1.2};
constexpr int kDrapeFits = 2;
constexpr float kVoxelWeight = 20;
/// The share of a turn of the head that even the lowest hair is drawn round by.
constexpr double kTurnFollowed = 0.4;

Geometry body_of(const Head& head) {
  const Geometry& mesh = head.mesh();
  return mesh.find_attribute("role") != nullptr ? bare_body(mesh) : mesh;
}

}  // namespace

PosedDrape::Voxels PosedDrape::voxels_of(const Geometry& hair, const std::vector<bool>& is_root,
                                         double side) {
  struct Voxel {
    Eigen::Vector4d sum = Eigen::Vector4d::Zero();
    bool has_root = false;
  };
  std::map<std::array<int, 3>, Voxel> voxels;
  Voxel* latest = nullptr;  // The next point of a strand is likely in it too.
  std::array<int, 3> latest_key{};
  for (int point = 0; point < hair.point_count(); ++point) {
    const Vec3 offset = (hair.points.col(point) - hair.points.col(0)).cast<double>();
    std::array<int, 3> key{};
    Eigen::Vector3i::Map(key.data()) = (offset / side).array().round().cast<int>();
    if (latest == nullptr || key != latest_key) latest = &voxels[latest_key = key];
    latest->sum += offset.homogeneous();
    latest->has_root |= is_root[point];
    if (voxels.size() > kMostDrapeVoxels) return voxels_of(hair, is_root, kVoxelGrowth * side);
  }
  Voxels result{Positions(3, voxels.size())};
  for (const auto& [key, voxel] : voxels) {
    result.centres.col(std::ssize(result.has_root)) = hair.position(0) + voxel.sum.hnormalized();
    result.has_root.push_back(voxel.has_root);
  }
  result.side = side;
  return result;
}

PosedDrape::PosedDrape(const Geometry& hair, const std::vector<bool>& is_root, const Head& head)
    : voxels_(voxels_of(hair, is_root, kDrapeVoxel * head.width())),
      drape_(voxels_.centres, voxels_.has_root, head),
      trunk_(trunk_rotation(head)),
      up_(head.axes().of_scene().up) {
  if (!drape_.hangs()) return;
  Positions places(3, 2 * voxels_.centres.cols());
  places << voxels_.centres, voxels_.centres + kNormalLength * voxels_.side * drape_.outwards();
  Geometry points{.origin = hair.origin, .points = (places.colwise() - hair.origin).cast<float>()};
  stuck_.emplace(points, body_of(head));
}

void PosedDrape::hang(const Head& posed, const Similarity& head_map, Geometry& hair) const {
  if (!stuck_) return;
  const auto count = voxels_.centres.cols();
  const Positions stuck = stuck_->evaluate(body_of(posed)).positions();
  Positions normals = stuck.rightCols(count) - stuck.leftCols(count);
  for (auto normal : normals.colwise()) normal.normalize();
  DrapeTarget target{.head_map = head_map,
                     .stuck_places = stuck.leftCols(count),
                     .stuck_normals = std::move(normals)};
  const Vec3 up = posed.axes().of_scene().up;
  Eigen::Quaterniond turn(head_map.rotation);
  if (const auto trunk = trunk_rotation(posed); trunk && trunk_) {
    const Eigen::Quaterniond trunk_turn(*trunk * trunk_->transpose());
    target.lean = rotation_between(up, trunk_turn * up_);
    turn = trunk_turn.slerp(kTurnFollowed, turn);
  }
  target.hanging_turn = rotation_between(turn * up_, up) * turn;

  Eigen::Matrix4Xf moves = Eigen::Matrix4Xf::Constant(4, count, kVoxelWeight);
  moves.topRows<3>() = drape_.moves(voxels_.centres, target).cast<float>();
  const Points rest = hair.points;
  const Points places = (voxels_.centres.colwise() - hair.origin).cast<float>();
  MultilevelField field({rest.rowwise().minCoeff(), rest.rowwise().maxCoeff()}, kDrapeCells,
                        voxels_.side);
  for (int fit = 0; fit < kDrapeFits; ++fit)
    moves.topRows<3>() -= field.add(moves, places, kDrapeCells.size());
  field.displace(rest, hair.points);
}

}  // namespace sinew
