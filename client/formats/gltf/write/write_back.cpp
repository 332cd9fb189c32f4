#include <algorithm>

#include "client/formats/gltf/accessors.h"
#include "client/formats/gltf/materials.h"
#include "client/formats/gltf/nodes.h"
#include "client/formats/gltf/write/edits.h"
#include "client/formats/gltf/write/encoding.h"
#include "client/formats/gltf/write/primitives.h"
#include "client/formats/gltf/write/references.h"
#include "client/formats/gltf/write/vertices.h"
#include "client/formats/gltf/write/writers.h"
#include "core/geometry/surface_maps.h"

namespace sinew::formats::gltf {
namespace {

/// From a run's vertices to the scene, but for any instance's own transform.
Eigen::Affine3d place_of(const VertexRun& run, const Skeleton& of_skins, const Skeleton& of_nodes) {
  return run.skin >= 0 ? of_skins.skins[run.skin].to_scene
                       : of_nodes.joints[of_nodes.joint_of_node[run.node]].bind;
}

/// A node that is scaled to nothing shows none of the result, so its mesh stays as it is.
bool is_collapsed(const Eigen::Affine3d& place) { return place.linear().isZero(1e-9); }

/// The sets of UVs change together, and so do those of colours and alphas, as they allow no gap.
std::string family_of(const std::string& semantic) {
  if (semantic.starts_with(kAlpha) || semantic.starts_with("COLOR_")) return "COLOR";
  return semantic.starts_with("TEXCOORD_") ? "TEXCOORD" : semantic;
}

/// Puts a result into a document that has its selected parts, in its space.
class Patch {
 public:
  Patch(Document& document, const Geometry& result, const Writing& writing)
      : document_(document), result_(result), writing_(writing) {
    read_rest();
  }

  [[nodiscard]] bool fits() const {
    const Geometry& rest = rest_.character.mesh;
    return rest.kind == result_.kind && rest.point_count() == result_.point_count() &&
           rest.point_count() > 0 && rest.offsets == result_.offsets &&
           rest.corners == result_.corners && result_.basis == Basis::kLinear;
  }

  void reshape_skeleton() {
    follow_if_far();
    const Skeleton shown = read_skeleton(document_, Use::kGeometry);
    Subset live;
    const auto is_live = [&](const VertexRun& run) {
      return is_invertible(place_of(run, shown, shown));
    };
    for (const VertexRun& run : rest_.vertex_runs) {
      const int count = is_live(run) ? run.count : 0;
      for (int k = 0; k < count; ++k) live.points.push_back(run.first + k);
    }
    for (const ElementRun& run : rest_.element_runs) {
      const int end = is_live(rest_.vertex_runs[run.vertex_run]) ? run.end : 0;
      for (int k = run.first; k < end; ++k) live.elements.push_back(k);
    }
    unflatten_props(document_, rest_.skeleton);
    if (!live.points.empty()) move_joints(document_, rest_, result_, live);
  }

  void pose_skeleton(const NodePose& pose, const SpaceChange& placing) {
    bind_in_pose(document_, rest_.skeleton, pose, placing);
    for (const auto& [node, morphs] : rest_.morphs_of_node) {
      const std::vector<double> weights = morph_weights(document_, node);
      for (std::size_t k = 0; k < morphs.size(); ++k)
        rest_.character.morphs[morphs[k]].weight = weights[k];
    }
  }

  /// False if the document has instances, or what may name its nodes where Sinew cannot see.
  [[nodiscard]] bool bind_to(const Asset& worn) {
    if (!worn.rig || !can_renumber(document_.json, "nodes") ||
        extensions_in(document_.json).contains(kInstancing) || !deform_meshes(/*is_worn=*/true))
      return false;
    replace_rig(document_, rest_, worn.rig->character, worn, writing_);
    return true;
  }

