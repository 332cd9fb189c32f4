#include "core/creature/autorig/flesh.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numbers>

#include "core/base/scalar.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

constexpr int kSectionRays = 16;
constexpr int kLeastSectionHits = 11;
constexpr double kLoosePieceArea = 0.01;  // A share of all the skin.

[[noreturn]] void refuse_as_skinless(const Character& character, const char* found) {
  throw InputError(
      fmt::format("{}: the character has no skin: {}. Export it with a mesh that is "
                  "weighted to its skeleton.",
                  character.source, found));
}

CleanMesh cleaned_flesh(const Character& character) {
  if (character.mesh.kind != Kind::kMesh || character.mesh.element_count() == 0)
    refuse_as_skinless(character, "it has no mesh");
  if (character.joints.empty() || character.weights.size() == 0)
    refuse_as_skinless(character, "its mesh has no weights");
  validate(character);
  return clean(character.mesh);
}

double joint_weight(const Character& character, int point, int joint) {
  return (character.influences.col(point).array() == joint)
      .select(character.weights.col(point).array(), 0.0F)
      .sum();
}

bool face_bends(const Character& character, int face) {
  const auto points = character.mesh.element(face);
  for (const int point : points) {
    for (const int joint : character.influences.col(point)) {
      const double change =
          joint_weight(character, point, joint) - joint_weight(character, points[0], joint);
      if (std::abs(change) > 1e-4) return true;
    }
  }
  return false;
}

}  // namespace

Flesh::Flesh(const Character& character)
    : clean(cleaned_flesh(character)),
      areas(vertex_areas(clean.mesh)),
      ray_caster_(bounds(clean.mesh.vertices)) {
  const TriangleMesh& mesh = clean.mesh;
  const int count = mesh.vertex_count();
  point.resize(count);
  for (int p = character.mesh.point_count() - 1; p >= 0; --p)
    if (clean.vertex_of_point[p] >= 0) point[clean.vertex_of_point[p]] = p;

  const auto [piece, piece_count] = vertex_pieces(mesh);
  std::vector<bool> bends(piece_count);
  std::vector<double> piece_area(piece_count);
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    const int own = piece[mesh.triangles(0, t)];
    piece_area[own] += mesh.vector_area(t).norm();
    if (!bends[own]) bends[own] = face_bends(character, clean.face_of_triangle[t]);
  }
  std::vector<int> skin;
  for (int v = 0; v < count; ++v)
    if (bends[piece[v]]) skin.push_back(v);
  if (skin.empty()) refuse_as_skinless(character, "every part of its mesh is rigid");

  const double skin_area = areas(skin).sum();
  main_joint.resize(count);
  is_rigid.resize(count);
  is_loose.resize(count);
  for (int v = 0; v < count; ++v) {
    int heaviest = 0;
    character.weights.col(point[v]).maxCoeff(&heaviest);
    main_joint[v] = character.influences(heaviest, point[v]);
    is_rigid[v] = !bends[piece[v]];
    is_loose[v] = piece_area[piece[v]] < kLoosePieceArea * skin_area;
  }

  const Positions places = mesh.vertices(Eigen::all, skin);
  int end = 0;
  for (int sweep = 0; sweep < 3; ++sweep)
    size = (places.colwise() - Vec3(places.col(end))).colwise().norm().maxCoeff(&end);

  ray_caster_.add_triangles(mesh);
  ray_caster_.commit();
}

double Flesh::depth(const Vec3& from, const Vec3& direction, double reach) const {
  const std::optional<RayHit> hit = ray_caster_.trace(from, direction, reach);
  return hit ? hit->distance : reach;
}

std::optional<FleshSection> Flesh::section(const Vec3& through, const Vec3& along,
                                           const Vec3& across, double reach) const {
  FleshSection cut{through};
  std::array<Vec3, kSectionRays> directions;
  for (int k = 0; k < kSectionRays; ++k)
    directions[k] = Eigen::AngleAxisd(2 * std::numbers::pi * k / kSectionRays, along) * across;
  std::vector<double> depths(kSectionRays);
  for (int round = 0; round < 4; ++round) {
    int hits = 0;
    for (int k = 0; k < kSectionRays; ++k) {
      depths[k] = depth(cut.centre, directions[k], reach);
      hits += depths[k] < reach ? 1 : 0;
    }
    cut.radius = percentile(depths, 0.5);
    if (hits < kLeastSectionHits || cut.radius <= 0) return std::nullopt;
    // Where a limb meets the trunk, some rays run far into it and must not draw the centre along.
    for (int k = 0; k < kSectionRays; ++k)
      cut.centre += directions[k] * std::min(depths[k], 1.3 * cut.radius) * 1.5 / kSectionRays;
  }
  return cut;
}

}  // namespace sinew
