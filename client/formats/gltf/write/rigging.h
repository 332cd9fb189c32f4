#pragma once

#include <vector>

#include "client/formats/asset.h"
#include "client/formats/gltf/document.h"

// Gives a document that has no nodes yet a scene, and a character's rig.
namespace sinew::formats::gltf {

/// A node whose mesh has one run of a geometry's points, about that geometry's origin.
struct NewObject {
  /// Those that one or more primitives share.
  struct Vertices {
    std::vector<int> points;      ///< Of each, counted from `first`.
    std::vector<int> primitives;  ///< Empty means all.
  };

  int node = 0;
  int mesh = 0;
  int first = 0;  ///< Of the whole geometry's points.
  int count = 0;  ///< Of its own points.
  std::vector<Vertices> vertices;
};

void add_scene(Document& document);
int add_root(Document& document, Json node);

/// They must be the first nodes. Returns how many the skin has: if some point has no weight, the
/// last is one that is still.
[[nodiscard]] int add_joints(Document& document, const Character& character);

/// The skin, the morph targets, and `asset.clips` or else the character's own channels.
void add_rig(Document& document, const Character& character, const Asset& asset,
             const std::vector<NewObject>& objects, int joint_count);

}  // namespace sinew::formats::gltf
