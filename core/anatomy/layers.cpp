#include "core/anatomy/layers.h"

#include <algorithm>
#include <map>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/spatial/ray_caster.h"

// Lengths are in radii of the ball in hand.
namespace sinew {
namespace {

/// How far from a skull's centre its layers are sought.
constexpr double kLayerReach = 4;
constexpr int kLayerRays = 600;
constexpr int kMostLayersOnRay = 24;
/// A piece with less than this share of the ball's area near it cannot be the head.
constexpr double kLeastHeadArea = 0.3;
constexpr std::size_t kMostHeadPieces = 6;
constexpr int kVoxelsInRadius = 12;
/// Of 26. A head may be open at the neck and under its hair.
constexpr int kHeadViews = 6;
/// The height of the directions from the skull's centre in which the scalp lies.
constexpr double kScalpHeight = 0.25;
/// Pieces that together cover less of the scalp are horns, ears or ornaments.
constexpr double kLeastCover = 0.3;
/// A piece that covers this much of the scalp is a layer of its own.
constexpr double kWholeLayer = 0.6;

/// What a ray from the centre of a ball passes through, from the inside out.
struct Crossing {
  int piece;
  double distance;
};
using Crossings = std::vector<Crossing>;

class LayerRays {
 public:
  LayerRays(const Surface& surface, const std::vector<bool>& is_present, const Ball& blob)
      : region_(blob.centre.array() - 2 * kLayerReach * blob.radius,
                blob.centre.array() + 2 * kLayerReach * blob.radius),
        rays_(region_, RayCaster::Index::kQuick) {
    const TriangleMesh& mesh = surface.mesh;
    std::vector<int> near;
    for (int t = 0; t < mesh.triangle_count(); ++t) {
      const int piece = surface.pieces.of_triangle[t];
      Eigen::AlignedBox3d box(mesh.corner(t, 0));
      box.extend(mesh.corner(t, 1)).extend(mesh.corner(t, 2));
      if (!is_present[piece] || box.exteriorDistance(blob.centre) > kLayerReach * blob.radius)
        continue;
      near.push_back(t);
      pieces_.push_back(piece);
    }
    rays_.add_triangles(submesh(mesh, near));
    rays_.commit();
  }

  [[nodiscard]] Crossings cast(const Ball& ball, const Vec3& direction) const {
    Crossings crossings;
    for (double from = 0; from < kLayerReach && std::ssize(crossings) < kMostLayersOnRay;) {
      const auto hit = rays_.trace(ball.centre + from * ball.radius * direction, direction,
                                   (kLayerReach - from) * ball.radius);
      if (!hit) break;
      crossings.push_back({pieces_[hit->primitive], from + hit->distance / ball.radius});
      from = crossings.back().distance + 1e-3;
    }
    return crossings;
  }

