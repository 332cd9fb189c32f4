#include "core/anatomy/roles.h"

#include <algorithm>

#include "core/anatomy/head_search.h"
#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/spatial/ray_caster.h"

namespace sinew {
namespace {

/// About how many triangles of a piece are looked at.
constexpr std::size_t kPieceSamples = 48;

/// Flat, level, at the bottom of all, and wider than what stands on it.
bool is_floor(const Piece& piece, const Eigen::AlignedBox3d& whole) {
  const Vec3 sizes = piece.box.sizes();
  const double width = std::min(sizes.x(), sizes.z());
  return sizes.y() < 0.1 * std::min(width, whole.sizes().y()) &&
         piece.box.min().y() < whole.min().y() + 0.02 * whole.sizes().y() &&
         sizes.x() * sizes.z() > 0.7 * whole.sizes().x() * whole.sizes().z();
}

/// Squat, with a flat top on which all else stands.
bool is_plinth(const Surface& surface, const Piece& piece, const Eigen::AlignedBox3d& whole) {
  const Vec3 sizes = piece.box.sizes();
  const double top = piece.box.max().y();
  const double slack = 0.02 * whole.sizes().y();
  if (piece.box.min().y() > whole.min().y() || sizes.y() > 0.5 * std::min(sizes.x(), sizes.z()) ||
      sizes.y() > 0.4 * whole.sizes().y())
    return false;
  double flat = 0;
  for (const int t : piece.triangles) {
    if (surface.mesh.centre(t).y() > top - slack) flat += std::abs(surface.mesh.vector_area(t).y());
  }
  return flat > 0.5 * sizes.x() * sizes.z() &&
         std::ranges::all_of(surface.pieces.all, [&](const Piece& other) {
           return &other == &piece || other.box.min().y() > top - 2 * slack;
         });
}

bool is_stood_on(const Surface& surface, int index, const Eigen::AlignedBox3d& whole) {
  const Piece& piece = surface.pieces.all[index];
  return is_floor(piece, whole) || is_plinth(surface, piece, whole);
}

/// The share of a piece's area for which `test(centre, normal)` holds.
template <class Test>
double share_of(const Surface& surface, const Piece& piece, const Test& test) {
  double passed = 0;
  double total = 0;
  for (std::size_t k = 0; k < piece.triangles.size();
       k += piece.triangles.size() / kPieceSamples + 1) {
    const Vec3 area = surface.mesh.vector_area(piece.triangles[k]);
    total += area.norm();
    if (test(surface.mesh.centre(piece.triangles[k]), area.normalized())) passed += area.norm();
  }
  return total > 0 ? passed / total : 0;
}

class RoleFinder {
 public:
  RoleFinder(const Surface& surface, const Body& body, const Ball& skull)
      : surface_(surface),
        body_(body),
        skull_(skull),
        rays_(body.tree.box(), RayCaster::Index::kQuick) {
    rays_.add_triangles(surface.mesh);
    rays_.commit();
  }

  /// Of a piece that is not a layer of the head, by its shape alone.
  [[nodiscard]] Role role_of(int index) const {
    const Piece& piece = surface_.pieces.all[index];
    const Vec3 offset = (piece.centroid - skull_.centre) / skull_.radius;
    // A piece in the middle of a box-shaped head may be nearly as large as that is.
    const double largest = (offset.norm() < 0.3 ? 4 : 2.5) * skull_.radius;
    if (offset.norm() < 2 && offset.y() > -1.4 && piece.size() < largest) {
      const double hidden = share_of(surface_, piece, [&](const Vec3& place, const Vec3&) {
        return (place - skull_.centre).norm() < skull_.radius ||
               rays_.is_blocked(place + 1e-3 * (place - skull_.centre),
                                (place - skull_.centre).normalized(), skull_.radius);
      });
      const bool is_brow =
          is_slender(piece) && piece.size() < skull_.radius && offset.norm() < 1.25;
      return hidden > 0.7 || is_brow || piece.size() < 0.5 * skull_.radius ? Role::kInner
                                                                           : Role::kWorn;
    }
    if (is_carried(piece)) return Role::kCarried;
    const double reach = 0.25 * body_.tree[0].radius;
    const double over_another =
        share_of(surface_, piece, [&](const Vec3& place, const Vec3& normal) {
          const auto hit = rays_.trace(place - 1e-3 * reach * normal, -normal, reach);
          return hit && surface_.pieces.of_triangle[hit->primitive] != index &&
                 hit->normal.dot(normal) > 0;
        });
    return over_another > 0.35 || is_sheet(surface_, body_, index) ? Role::kWorn : Role::kSkin;
  }

 private:
  /// On a body that is not posed, a prop has nothing at its mirror image.
  [[nodiscard]] bool is_carried(const Piece& piece) const {
    const Mirror& mirror = body_.mirror;
    // A hand is further out than the armour of one shoulder.
    const double width = mirror.normal().cwiseAbs().dot(body_.tree.box().sizes());
    const double least = std::max(body_.tree[0].radius, 0.18 * width);
    if (mirror.mismatch > 0.2 || std::abs(mirror.side(piece.centroid)) < least) return false;
    return share_of(surface_, piece, [&](const Vec3& place, const Vec3& normal) {
             const Vec3 within = place - 0.5 * body_.solid.voxel() * normal;
             return body_.solid.depth_at(mirror.reflect(within).col(0)) == 0;
           }) > 0.6;
  }

  const Surface& surface_;
  const Body& body_;
  const Ball& skull_;
  RayCaster rays_;
};

}  // namespace

bool is_sheet(const Surface& surface, const Body& body, int piece) {
  const Piece& own = surface.pieces.all[piece];
  return own.area > square(2 * body.tree[0].radius) && own.area < 0.3 * surface.area &&
         share_of(surface, own, [&](const Vec3& place, const Vec3& normal) {
           return body.solid.depth_at(place - 3.5 * body.solid.voxel() * normal) == 0;
         }) > 0.6;
}

std::vector<bool> body_pieces(const Surface& surface) {
  const Eigen::AlignedBox3d whole = bounds(surface.mesh.vertices);
  const auto is_apart = [](std::optional<Role> role) {
    return role == Role::kCarried || role == Role::kFloor || role == Role::kIgnored;
  };
  std::vector<bool> is_present(surface.pieces.all.size());
  for (const bool heeds_names : {true, false}) {
    for (int piece = 0; piece < std::ssize(is_present); ++piece) {
      const std::optional<Role>& stated = surface.stated[piece];
      is_present[piece] =
          stated ? !is_apart(stated) && stated != Role::kHair && stated != Role::kHeadwear
                 : !heeds_names ||
                       !(is_apart(surface.named[piece]) || is_stood_on(surface, piece, whole));
    }
    // A name may be that of the whole character, as in "ShieldMaiden".
    if (std::ranges::count(is_present, true) > 0) break;
  }
  return is_present;
}

std::vector<Role> piece_roles(const Surface& surface, const Body& body, const HeadLayers& layers) {
  const Eigen::AlignedBox3d whole = bounds(surface.mesh.vertices);
  const RoleFinder finder(surface, body, layers.skull);
  std::vector<Role> roles(surface.pieces.all.size());
  parallel_for(static_cast<int>(roles.size()), 4, [&](int piece) {
    for (const auto& known : {surface.stated[piece], layers.roles[piece], surface.named[piece]}) {
      if (!known) continue;
      roles[piece] = *known;
      return;
    }
    roles[piece] = is_stood_on(surface, piece, whole) ? Role::kFloor : finder.role_of(piece);
  });
  return roles;
}

}  // namespace sinew
