#include "core/wrap/wrap_side.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/geometry/errors.h"
#include "core/wrap/character/limb_pairs.h"
#include "core/wrap/masks.h"

namespace sinew {

WrapSide::WrapSide(const Geometry& given, const Geometry* mask,
                   const std::vector<std::string>& names)
    : geometry(given),
      cleaned(clean(given)),
      masked(masked_corners(given, cleaned, mask, names)),
      in_play(cleaned.mesh.triangle_count()) {
  std::iota(in_play.begin(), in_play.end(), 0);
  unmasked = unmasked_of(in_play, masked);
  if (unmasked.empty())
    throw InputError(fmt::format("{}: all of it is masked. Mask less.", given.source));
}

std::vector<int> WrapSide::unmasked_of(const std::vector<int>& triangles,
                                       const Eigen::Matrix3Xd& corners) const {
  std::vector<int> kept;
  std::ranges::copy_if(triangles, std::back_inserter(kept), [&](int t) {
    return corners.col(t).mean() < 0.5 && !cleaned.mesh.vector_area(t).isZero(0);
  });
  return kept;
}

void WrapSide::use_anatomy(const Anatomy& anatomy, bool is_source, bool needs_limbs) {
  std::optional<CharacterSurface> found = character_surface(geometry, cleaned, anatomy);
  if (!found) return;
  const Eigen::Matrix3Xi& triangles = cleaned.mesh.triangles;
  Eigen::Matrix3Xd corners = masked;
  found->is_masked.assign(found->is_masked.size(), true);
  for (Eigen::Index k = 0; k < triangles.size(); ++k) {
    if (masked(k) < 0.5) found->is_masked[triangles(k)] = false;
    if (found->is_hidden[triangles(k)]) corners(k) = 1;
  }
  std::vector<int> own = found->body;
  if (is_source) std::erase_if(own, [&](int t) { return found->roles[t] != Role::kSkin; });
  std::vector<int> open = unmasked_of(own, corners);
  // Whoever masks all the skin means to wrap the rest, such as a hat.
  if (open.empty()) return;
  if (!has_limbs(body.emplace(character.emplace(std::move(*found))))) body.reset();
  if (needs_limbs && !body) return character.reset();
  masked = std::move(corners);
  in_play = std::move(own);
  unmasked = std::move(open);
}

void WrapSide::reveal(const std::vector<int>& triangles) {
  if (!character) return;
  const Eigen::Matrix3Xi& corners = cleaned.mesh.triangles;
  for (const int t : triangles) {
    for (const int vertex : corners.col(t)) character->is_hidden[vertex] = false;
  }
  for (Eigen::Index k = 0; k < corners.size(); ++k) {
    if (!character->is_hidden[corners(k)]) masked(k) = masked_by_user_(k);
  }
  unmasked = unmasked_of(in_play, masked);
}

std::vector<int> WrapSide::skin_triangles(double loose_share) const {
  const TriangleMesh& mesh = cleaned.mesh;
  const auto [piece_of, count] = vertex_pieces(mesh);
  Eigen::VectorXd areas = Eigen::VectorXd::Zero(count);
  for (const int t : unmasked) areas[piece_of[mesh.triangles(0, t)]] += mesh.vector_area(t).norm();
  const double least = loose_share * areas.maxCoeff();
  std::vector<int> skin;
  for (const int t : in_play) {
    if (areas[piece_of[mesh.triangles(0, t)]] > least) skin.push_back(t);
  }
  return skin;
}

TriangleMesh WrapSide::unmasked_skin(double loose_share) const {
  std::vector<int> both;
  std::ranges::set_intersection(skin_triangles(loose_share), unmasked, std::back_inserter(both));
  return submesh(cleaned.mesh, both);
}

}  // namespace sinew