 private:
  Eigen::AlignedBox3d region_;
  RayCaster rays_;
  std::vector<int> pieces_;
};

/// The pieces that have enough area around the blob to enclose a head, largest first.
std::vector<int> enclosing_pieces(const Surface& surface, const std::vector<bool>& is_present,
                                  const Ball& blob) {
  std::vector<std::pair<double, int>> areas;
  for (int piece = 0; piece < std::ssize(is_present); ++piece) {
    const std::optional<Role>& stated = surface.stated[piece];
    if (!is_present[piece] || stated.value_or(Role::kSkin) != Role::kSkin) continue;
    double area = 0;
    for (const int t : surface.pieces.all[piece].triangles) {
      if ((surface.mesh.centre(t) - blob.centre).norm() < 2.5 * blob.radius)
        area += surface.mesh.vector_area(t).norm();
    }
    if (area > kLeastHeadArea * 4 * std::numbers::pi * square(blob.radius))
      areas.emplace_back(area, piece);
  }
  std::ranges::stable_sort(areas, std::greater{});
  std::vector<int> pieces;
  for (const auto& [area, piece] : areas) {
    if (pieces.size() < kMostHeadPieces) pieces.push_back(piece);
  }
  return pieces;
}

/// The ball that one piece encloses, in the blob or just under it.
Ball own_ball(const Surface& surface, int piece, const Ball& blob) {
  const Vec3 reach = Vec3::Constant(2.5 * blob.radius);
  const Solid solid(surface.mesh, surface.pieces.all[piece].triangles,
                    {blob.centre - reach, blob.centre + reach}, blob.radius / kVoxelsInRadius,
                    kHeadViews);
  // Otherwise it would slide down a thick neck.
  const double pull = solid.depth_at(blob.centre) > 0.85 * blob.radius ? 0.6 : 0.25;
  Ball best;
  double most = 0;
  for (const int cell : solid.cells()) {
    Vec3 move = solid.centre(cell) - blob.centre;
    // Of the balls that fit a long head, the cranium's is the highest.
    const double rise = std::clamp(move.y(), 0.0, 0.6 * blob.radius);
    move.y() -= rise;
    const double worth = solid.depth(cell) - pull * move.norm() + 0.12 * rise;
    if (worth <= most) continue;
    most = worth;
    best = {solid.centre(cell), solid.depth(cell)};
  }
  return best;
}

/// Whether a ball is under the blob's top, rather than a muzzle in front or a trunk below.
bool lies_in(const Ball& ball, const Ball& blob) {
  const Vec3 offset = ball.centre - blob.centre;
  return ball.radius > 0.5 * blob.radius &&
         std::hypot(offset.x(), offset.z()) < 0.55 * blob.radius &&
         offset.norm() < blob.radius + 0.4 * ball.radius;
}

/// A face can be seen, where the works inside a robot cannot.
bool is_seen(const Surface& surface, const LayerRays& rays, int piece, const Ball& ball) {
  const Positions directions = sphere_directions(kLayerRays / 3);
  int count = 0;
  for (const auto& direction : directions.colwise()) {
    Crossings crossings = rays.cast(ball, direction);
    std::erase_if(crossings, [&](const Crossing& own) {
      return surface.named[own.piece] || surface.stated[own.piece] == Role::kHeadwear;
    });
    count += !crossings.empty() && crossings.back().piece == piece ? 1 : 0;
  }
  return count > directions.cols() / 50;
}

/// The mean distance of a piece's outer wall, over the top of the blob.
double outer_height(const LayerRays& rays, int piece, const Ball& own, const Ball& blob) {
  const Positions directions = sphere_directions(kLayerRays / 3);
  double sum = 0;
  int count = 0;
  for (const auto& direction : directions.colwise()) {
    if (direction.y() < 0.5) break;
    const Crossings crossings = rays.cast(blob, direction);
    const auto wall =
        std::ranges::find(crossings.rbegin(), crossings.rend(), piece, &Crossing::piece);
    if (wall == crossings.rend()) continue;
    sum += wall->distance;
    ++count;
  }
  return count > 0 ? sum / count : (own.centre.y() + own.radius - blob.centre.y()) / blob.radius;
}

/// The innermost piece that encloses a head, with its ball. -1 if none does so alone.
std::pair<int, Ball> head_piece(const Surface& surface, const std::vector<bool>& is_present,
                                const LayerRays& rays, const Ball& blob) {
  const std::vector<int> pieces = enclosing_pieces(surface, is_present, blob);
  std::vector<Ball> balls(pieces.size());
  parallel_for(static_cast<int>(pieces.size()), 1,
               [&](int k) { balls[k] = own_ball(surface, pieces[k], blob); });
  std::pair<int, Ball> best = {-1, blob};
  double lowest = HUGE_VAL;
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    const std::optional<Role>& named = surface.named[pieces[k]];
    if (!lies_in(balls[k], blob) || named == Role::kHair || named == Role::kHeadwear) continue;
    if (pieces.size() > 1 && !is_seen(surface, rays, pieces[k], balls[k])) continue;
    const double height = outer_height(rays, pieces[k], balls[k], blob);
    if (height < lowest) best = {pieces[k], balls[k]};
    lowest = std::min(lowest, height);
  }
  return best;
}

/// Pieces by how many rays met them, and how far out.
struct Cover {
  double share = 0;
  double height = 0;  // The sum over the rays, each as its share, of how far it is over the skin.
  double over_hair = 0;
};

/// A bun or a buckle belongs with what it is fixed to.
void add_attached_pieces(const Surface& surface, const std::vector<bool>& is_present,
                         HeadLayers& layers) {
  const Ball& skull = layers.skull;
  std::vector<int> covers;
  for (int piece = 0; piece < std::ssize(is_present); ++piece) {
    if (layers.roles[piece].value_or(Role::kSkin) != Role::kSkin) covers.push_back(piece);
  }
  std::ranges::stable_sort(covers, std::greater{},
                           [&](int piece) { return surface.pieces.all[piece].area; });
  covers.resize(std::min(covers.size(), kMostHeadPieces));
  for (int piece = 0; piece < std::ssize(is_present); ++piece) {
    const Piece& own = surface.pieces.all[piece];
    if (!is_present[piece] || layers.roles[piece] || surface.named[piece] ||
        own.centroid.y() < skull.centre.y() ||
        (own.centroid - skull.centre).norm() < 1.5 * skull.radius)
      continue;
    const auto cover = std::ranges::find_if(
        covers, [&](int other) { return surface.pieces.all[other].box.intersects(own.box); });
    if (cover != covers.end()) layers.roles[piece] = layers.roles[*cover];
  }
}

}  // namespace

