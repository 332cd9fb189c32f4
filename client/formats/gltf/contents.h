#pragma once

#include "client/formats/asset.h"
#include "client/formats/formats.h"
#include "client/formats/gltf/skeleton.h"

// What a document's default scene shows, and where in the document each piece of it came from.
namespace sinew::formats::gltf {

enum Mode : int { kDots, kLines, kLineLoop, kLineStrip, kTriangles, kTriangleStrip, kTriangleFan };

/// The vertices of one instance of a node's mesh that one or more of its primitives use.
struct VertexRun {
  int node = 0;
  int instance = 0;
  std::vector<int> primitives;
  int skin = -1;  ///< If it is not skinned, it follows its node.
  Eigen::Affine3d to_scene = Eigen::Affine3d::Identity();
  int first = 0;  ///< Of the geometry's points.
  int count = 0;
};

/// The faces or curves that one primitive gave.
struct ElementRun {
  int vertex_run = 0;
  int primitive = 0;
  int first = 0;
  int end = 0;
};

struct Contents {
  Skeleton skeleton;
  Character character;  ///< With no channels.
  std::vector<VertexRun> vertex_runs;
  std::vector<ElementRun> element_runs;
  std::map<int, std::vector<int>> morphs_of_node;  ///< The character's morph for each target.
};

/// Takes primitives of the preferred kind, or else of another.
[[nodiscard]] Contents read_contents(const Document& document, Use use, Kind preferred,
                                     Warnings& warnings);

[[nodiscard]] Kind kind_of(const Json& primitive);
[[nodiscard]] const Json& mesh_of(const Document& document, int node);
[[nodiscard]] const Json& primitive_of(const Document& document, int node, int index);
/// Its indices, or else all of its `count` vertices in turn.
[[nodiscard]] std::vector<int> indices_of(const Document& document, const Json& primitive,
                                          int count);
/// The default weights of a node's morph targets, one for each.
[[nodiscard]] std::vector<double> morph_weights(const Document& document, int node);
/// The accessors of each set of four joints, and of their weights.
[[nodiscard]] std::vector<std::pair<int, int>> weight_sets(const Json& primitive);
/// Sinew's name for a vertex attribute, or nothing if geometry does not carry it.
[[nodiscard]] std::string name_of_semantic(std::string_view semantic);

// The steps of `read_contents` after the points and elements.
void read_attributes(const Document& document, Contents& contents);
void read_weights(const Document& document, Contents& contents, Warnings& warnings);
/// Targets of one name become one morph, if their nodes weight them alike in every clip.
void read_morphs(const Document& document, Contents& contents);

[[nodiscard]] std::vector<Channel> read_channels(const Document& document, const Json& animation,
                                                 const Contents& contents,
                                                 std::optional<Channel::Target> only = {});
[[nodiscard]] std::vector<std::string> clip_names(const Document& document);

/// What only glTF can keep, but for what `read_materials` finds.
[[nodiscard]] std::vector<Extra> read_extras(const Document& document, const Skeleton& skeleton,
                                             bool has_rig);

}  // namespace sinew::formats::gltf
