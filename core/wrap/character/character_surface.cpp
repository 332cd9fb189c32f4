#include "core/wrap/character/character_surface.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/anatomy/face/face.h"
#include "core/anatomy/stored.h"
#include "core/geometry/errors.h"
#include "core/wrap/character/body_pieces.h"
#include "core/wrap/character/hidden_skin.h"
#include "core/wrap/neighbourhoods.h"

namespace sinew {
namespace {

constexpr double kSlightHeadDoubt = 0.05;
constexpr double kMostHeadDoubt = 0.5;

/// Those that shape fixes to a few millimetres. A brow, a chin or an ear is too round.
constexpr std::array kSharpFeatures = {"left_eye_inner",    "left_eye_outer",
                                       "left_upper_lid",    "left_lower_lid",
                                       "right_eye_inner",   "right_eye_outer",
                                       "right_upper_lid",   "right_lower_lid",
                                       "nose_bridge",       "nose",
                                       "nose_base",         "upper_lip",
                                       "lower_lip",         "left_mouth_corner",
                                       "right_mouth_corner"};
/// The chin is about this many skull radii from the skull's centre. A long face has a small skull.
constexpr double kChinDistance = 2.2;

std::optional<Vec3> unmasked_landmark(const CharacterSurface& character, const char* name) {
  std::optional<Vec3> place = character.anatomy.landmark(name);
  if (!place) return std::nullopt;
  Eigen::Index nearest = 0;
  (character.mesh.vertices.colwise() - *place).colwise().squaredNorm().minCoeff(&nearest);
  return character.is_masked[nearest] ? std::nullopt : place;
}

}  // namespace

Anatomy anatomy_for(const Geometry& geometry, const CleanMesh& cleaned, const Geometry* stored) {
  if (stored == nullptr) return anatomy_of(geometry, cleaned);
  std::optional<Anatomy> anatomy = read_anatomy(*stored);
  if (!anatomy || stored->corners != geometry.corners ||
      stored->element_count() != geometry.element_count()) {
    throw InputError(
        fmt::format("{}: it is not the anatomy of {}. Connect a find_anatomy of that mesh.",
                    stored->source, geometry.source));
  }
  return std::move(*anatomy);
}

Likeness likeness_of(const Anatomy& anatomy) {
  if (face_of(anatomy)) return Likeness::kPlain;
  // Any curved sheet is taken for a scalp, which has a skull and nothing else, and is in no doubt.
  const auto is_skin = [](Role role) { return role == Role::kSkin; };
  if (anatomy.facing_doubt == 0 && anatomy.head_doubt == 0 && anatomy.landmarks.size() == 3 &&
      std::ranges::all_of(anatomy.roles, is_skin))
    return Likeness::kNone;
  if (anatomy.head_doubt <= kSlightHeadDoubt) return Likeness::kPlain;
  return anatomy.head_doubt <= kMostHeadDoubt || anatomy.landmarks.contains("hips")
             ? Likeness::kLikely
             : Likeness::kNone;
}

std::optional<CharacterSurface> character_surface(const Geometry& geometry,
                                                  const CleanMesh& cleaned,
                                                  const Anatomy& anatomy) {
  CharacterSurface character{cleaned.mesh, anatomy};
  character.skull = anatomy.skull(geometry.source);
  if (const std::optional<Vec3> chin = anatomy.landmark("chin")) {
    character.skull.radius =
        std::max(character.skull.radius, (*chin - character.skull.centre).norm() / kChinDistance);
  }
  character.roles.reserve(cleaned.face_of_triangle.size());
  for (const int face : cleaned.face_of_triangle) character.roles.push_back(anatomy.roles[face]);
  choose_body(character);
  if (character.body.empty()) return std::nullopt;

  const std::vector<int> vertices = vertices_of(cleaned.mesh, character.body);
  character.is_hidden.resize(cleaned.mesh.vertex_count());
  character.is_masked.resize(cleaned.mesh.vertex_count());
  for (const int k : hidden_vertices(submesh(cleaned.mesh, character.body), character.skull))
    character.is_hidden[vertices[k]] = true;
  return character;
}

Similarity between_skulls(const Skull& from, const Skull& to) {
  return Similarity{to.axes.rotation(), to.radius, to.centre} *
         Similarity{from.axes.rotation(), from.radius, from.centre}.inverse();
}

PointPairs shared_facial_landmarks(const CharacterSurface& source, const CharacterSurface& target) {
  PointPairs pairs;
  for (const char* name : kSharpFeatures) {
    const std::optional<Vec3> from = unmasked_landmark(source, name);
    const std::optional<Vec3> to = unmasked_landmark(target, name);
    if (from && to) pairs.append({*from, *to});
  }
  return pairs;
}

}  // namespace sinew