  /// False if some node flattens its mesh, so that no vertices could give the result.
  [[nodiscard]] bool deform_meshes(bool is_worn = false) {
    const Skeleton moved = read_skeleton(document_, Use::kGeometry);
    Geometry still = rest_.character.mesh;
    for (const Morph& morph : rest_.character.morphs)
      still.points(Eigen::all, morph.points) += static_cast<float>(morph.weight) * morph.offsets;
    const Deformation deformation{result_, deformation_gradients(still, result_)};
    choose_attributes();
    document_.forget_claims();
    std::map<int, Json> lists;   // Each node's new primitives.
    std::map<int, Json> shared;  // For each run, a primitive with its new vertices.
    for (const ElementRun& elements : rest_.element_runs) {
      const VertexRun& run = rest_.vertex_runs[elements.vertex_run];
      const Eigen::Affine3d place = is_worn ? Eigen::Affine3d(Eigen::Translation3d(result_.origin))
                                            : place_of(run, rest_.skeleton, moved);
      if (is_collapsed(place) || run.count == 0) continue;
      if (!is_invertible(place)) return false;
      Json primitive = primitive_of(document_, run.node, elements.primitive);
      if (is_worn) unrig_primitive(primitive);
      const auto [vertices, is_new] = shared.try_emplace(elements.vertex_run, primitive);
      if (is_new) {
        deform_vertices(document_, run, place, deformation, vertices->second);
        add_changed_attributes(run, vertices->second);
      }
      for (const char* key : {"attributes", "targets"}) {
        if (primitive.contains(key)) primitive[key] = vertices->second[key];
      }
      keep_winding(elements, place, primitive);
      Json& list = lists.try_emplace(run.node, member(mesh_of(document_, run.node), "primitives"))
                       .first->second;
      (run.instance == 0 ? list[elements.primitive] : list.emplace_back()) = std::move(primitive);
    }
    return set_primitives(std::move(lists));
  }

 private:
  void read_rest() {
    Warnings ignored;
    rest_ = read_contents(document_, Use::kCharacter, result_.kind, ignored);
    std::set<int> nodes;
    for (const VertexRun& run : rest_.vertex_runs) nodes.insert(run.node);
    unshare_meshes(document_, nodes);
  }

  /// Vertices are floats, so a long way is better gone by the root nodes.
  void follow_if_far() {
    constexpr double kFar = 100;  // In sizes of the result.
    const Vec3 way = result_.position(0) - rest_.character.mesh.position(0);
    const Eigen::Vector3f size =
        result_.points.rowwise().maxCoeff() - result_.points.rowwise().minCoeff();
    if (way.norm() <= kFar * size.norm()) return;
    change_space(document_, {.offset = way});
    read_rest();
  }

  void choose_attributes() {
    const auto is_changed = [&](const Attribute& attribute) {
      const Attribute* old = rest_.character.mesh.find_attribute(attribute.name);
      return attribute.name != "normal" && attribute.name != kUnitAttribute &&
             attribute.name != "object" && attribute.name != "material" &&
             (old == nullptr || old->domain != attribute.domain || old->values != attribute.values);
    };
    std::set<std::string> lost;
    for (const Attribute& attribute : result_.attributes) {
      if (is_changed(attribute)) lost.insert(attribute.name);
    }
    if (lost.empty()) return;
    changed_ = storable_attributes(result_);
    std::set<std::string> families;
    for (const VertexAttribute& attribute : changed_) {
      if (lost.contains(attribute.name)) families.insert(family_of(attribute.semantic));
    }
    for (const VertexAttribute& attribute : changed_) {
      if (attribute.domain != Domain::kPoint) families.erase(family_of(attribute.semantic));
    }
    // The materials would scale new UVs as they did the quantised ones.
    for (const VertexRun& run : rest_.vertex_runs) {
      if (!quantised_uv_ranges(document_, primitive_of(document_, run.node, run.primitives[0]))
               .empty())
        families.erase("TEXCOORD");
    }
    std::erase_if(changed_,
                  [&](const auto& own) { return !families.contains(family_of(own.semantic)); });
    for (const VertexAttribute& attribute : changed_) lost.erase(attribute.name);
    if (lost.empty()) return;
    warn(writing_, "this format cannot hold the attributes " +
                       printable(fmt::to_string(fmt::join(lost, ", "))));
  }

