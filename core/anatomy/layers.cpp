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
constexpr double kCrownHeight = 0.85;
constexpr double kCheekHeight = -0.3;
/// A piece that is the only cover of this much of the scalp serves as its skin.
constexpr double kLeastSkin = 0.05;
/// The least area of an inner wall over the scalp. The folds of ears have less.
constexpr double kLeastLining = 0.4;
/// A skull with more of its scalp missing has none.
constexpr double kMostOpen = 0.15;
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

/// What some pieces enclose around the blob.
Solid solid_around(const Surface& surface, const std::vector<int>& pieces, const Ball& blob) {
  std::vector<int> triangles;
  for (const int piece : pieces)
    std::ranges::copy(surface.pieces.all[piece].triangles, std::back_inserter(triangles));
  const Vec3 reach = Vec3::Constant(2.5 * blob.radius);
  return {surface.mesh,
          triangles,
          {blob.centre - reach, blob.centre + reach},
          blob.radius / kVoxelsInRadius,
          kHeadViews};
}

/// Its ball, in the blob or just under it.
Ball ball_within(const Solid& solid, const Ball& blob) {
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
    if (worth <= most + 1e-4 * solid.voxel()) continue;  // Rounding must not break a tie.
    most = worth;
    best = {solid.centre(cell), solid.depth(cell)};
  }
  return best;
}

/// Whether a piece narrows under its ball, as a head does. The stump of a neck only widens.
bool narrows_under(const LayerRays& rays, int piece, const Ball& ball) {
  constexpr int kSpokes = 8;
  for (const double depth : {0.75, 1.0, 1.25, 1.5, 1.75, 2.0}) {
    const Ball lower{ball.centre - depth * ball.radius * Vec3::UnitY(), ball.radius};
    std::vector<double> reaches(kSpokes);
    for (int k = 0; k < kSpokes; ++k) {
      const double angle = 2 * std::numbers::pi * k / kSpokes;
      const Crossings crossings = rays.cast(lower, {std::cos(angle), 0, std::sin(angle)});
      const auto wall = std::ranges::find(crossings, piece, &Crossing::piece);
      if (wall != crossings.end()) reaches[k] = wall->distance;
    }
    if (percentile(std::move(reaches), 0.5) < 0.9) return true;
  }
  return false;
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
  parallel_for(static_cast<int>(pieces.size()), 1, [&](int k) {
    const Ball ball = ball_within(solid_around(surface, {pieces[k]}, blob), blob);
    if (!lies_in(ball, blob)) return;
    if (ball.centre.y() > blob.centre.y() - blob.radius / 2 || narrows_under(rays, pieces[k], ball))
      balls[k] = ball;
  });
  std::pair<int, Ball> best = {-1, blob};
  double lowest = HUGE_VAL;
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    const std::optional<Role>& named = surface.named[pieces[k]];
    if (balls[k].radius == 0 || named == Role::kHair || named == Role::kHeadwear) continue;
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
  double on_crown = 0;  // As a share of the crown.
};

/// What rays from the centre of a skull meet. Shares are of those that go to the scalp.
struct Scalp {
  int head = -1;
  std::map<int, double> bare;  // Where the head's piece is absent, the innermost of the others.
  std::map<int, Cover> covers;
  double covered = 0;
  double open = 0;

  [[nodiscard]] std::vector<int> skin() const {
    std::vector<int> pieces;
    if (head >= 0) pieces.push_back(head);
    for (const auto& [piece, share] : bare) {
      if (head < 0 || share > kLeastSkin) pieces.push_back(piece);
    }
    return pieces;
  }
};

Scalp survey_scalp(const LayerRays& rays, int head, const Ball& skull) {
  static const Positions kDirections = sphere_directions(kLayerRays);
  const auto share_over = [](double height) {
    return 1 / static_cast<double>((kDirections.row(1).array() > height).count());
  };
  const double share = share_over(kScalpHeight);
  const double crown_share = share_over(kCrownHeight);
  Scalp scalp{head};
  for (const auto& direction : kDirections.colwise()) {
    if (head >= 0 && direction.y() < kCheekHeight) break;
    const bool is_scalp = direction.y() > kScalpHeight;
    const Crossings crossings = rays.cast(skull, direction);
    auto skin = std::ranges::find(crossings, head, &Crossing::piece);
    if (skin == crossings.end()) {
      skin =
          std::ranges::find_if(crossings, [](const Crossing& own) { return own.distance > 0.85; });
      if (skin != crossings.end() && skin->distance < 2.5) scalp.bare[skin->piece] += share;
    }
    if (is_scalp && crossings.empty()) scalp.open += share;
    if (skin == crossings.end() || !is_scalp) continue;
    std::map<int, double> heights;
    for (auto own = skin + 1; own != crossings.end(); ++own) {
      if (own->piece == skin->piece) continue;
      if (!heights.empty() && !heights.contains(own->piece))
        scalp.covers[own->piece].over_hair += share;
      heights[own->piece] = own->distance - skin->distance;
    }
    for (const auto& [piece, height] : heights) {
      Cover& cover = scalp.covers[piece];
      cover.share += share;
      cover.height += height * share;
      if (direction.y() > kCrownHeight) cover.on_crown += crown_share;
    }
    scalp.covered += heights.empty() ? 0 : share;
  }
  return scalp;
}

