#include "core/anatomy/face/eyeballs.h"

#include <algorithm>

namespace sinew {
namespace {

/// The eye's piece is this many cells across, in the middle of a map that is twice as wide.
constexpr int kEyeballCells = 24;
/// An eye that shows less than this share of that square faces sideways, or is hidden.
constexpr double kLeastShownEye = 0.03;
/// A brow is this far over its eye, in radii of the skull.
constexpr double kBrowOverEyeball = 0.15;

/// The connected piece whose box is centred nearest `centre`.
TriangleMesh piece_around(const TriangleMesh& mesh, const Vec3& centre) {
  const auto [piece_of, count] = vertex_pieces(mesh);
  std::vector<Eigen::AlignedBox3d> boxes(count);
  for (int v = 0; v < mesh.vertex_count(); ++v) boxes[piece_of[v]].extend(mesh.vertices.col(v));
  const auto nearest = std::ranges::min_element(
      boxes, {}, [&](const Eigen::AlignedBox3d& box) { return (box.center() - centre).norm(); });
  std::vector<int> triangles;
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    if (piece_of[mesh.triangles(0, t)] == nearest - boxes.begin()) triangles.push_back(t);
  }
  return submesh(mesh, triangles);
}

void add_eyeball(const TriangleMesh& ball, const RayCaster& skin, const Skull& skull,
                 const std::string& side, Features& features) {
  const Mat3 rotation = skull.axes.rotation();
  const Eigen::AlignedBox3d box = bounds(rotation.transpose() * ball.vertices);
  const double cell = box.sizes().maxCoeff() / kEyeballCells;
  if (!(cell > 0)) return;
  const Similarity frame{rotation, cell,
                         rotation * (box.center() - cell * Vec3(kEyeballCells, kEyeballCells, 0))};
  RayCaster rays(bounds(ball.vertices), RayCaster::Index::kQuick);
  rays.add_triangles(ball);
  rays.commit();
  const double reach = kEyeballCells + skull.radius / cell;
  constexpr int kSide = 2 * kEyeballCells;
  const DepthMap eye = depth_map(rays, frame, kSide, kSide, reach, -reach);
  const Eigen::ArrayXXd shown =
      (eye.z > depth_map(skin, frame, kSide, kSide, reach, -reach).z).cast<double>();
  if (shown.sum() < kLeastShownEye * square(kEyeballCells)) return;

  const auto ends = [&](const Eigen::ArrayXd& counts) {
    std::pair range(kSide, 0);
    for (int k = 0; k < kSide; ++k) {
      if (counts[k] > 0) range = {std::min(range.first, k), k};
    }
    return range;
  };
  const auto [right, left] = ends(shown.colwise().sum().transpose());
  const int middle = (left + right) / 2;
  const auto [low, high] = ends(shown.col(middle));
  if (low > high) return;
  const auto corner = [&](int column) {
    const auto [first, last] = ends(shown.col(column));
    return eye.place((first + last) / 2.0, column);
  };
  features[side + "_eye_inner"] = corner(side == "left" ? right : left);
  features[side + "_eye_outer"] = corner(side == "left" ? left : right);
  features[side + "_upper_lid"] = eye.place(high, middle);
  features[side + "_lower_lid"] = eye.place(low, middle);
  const double brow = high + kBrowOverEyeball * skull.radius / cell;
  const double z = depth_at(skin, frame, middle, brow, reach, -reach);
  if (z > -reach) features[side + "_brow"] = frame(Vec3(middle, brow, z));
}

}  // namespace

Features eyeball_features(const CleanMesh& cleaned, const Anatomy& anatomy, const RayCaster& skin) {
  Features features;
  for (const std::string side : {"left", "right"}) {
    const std::optional<Vec3> centre = anatomy.landmark(side + "_eye");
    if (centre)
      add_eyeball(piece_around(cleaned.mesh, *centre), skin, anatomy.skull({}), side, features);
  }
  return features;
}

}  // namespace sinew