  void add_changed_attributes(const VertexRun& run, Json& primitive) {
    std::map<std::string, Eigen::MatrixXf> values;
    for (const VertexAttribute& attribute : changed_)
      values[attribute.semantic] = attribute.values.middleCols(run.first, run.count);
    add_vertex_values(document_, std::move(values), primitive["attributes"]);
  }

  /// A mirror reverses faces, and that of an instance is now in the vertices.
  void keep_winding(const ElementRun& elements, const Eigen::Affine3d& place, Json& primitive) {
    const VertexRun& run = rest_.vertex_runs[elements.vertex_run];
    const bool is_mirrored = place.linear().determinant() < 0;
    if (result_.kind != Kind::kMesh || elements.first == elements.end ||
        is_mirrored == (run.to_scene.linear().determinant() < 0))
      return;
    std::vector<int> corners(result_.corners.begin() + result_.offsets[elements.first],
                             result_.corners.begin() + result_.offsets[elements.end]);
    for (int& corner : corners) corner -= run.first;
    for (std::size_t k = 0; k < corners.size() && is_mirrored; k += 3)
      std::swap(corners[k + 1], corners[k + 2]);
    primitive["indices"] = add_elements(document_, integer_elements(corners, 1, kUint32));
    primitive.erase("mode");
  }

  [[nodiscard]] bool set_primitives(std::map<int, Json> lists) {
    const auto has_other_kinds = [&](int node) {
      return std::ranges::any_of(list_in(mesh_of(document_, node), "primitives"),
                                 [&](const Json& own) { return kind_of(own) != result_.kind; });
    };
    bool had_instances = false;
    for (auto& [index, list] : lists) {
      Json& node = document_.item("nodes", index);
      if (has_extension(node, kInstancing)) {
        if (has_other_kinds(index)) return false;
        had_instances = true;
        erase_extension(node, kInstancing);
      }
      document_.item("meshes", index_in(node, "mesh"))["primitives"] = std::move(list);
    }
    if (had_instances)
      warn(writing_, "each instance has a shape of its own now, so they are no longer instances");
    if (std::ranges::any_of(rest_.skeleton.mesh_nodes, has_other_kinds))
      warn(writing_, "the input mixes faces, lines or points, and only one kind is deformed");
    return true;
  }

  Document& document_;
  const Geometry& result_;
  const Writing& writing_;
  Contents rest_;
  std::vector<VertexAttribute> changed_;
};

std::optional<OutputFile> patched(const WriteBack& job, const Writing& writing) {
  const Origin& origin = job.origin;
  Document document(origin.source.path);
  Pruner pruner(document.json);
  std::optional<NodePose> pose;
  if (job.seconds && origin.asset.rig)
    pose = pose_at(document, origin.asset.rig->character, *job.seconds);
  keep_parts(document, origin.source.parts);
  repair(document, writing);
  change_space(document, job.placing);
  Patch patch(document, job.result, writing);
  if (!patch.fits()) return std::nullopt;
  if (job.worn != nullptr)
    return patch.bind_to(*job.worn) ? std::optional(encode(document, writing)) : std::nullopt;
  if (pose) {
    patch.pose_skeleton(*pose, job.placing);
  } else {
    patch.reshape_skeleton();
  }
  if (!patch.deform_meshes()) return std::nullopt;
  pruner.prune();
  return encode(document, writing);
}

}  // namespace

std::optional<OutputFile> write_back(const WriteBack& result, const Writing& writing) {
  Warnings warnings;  // They apply only if it succeeds.
  std::optional<OutputFile> file = naming_the_file(result.origin.source.path, [&] {
    return patched(result, {writing.path, warnings});
  });
  if (file) writing.warnings.insert(writing.warnings.end(), warnings.begin(), warnings.end());
  return file;
}

}  // namespace sinew::formats::gltf