/// Hair, headwear, or nothing for a piece that only happens to be over the scalp.
std::optional<Role> role_of_cover(const Piece& piece, const Cover& cover, const Scalp& scalp,
                                  const Ball& skull) {
  const Vec3 offset = (piece.centroid - skull.centre) / skull.radius;
  const Vec3 sizes = piece.box.sizes() / skull.radius;
  const double width = std::min(sizes.x(), sizes.z());
  // A raised arm or a wing passes over the head too, but reaches far below it.
  const bool is_on_head = offset.y() > -0.2 && offset.norm() < 3;
  if (scalp.covered < kLeastCover) {
    const bool is_small_hat = is_on_head && cover.on_crown > 0.5 && width > 1;
    return is_small_hat ? std::optional(Role::kHeadwear) : std::nullopt;
  }
  const bool may_be_eye = sizes.norm() < 0.7 && offset.y() < 0.6 && offset.norm() < 1.3;
  if (may_be_eye || !(is_on_head || cover.height < cover.share)) return std::nullopt;
  const bool has_brim_or_peak =
      width > 3.4 || piece.box.max().y() > skull.centre.y() + 2.2 * skull.radius;
  const bool is_hat =
      cover.share > kWholeLayer && (has_brim_or_peak || cover.over_hair > kWholeLayer);
  return is_hat ? Role::kHeadwear : Role::kHair;
}

/// The triangles that face the skull's centre from under more of their piece, in each piece of the
/// skin that has many such. A head that is one piece has none.
std::vector<int> lining_of(const Surface& surface, const LayerRays& rays, const Scalp& scalp,
                           const Ball& skull) {
  const std::vector<int> skin = scalp.skin();
  std::vector<int> lining;
  for (const int piece : skin) {
    if (skin.size() == 1 || surface.stated[piece]) continue;
    std::vector<int> own;
    double over_scalp = 0;
    for (const int t : surface.pieces.all[piece].triangles) {
      const Vec3 offset = (surface.mesh.centre(t) - skull.centre) / skull.radius;
      const Vec3 area = surface.mesh.vector_area(t);
      if (offset.norm() > 2 || area.dot(offset) > 0) continue;
      const auto is_over = [&](const Crossing& other) {
        return other.piece == piece && other.distance > offset.norm() + 0.01;
      };
      if (std::ranges::none_of(rays.cast(skull, offset.normalized()), is_over)) continue;
      own.push_back(t);
      if (offset.normalized().y() > kScalpHeight) over_scalp += area.norm();
    }
    if (over_scalp > kLeastLining * square(skull.radius))
      lining.insert(lining.end(), own.begin(), own.end());
  }
  return lining;
}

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
  auto [head, skull] = head_piece(surface, is_present, rays, blob);
  Scalp scalp = survey_scalp(rays, head, skull);
  // A small ball with nothing to peel off it lies in the thickness of a hood or of hair.
  if (skull.radius < 0.8 * blob.radius && scalp.covered < kLeastCover) {
    head = -1;
    skull = blob;
    scalp = survey_scalp(rays, head, skull);
  }
  // A face and the hair or hood that is the only cover of its skull enclose it together.
  if (const std::vector<int> skin = scalp.skin(); skin.size() > 1) {
    const Ball whole = ball_within(solid_around(surface, skin, blob), blob);
    if (whole.radius > (head >= 0 ? 1.1 : 0.7) * skull.radius && lies_in(whole, blob)) {
      skull = whole;
      scalp = survey_scalp(rays, head, skull);
    }
  }

  HeadLayers layers{skull, std::vector<std::optional<Role>>(is_present.size()),
                    lining_of(surface, rays, scalp, skull), scalp.open < kMostOpen};
  for (const auto& [piece, cover] : scalp.covers) {
    const std::optional<Role> role = role_of_cover(surface.pieces.all[piece], cover, scalp, skull);
    if (!surface.named[piece]) layers.roles[piece] = role;
    // A hood or a beret may be named with the other clothes.
    if (surface.named[piece] == Role::kWorn && role && cover.on_crown > 0.5)
      layers.roles[piece] = Role::kHeadwear;
  }
  for (int piece = 0; piece < std::ssize(is_present); ++piece) {
    const std::optional<Role>& named = surface.named[piece];
    if (named == Role::kHair || named == Role::kHeadwear) layers.roles[piece] = named;
  }
  for (const int piece : scalp.skin()) layers.roles[piece] = Role::kSkin;
  add_attached_pieces(surface, is_present, layers);
  return layers;
}

}  // namespace sinew
