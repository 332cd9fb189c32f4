#include "core/wrap/character/body_pieces.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/spatial/ray_caster.h"
#include "core/wrap/neighbourhoods.h"

namespace sinew {
namespace {

// In skull radii.
constexpr double kFaceReach = 2;
constexpr double kLargestLash = 1;      // The area of a piece on the face that is not skin.
constexpr double kThickestCloth = 0.3;  // What is thicker than this is the body's own wall.
constexpr double kLargestJoint = 3;
// As shares of a piece's area.
constexpr double kLeastWallShare = 0.4;
constexpr double kLeastOverlayShare = 0.3;  // The area of the skin that it covers.
constexpr double kOverlaidRatio = 3;        // That skin's piece is at least so much larger.
/// Volume over area to the power 1.5. A ball has 0.094, and a belt under 0.02.
constexpr double kLeastCompactness = 0.04;

struct RolePiece {
  std::vector<int> triangles;
  Role role = Role::kSkin;
  double area = 0;
  double wall_area = 0;     ///< From which a ray inwards crosses the body and leaves it.
  double covered_area = 0;  ///< Of much larger pieces of skin, which lie just under it.
};

/// The connected pieces of skin, and of what is worn.
std::vector<RolePiece> skin_and_clothes(const CharacterSurface& character) {
  const auto [piece_of, count] = vertex_pieces(character.mesh);
  std::vector<RolePiece> pieces(2L * count);
  for (int t = 0; t < character.mesh.triangle_count(); ++t) {
    const Role role = character.roles[t];
    if (role != Role::kSkin && role != Role::kWorn) continue;
    RolePiece& piece =
        pieces[2 * piece_of[character.mesh.triangles(0, t)] + (role == Role::kSkin ? 0 : 1)];
    piece.triangles.push_back(t);
    piece.role = role;
    piece.area += character.mesh.vector_area(t).norm();
  }
  std::erase_if(pieces, [](const RolePiece& piece) { return !(piece.area > 0); });
  return pieces;
}

void measure_layers(const CharacterSurface& character, std::vector<RolePiece>& pieces) {
  const TriangleMesh& mesh = character.mesh;
  std::vector<int> triangles;
  std::vector<int> owners;
  for (int k = 0; k < std::ssize(pieces); ++k) {
    std::ranges::copy(pieces[k].triangles, std::back_inserter(triangles));
    owners.resize(triangles.size(), k);
  }
  RayCaster rays(bounds(mesh.vertices), RayCaster::Index::kQuick);
  rays.add_triangles({mesh.vertices, mesh.triangles(Eigen::all, triangles)});
  rays.commit();
  const double thickest = kThickestCloth * character.skull.radius;
  const double size = bounds(mesh.vertices).diagonal().norm();
  std::vector<std::optional<RayHit>> over(triangles.size());
  std::vector<std::optional<RayHit>> under(triangles.size());
  parallel_for(static_cast<int>(triangles.size()), 512, [&](int k) {
    const Vec3 normal = mesh.vector_area(triangles[k]).normalized();
    if (normal.isZero()) return;
    const Vec3 step = 3e-3 * thickest * normal;
    over[k] = rays.trace(mesh.centre(triangles[k]) + step, normal, thickest);
    under[k] = rays.trace(mesh.centre(triangles[k]) - step, -normal, size);
  });
  for (std::size_t k = 0; k < triangles.size(); ++k) {
    const Vec3 area = mesh.vector_area(triangles[k]);
    RolePiece& own = pieces[owners[k]];
    if (const auto& hit = under[k]; hit && hit->distance > thickest && hit->normal.dot(area) < 0)
      own.wall_area += area.norm();
    if (const auto& hit = over[k]; hit && own.role == Role::kSkin) {
      RolePiece& cover = pieces[owners[hit->primitive]];
      if (own.area > kOverlaidRatio * cover.area) cover.covered_area += area.norm();
    }
  }
}

bool is_on_face(const CharacterSurface& character, const RolePiece& piece) {
  return std::ranges::all_of(piece.triangles, [&](int t) {
    return (character.mesh.centre(t) - character.skull.centre).norm() <
           kFaceReach * character.skull.radius;
  });
}

/// Such as the ball between two of a mannequin's pieces.
bool is_joint(const CharacterSurface& character, const RolePiece& piece) {
  const TriangleMesh own = submesh(character.mesh, piece.triangles);
  const Eigen::AlignedBox3d box = bounds(own.vertices);
  double volume = 0;
  for (int t = 0; t < own.triangle_count(); ++t)
    volume += own.vector_area(t).dot(own.centre(t) - box.center()) / 3;
  return box.sizes().maxCoeff() < kLargestJoint * character.skull.radius &&
         volume > kLeastCompactness * std::pow(piece.area, 1.5) &&
         std::ranges::count(twin_edges(own), kBorderEdge) == 0;
}

}  // namespace

void choose_body(CharacterSurface& character) {
  std::vector<RolePiece> pieces = skin_and_clothes(character);
  if (pieces.size() > 1) measure_layers(character, pieces);
  double largest = 0;
  for (const RolePiece& piece : pieces)
    largest = std::max(largest, piece.role == Role::kSkin ? piece.area : 0);
  if (largest == 0) return;
  const double largest_lash = std::min(kLargestLash * square(character.skull.radius), largest / 10);
  for (RolePiece& piece : pieces) {
    const bool on_face = is_on_face(character, piece);
    if (piece.role == Role::kSkin && on_face && piece.area < largest_lash) {
      piece.role = Role::kInner;
    } else if (piece.covered_area > kLeastOverlayShare * piece.area) {
      piece.role = Role::kWorn;
    }
    for (const int t : piece.triangles) character.roles[t] = piece.role;
    // Games often delete the skin under clothes.
    if (piece.role == Role::kSkin ||
        (piece.role == Role::kWorn && !on_face &&
         (piece.wall_area > kLeastWallShare * piece.area || is_joint(character, piece))))
      std::ranges::copy(piece.triangles, std::back_inserter(character.body));
  }
  std::ranges::sort(character.body);
}

}  // namespace sinew