HeadLayers peel_head(const Surface& surface, const std::vector<bool>& is_present,
                     const Ball& blob) {
  const LayerRays rays(surface, is_present, blob);
  const auto [head, skull] = head_piece(surface, is_present, rays, blob);
  HeadLayers layers{skull, std::vector<std::optional<Role>>(is_present.size())};
  if (head >= 0) layers.roles[head] = Role::kSkin;

  const Positions directions = sphere_directions(kLayerRays);
  const auto on_scalp = static_cast<double>((directions.row(1).array() > kScalpHeight).count());
  std::map<int, double> bare;  // Where the head's piece is absent, the innermost of the others.
  std::map<int, Cover> covers;
  double covered = 0;
  for (const auto& direction : directions.colwise()) {
    Crossings crossings = rays.cast(skull, direction);
    const auto is_head = [&, piece = head](const Crossing& own) { return own.piece == piece; };
    auto skin = std::ranges::find_if(crossings, is_head);
    if (skin == crossings.end() && (head < 0 || direction.y() > kScalpHeight)) {
      skin =
          std::ranges::find_if(crossings, [](const Crossing& own) { return own.distance > 0.85; });
      if (skin != crossings.end() && skin->distance < 2) bare[skin->piece] += 1 / on_scalp;
    }
    if (skin == crossings.end() || direction.y() <= kScalpHeight) continue;
    std::map<int, double> heights;
    for (auto own = skin + 1; own != crossings.end(); ++own) {
      if (own->piece == skin->piece) continue;
      if (!heights.empty() && !heights.contains(own->piece))
        covers[own->piece].over_hair += 1 / on_scalp;
      heights[own->piece] = own->distance - skin->distance;
    }
    for (const auto& [piece, height] : heights) {
      covers[piece].share += 1 / on_scalp;
      covers[piece].height += height / on_scalp;
    }
    covered += heights.empty() ? 0 : 1 / on_scalp;
  }

  for (const auto& [piece, cover] : covers) {
    const Piece& own = surface.pieces.all[piece];
    // A raised arm or a wing passes over the head too, but reaches far below it.
    const bool is_on_head = own.centroid.y() > skull.centre.y() - 0.2 * skull.radius &&
                            (own.centroid - skull.centre).norm() < 3 * skull.radius;
    const bool is_near = cover.height < cover.share;
    if (covered < kLeastCover || surface.named[piece] || !(is_on_head || is_near)) continue;
    const bool has_brim_or_peak =
        std::min(own.box.sizes().x(), own.box.sizes().z()) > 3.4 * skull.radius ||
        own.box.max().y() > skull.centre.y() + 2.2 * skull.radius;
    const bool is_hat =
        cover.share > kWholeLayer && (has_brim_or_peak || cover.over_hair > kWholeLayer);
    layers.roles[piece] = is_hat ? Role::kHeadwear : Role::kHair;
  }
  for (int piece = 0; piece < std::ssize(is_present); ++piece) {
    const std::optional<Role>& named = surface.named[piece];
    if (piece != head && (named == Role::kHair || named == Role::kHeadwear))
      layers.roles[piece] = named;
  }
  for (const auto& [piece, share] : bare) {
    if (head < 0 || share > 0.05) layers.roles[piece] = Role::kSkin;
  }
  add_attached_pieces(surface, is_present, layers);
  return layers;
}

}  // namespace sinew
