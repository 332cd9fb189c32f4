#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry/character.h"
#include "core/geometry/report.h"
#include "core/mesh/triangle_mesh.h"

namespace sinew {

/// What a face of a character is.
enum class Role {
  kSkin,
  kInner,     ///< Eyes, teeth, lashes and whatever else lies in or on the face.
  kHair,      ///< The character's own, which a wig replaces.
  kHeadwear,  ///< A hat, a helmet or a hood.
  kWorn,      ///< Clothes, and horns or ears that are pieces of their own.
  kCarried,
  kFloor,
  kIgnored,  ///< Such as a collision proxy.
};
constexpr std::array kRoleNames = {"skin", "inner",   "hair",  "headwear",
                                   "worn", "carried", "floor", "ignored"};

struct Ball {
  Vec3 centre = Vec3::Zero();
  double radius = 0;
};

/// The largest ball in the cranium, and how the head is held.
struct Skull : Ball {
  Axes axes;
};

// The landmarks that every anatomy has. The last two are a radius from the first.
constexpr const char* kSkullCentre = "skull";
constexpr const char* kSkullTop = "skull_top";
constexpr const char* kSkullFront = "skull_front";
/// The next likeliest skull, if it is about as likely.
constexpr const char* kRivalHead = "rival_head";
/// As a hint: any place on or in the head.
constexpr const char* kOnHead = "head";

/// Throws InputError, naming `source`, if the three lie in a line.
[[nodiscard]] Skull skull_through(const Vec3& centre, const Vec3& top, const Vec3& front,
                                  const std::string& source);

/// What a character is made of, in the space of its mesh.
struct Anatomy {
  std::vector<Role> roles;  ///< Of each face.
  /// Those that were found, of the ones that docs/anatomy.md lists.
  std::map<std::string, Vec3> landmarks;
  /// From 0 to 1: that the skull is not a head's, or that there is another as likely.
  double head_doubt = 0;
  /// 0 if it was stated which way the head faces, and 1 if even its up axis seems wrong.
  double facing_doubt = 0;

  [[nodiscard]] Skull skull(const std::string& source) const {
    return skull_through(landmarks.at(kSkullCentre), landmarks.at(kSkullTop),
                         landmarks.at(kSkullFront), source);
  }
  [[nodiscard]] std::optional<Vec3> landmark(const std::string& name) const {
    const auto found = landmarks.find(name);
    return found != landmarks.end() ? std::optional(found->second) : std::nullopt;
  }
};

/// The figures "head_doubt" and "facing_doubt". `input` is the node's name for the character.
[[nodiscard]] Report judge_anatomy(const Anatomy& anatomy, const std::string& source,
                                   const std::string& input);

/// What is known of a character beside its mesh. None of it is owned.
struct AnatomyHints {
  /// With the mesh's points, in any pose.
  const Character* rig = nullptr;
  /// Empty, or for each face what the user says that it is.
  std::vector<std::optional<Role>> roles;
  /// They take the place of those that would be found.
  std::map<std::string, Vec3> landmarks;
  // Whether each of the mesh's axes was stated, and is not just a default.
  bool keeps_up = false;
  bool keeps_facing = false;
};

/// Weighs the evidence of shape, parts, names and rig, and needs only the first. `cleaned` is that
/// of `mesh`. Throws InputError if the hints leave no skin.
[[nodiscard]] Anatomy find_anatomy(const Geometry& mesh, const CleanMesh& cleaned,
                                   const AnatomyHints& hints = {});

}  // namespace sinew
