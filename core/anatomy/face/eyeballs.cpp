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

/// The landmark may be on a brow or a strip of lashes. The eye is the piece that shows most, of
/// so many of the largest that are this near it and no larger than this, in radii of the skull.
constexpr std::size_t kEyeCandidates = 6;
constexpr double kFarthestEyeball = 0.5;
constexpr double kLargestEyeball = 1.5;

std::vector<TriangleMesh> pieces_near(const CleanMesh& cleaned, const Anatomy& anatomy,
                                      const Vec3& centre, double radius) {
  const TriangleMesh& mesh = cleaned.mesh;
  const auto [piece_of, count] = vertex_pieces(mesh);
  std::vector<Eigen::AlignedBox3d> boxes(count);
  std::vector<std::vector<int>> triangles(count);
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    if (anatomy.roles[cleaned.face_of_triangle[t]] != Role::kInner) continue;
    const int piece = piece_of[mesh.triangles(0, t)];
    triangles[piece].push_back(t);
    for (int k = 0; k < 3; ++k) boxes[piece].extend(mesh.corner(t, k));
  }
  std::vector<int> near;
  for (int piece = 0; piece < count; ++piece) {
    if (!boxes[piece].isEmpty() && boxes[piece].sizes().maxCoeff() < kLargestEyeball * radius &&
        (boxes[piece].center() - centre).norm() < kFarthestEyeball * radius)
      near.push_back(piece);
  }
  std::ranges::stable_sort(near, std::greater{},
                           [&](int piece) { return boxes[piece].sizes().norm(); });
  std::vector<TriangleMesh> pieces(std::min(near.size(), kEyeCandidates));
  for (std::size_t k = 0; k < pieces.size(); ++k) pieces[k] = submesh(mesh, triangles[near[k]]);
  return pieces;
}

/// Only if it shows more than `most_area`, which it then raises.
void add_eyeball(const TriangleMesh& ball, const RayCaster& skin, const Skull& skull,
                 const std::string& side, double& most_area, Features& features) {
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
  if (low > high || shown.sum() * square(cell) <= most_area) return;
  most_area = shown.sum() * square(cell);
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
    if (!centre) continue;
    const Skull skull = anatomy.skull({});
    double most_area = 0;
    for (const TriangleMesh& piece : pieces_near(cleaned, anatomy, *centre, skull.radius))
      add_eyeball(piece, skin, skull, side, most_area, features);
  }
  return features;
}

}  // namespace sinew
