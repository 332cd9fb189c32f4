#include <algorithm>
#include <numeric>

#include "client/formats/codecs.h"
#include "client/formats/files.h"
#include "client/formats/gltf/file.h"
#include "client/formats/text.h"

namespace sinew::formats {
namespace {

/// Points of one node, which several of its primitives may share.
struct GltfPart {
  int node = 0;
  const tinygltf::Primitive* primitive = nullptr;
  const GltfSkin* skin = nullptr;
  Eigen::Affine3d to_scene;
  int first = 0;
  Positions positions;

  [[nodiscard]] int count() const { return static_cast<int>(positions.cols()); }
};

Kind kind_of_primitive(const tinygltf::Primitive& primitive) {
  if (primitive.mode == TINYGLTF_MODE_POINTS) return Kind::kPoints;
  return primitive.mode < TINYGLTF_MODE_TRIANGLES ? Kind::kCurves : Kind::kMesh;
}

/// Empty for those that are not kept.
std::string name_of_semantic(const std::string& semantic) {
  if (semantic == "NORMAL") return "normal";
  if (semantic == "TEXCOORD_0") return "uv";
  if (semantic == "COLOR_0") return "color";
  if (semantic.starts_with("TEXCOORD_")) return "uv_" + printable(semantic.substr(9));
  if (semantic.starts_with("COLOR_")) return "color_" + printable(semantic.substr(6));
  return semantic.starts_with('_') ? lower_case(printable(semantic.substr(1))) : "";
}

/// By semantic: the offset in u and v, and then the scale.
using GltfUvMaps = std::map<std::string, std::array<double, 4>>;

/// Quantised UVs get their range back from the transform of the first texture that uses them.
GltfUvMaps quantised_uv_maps(const tinygltf::Model& model, const tinygltf::Primitive& primitive) {
  GltfUvMaps maps;
  if (std::ranges::count(model.extensionsUsed, "KHR_mesh_quantization") +
              std::ranges::count(model.extensionsRequired, "KHR_mesh_quantization") ==
          0 ||
      primitive.material < 0 || primitive.material >= std::ssize(model.materials))
    return maps;
  const auto add = [&](const auto& texture) {
    const auto found = texture.extensions.find("KHR_texture_transform");
    if (found == texture.extensions.end()) return;
    const tinygltf::Value& transform = found->second;
    const auto number = [&](const char* key, int index, double usual) {
      if (!transform.Has(key) || transform.Get(key).ArrayLen() != 2) return usual;
      return transform.Get(key).Get(index).GetNumberAsDouble();
    };
    const int set = transform.Has("texCoord") ? transform.Get("texCoord").template Get<int>()
                                              : texture.texCoord;
    maps.try_emplace(fmt::format("TEXCOORD_{}", set),
                     std::array{number("offset", 0, 0), number("offset", 1, 0),
                                number("scale", 0, 1), number("scale", 1, 1)});
  };
  const tinygltf::Material& material = model.materials[primitive.material];
  add(material.pbrMetallicRoughness.baseColorTexture);
  add(material.pbrMetallicRoughness.metallicRoughnessTexture);
  add(material.normalTexture);
  add(material.occlusionTexture);
  add(material.emissiveTexture);
  return maps;
}

class MeshReader {
 public:
  MeshReader(GltfFile& file, const GltfSkeleton& skeleton, Character& character, Warnings& warnings)
      : file_(file),
        model_(file.model()),
        skeleton_(skeleton),
        character_(character),
        mesh_(character.mesh),
        warnings_(warnings),
        morph_ranges_(model_.nodes.size()) {}

  std::vector<GltfMorphRange> read(Kind preferred) && {
    choose_kind(preferred);
    for (const int node : skeleton_.mesh_nodes) add_node(node);
    if (parts_.size() == 1) {
      mesh_.set_positions(parts_[0].positions);
    } else {
      Positions positions(3, point_count_);
      for (const GltfPart& part : parts_)
        positions.middleCols(part.first, part.count()) = part.positions;
      mesh_.set_positions(positions);
    }
    for (const GltfPart& part : parts_) add_attributes(part);
    if (mesh_.element_count() > 0) {
      mesh_.set_attribute({"object", Domain::kElement, 1, objects_, object_names_});
      add_materials();
    }
    add_weights();
    return std::move(morph_ranges_);
  }

 private:
  [[nodiscard]] const tinygltf::Mesh& mesh_of(int node) const {
    return file_.item(model_.meshes, model_.nodes[node].mesh, "mesh");
  }

  void warn(const std::string& text) { warnings_.push_back(file_.name() + ": " + text); }

  void choose_kind(Kind preferred) {
    std::set<Kind> kinds;
    for (const int node : skeleton_.mesh_nodes) {
      file_.claim(64 * std::ssize(mesh_of(node).primitives));
      for (const tinygltf::Primitive& primitive : mesh_of(node).primitives) {
        if (primitive.mode < 0 || primitive.mode > TINYGLTF_MODE_TRIANGLE_FAN)
          file_.refuse(fmt::format("node {} has the unknown mode {}", node, primitive.mode));
        if (primitive.attributes.contains("POSITION")) kinds.insert(kind_of_primitive(primitive));
      }
    }
    mesh_.kind = kinds.empty() || kinds.contains(preferred) ? preferred : *kinds.rbegin();
    if (kinds.size() < 2) return;
    constexpr std::array kKindNames = {"points", "lines", "faces"};
    warn(fmt::format("it mixes faces, lines or points. Only its {} were read.",
                     kKindNames[static_cast<int>(mesh_.kind)]));
  }

  void add_node(int index) {
    const tinygltf::Node& node = model_.nodes[index];
    const auto first_part = std::ssize(parts_);
    for (const tinygltf::Primitive& primitive : mesh_of(index).primitives) {
      if (!primitive.attributes.contains("POSITION") || kind_of_primitive(primitive) != mesh_.kind)
        continue;
      const auto shared = std::find_if(parts_.begin() + first_part, parts_.end(), [&](auto& part) {
        return part.primitive->attributes == primitive.attributes &&
               part.primitive->targets == primitive.targets &&
               quantised_uv_maps(model_, *part.primitive) == quantised_uv_maps(model_, primitive);
      });
      add_elements(shared != parts_.end() ? *shared : add_part(index, primitive), primitive);
      materials_.resize(mesh_.element_count(), primitive.material);
    }
    if (first_part == std::ssize(parts_)) return;
    objects_.resize(mesh_.element_count(), static_cast<int>(object_names_.size()));
    // A rigid part has its joint's name, so that another skeleton can carry it.
    const int joint = skeleton_.joint_of_node[index];
    object_names_.push_back(unique_objects_.take(joint >= 0 && !node.name.empty()
                                                     ? skeleton_.joints[joint].name
                                                 : node.name.empty() ? mesh_of(index).name
                                                                     : node.name,
                                                 fmt::format("node_{}", index)));
    add_morphs(index, std::span(parts_).subspan(first_part));
  }

  const GltfPart& add_part(int node, const tinygltf::Primitive& primitive) {
    const int skin = model_.nodes[node].skin;
    GltfPart part{.node = node, .primitive = &primitive, .first = point_count_};
    if (skin >= 0 && is_weighted(primitive)) part.skin = &skeleton_.skins[skin];
    part.to_scene = part.skin != nullptr ? part.skin->to_scene
                                         : skeleton_.joints[skeleton_.joint_of_node[node]].bind;
    const Eigen::MatrixXf points = file_.floats(primitive.attributes.at("POSITION"), "POSITION", 3);
    file_.claim(4 * points.size());
    part.positions.resize(3, points.cols());
    for (int k = 0; k < part.count(); ++k)
      part.positions.col(k) = part.to_scene * Vec3(points.col(k).head<3>().cast<double>());
    point_count_ += part.count();
    all_have_normals_ = all_have_normals_ && primitive.attributes.contains("NORMAL");
    return parts_.emplace_back(std::move(part));
  }

  void add_elements(const GltfPart& part, const tinygltf::Primitive& primitive) {
    if (mesh_.kind == Kind::kPoints) return;
    std::vector<std::int32_t> points;
    if (primitive.indices >= 0) {
      const Eigen::MatrixXi indices = file_.integers(primitive.indices, "indices", 1);
      points.assign(indices.data(), indices.data() + indices.size());
    } else {
      points.resize(part.count());
      std::iota(points.begin(), points.end(), 0);
    }
    file_.claim(2 * std::ssize(points));
    for (const int point : points) {
      if (point >= 0 && point < part.count()) continue;
      file_.refuse(fmt::format("accessor {} (indices) refers to point {}, but there are {}",
                               primitive.indices, point, part.count()));
    }
    const int mode = primitive.mode;
    const std::size_t step = mode == TINYGLTF_MODE_TRIANGLES ? 3
                             : mode == TINYGLTF_MODE_LINE    ? 2
                                                             : 1;
    if (points.size() % step != 0) {
      file_.refuse(fmt::format("the mesh of node {} has {} corners, which is no multiple of {}",
                               part.node, points.size(), step));
    }
    if (mesh_.kind == Kind::kCurves) {
      if (points.size() < 2) return;
      if (mode == TINYGLTF_MODE_LINE_LOOP) points.push_back(points.front());
      auto curves = step == 2 ? chain_edges(points, part.count()) : std::vector(1, points);
      if (mesh_.corners.empty()) mesh_.corners.reserve(points.size());
      for (std::vector<std::int32_t>& curve : curves) {
        for (int& point : curve) point += part.first;
        mesh_.add_element(curve);
      }
      return;
    }
    const bool is_mirrored = part.to_scene.linear().determinant() < 0;
    for (std::size_t i = 0; i + 2 < points.size(); i += step) {
      std::array face = {points[i], points[i + 1], points[i + 2]};
      if (mode == TINYGLTF_MODE_TRIANGLE_FAN) face = {points[i + 1], points[i + 2], points[0]};
      if (is_mirrored != (mode == TINYGLTF_MODE_TRIANGLE_STRIP && i % 2 == 1))
        std::swap(face[1], face[2]);
      // Strips are joined by repeating a point.
      if (step == 1 && (face[0] == face[1] || face[1] == face[2] || face[0] == face[2])) continue;
      for (int& point : face) point += part.first;
      mesh_.add_element(face);
    }
  }

  void add_morphs(int node, std::span<const GltfPart> parts) {
    const tinygltf::Mesh& mesh = mesh_of(node);
    const auto& weights =
        model_.nodes[node].weights.empty() ? mesh.weights : model_.nodes[node].weights;
    const tinygltf::Value names =
        mesh.extras.Has("targetNames") ? mesh.extras.Get("targetNames") : tinygltf::Value();
    std::size_t count = 0;
    for (const auto& primitive : mesh.primitives) count = std::max(count, primitive.targets.size());
    morph_ranges_[node] = {static_cast<int>(character_.morphs.size()), static_cast<int>(count)};
    file_.claim(64 * static_cast<std::int64_t>(count));
    for (std::size_t target = 0; target < count; ++target) {
      Morph& morph = character_.morphs.emplace_back();
      morph.name = unique_morphs_.take(
          target < names.ArrayLen() ? names.Get(static_cast<int>(target)).Get<std::string>() : "",
          fmt::format("morph_{}", target));
      if (target < weights.size()) morph.weight = weights[target];
      std::vector<float> offsets;
      for (const GltfPart& part : parts) {
        const auto& targets = part.primitive->targets;
        if (target >= targets.size() || !targets[target].contains("POSITION")) continue;
        const Points moves =
            file_.floats(targets[target].at("POSITION"), "morph target", 3, part.count());
        for (int point = 0; point < part.count(); ++point) {
          if (moves.col(point).isZero(0)) continue;
          const Vec3 offset = part.to_scene.linear() * moves.col(point).cast<double>();
          morph.points.push_back(part.first + point);
          for (const double number : offset) offsets.push_back(static_cast<float>(number));
        }
      }
      morph.offsets = Points::Map(offsets.data(), 3, std::ssize(morph.points));
    }
  }

  /// A part that lacks another's attribute has white for a colour, and otherwise zeros.
  void add_attributes(const GltfPart& part) {
    const GltfUvMaps uv_maps = quantised_uv_maps(model_, *part.primitive);
    for (const auto& [semantic, accessor] : part.primitive->attributes) {
      const std::string name = name_of_semantic(semantic);
      if (name.empty() || (semantic == "NORMAL" && !all_have_normals_)) continue;
      const bool is_uv = semantic.starts_with("TEXCOORD_");
      const bool is_color = semantic.starts_with("COLOR_");
      const int needed_width = is_uv ? 2 : semantic == "NORMAL" ? 3 : -1;
      Eigen::MatrixXf values = file_.floats(accessor, semantic, needed_width, part.count());
      if (uv_maps.contains(semantic) &&
          model_.accessors[accessor].componentType != TINYGLTF_COMPONENT_TYPE_FLOAT) {
        const Eigen::Array4d map(uv_maps.at(semantic).data());
        for (auto uv : values.colwise())
          uv =
              (map.head<2>() + map.tail<2>() * Eigen::Array2d(uv[0], uv[1])).cast<float>().matrix();
      }
      if (is_uv) values.row(1) = 1 - values.row(1).array();
      if (is_color && values.rows() == 4) values.conservativeResize(3, Eigen::NoChange);
      if (semantic == "NORMAL" && is_invertible(part.to_scene)) {
        const Mat3 turn = part.to_scene.linear().inverse().transpose();
        for (auto normal : values.colwise())
          normal = (turn * Vec3(normal.cast<double>())).normalized().cast<float>();
      }
      const auto width = static_cast<int>(values.rows());
      if (mesh_.find_attribute(name) == nullptr) {
        file_.claim(values.rows() * point_count_);
        mesh_.set_attribute({name, Domain::kPoint, width,
                             std::vector<float>(values.rows() * point_count_, is_color ? 1 : 0)});
      }
      Attribute& attribute = *std::ranges::find(mesh_.attributes, name, &Attribute::name);
      if (attribute.width != width) {
        file_.refuse(
            fmt::format("the attribute {} is {} numbers wide in one place, and {} in another",
                        printable(semantic), attribute.width, width));
      }
      std::copy_n(
          values.data(), values.size(),
          std::get<std::vector<float>>(attribute.values).begin() + values.rows() * part.first);
    }
  }

  void add_materials() {
    if (std::ranges::max(materials_) < 0) return;
    UniqueNames unique;
    std::vector<std::string> names;
    std::map<int, int> labels;
    for (int& material : materials_) {
      const auto [label, is_new] = labels.try_emplace(material, static_cast<int>(names.size()));
      if (is_new) {
        const bool exists = material >= 0 && material < std::ssize(model_.materials);
        names.push_back(unique.take(exists ? model_.materials[material].name : "default",
                                    fmt::format("material_{}", material)));
      }
      material = label->second;
    }
    mesh_.set_attribute({"material", Domain::kElement, 1, materials_, names});
  }

  static int weight_sets(const GltfPart& part) {
    int sets = 0;
    while (part.skin != nullptr &&
           part.primitive->attributes.contains(fmt::format("JOINTS_{}", sets)) &&
           part.primitive->attributes.contains(fmt::format("WEIGHTS_{}", sets))) {
      ++sets;
    }
    return sets;
  }

  void add_weights() {
    Eigen::Index rows = 1;
    for (const GltfPart& part : parts_) rows = std::max(rows, Eigen::Index{4} * weight_sets(part));
    file_.claim(2 * rows * point_count_);
    character_.influences.setZero(rows, point_count_);
    character_.weights.setZero(rows, point_count_);
    int unweighted = 0;
    for (const GltfPart& part : parts_) {
      auto joints = character_.influences.middleCols(part.first, part.count());
      auto weights = character_.weights.middleCols(part.first, part.count());
      if (part.skin == nullptr) {
        joints.row(0).setConstant(skeleton_.joint_of_node[part.node]);
        weights.row(0).setOnes();
        continue;
      }
      for (Eigen::Index set = 0; set < weight_sets(part); ++set) {
        const auto accessor = [&](const char* stem) {
          return part.primitive->attributes.at(fmt::format("{}_{}", stem, set));
        };
        joints.middleRows(4 * set, 4) =
            file_.integers(accessor("JOINTS"), "JOINTS", 4, part.count());
        weights.middleRows(4 * set, 4) =
            file_.floats(accessor("WEIGHTS"), "WEIGHTS", 4, part.count()).cwiseMax(0);
      }
      for (int point = 0; point < part.count(); ++point) {
        if (weights.col(point).isZero(0)) {
          weights(0, point) = 1;
          ++unweighted;
        }
        const double sum = weights.col(point).cast<double>().sum();
        for (int row = 0; row < rows; ++row) {
          weights(row, point) = static_cast<float>(weights(row, point) / sum);
          joints(row, point) =
              weights(row, point) > 0 ? joint_in_slot(part, point, joints(row, point)) : 0;
        }
      }
    }
    if (unweighted > 0)
      warn(fmt::format("{} points have no weight, so each follows its first joint.", unweighted));
  }

  [[nodiscard]] int joint_in_slot(const GltfPart& part, int point, int slot) const {
    const std::vector<int>& joints = part.skin->joints;
    const bool exists = slot >= 0 && slot < std::ssize(joints);
    if (exists && joints[slot] >= 0) return joints[slot];
    file_.refuse(fmt::format("point {} follows joint {} of its skin, {}", part.first + point, slot,
                             exists ? "whose inverse bind matrix cannot be inverted"
                                    : fmt::format("which has {}", joints.size())));
  }

  GltfFile& file_;
  const tinygltf::Model& model_;
  const GltfSkeleton& skeleton_;
  Character& character_;
  Geometry& mesh_;
  Warnings& warnings_;
  std::vector<GltfMorphRange> morph_ranges_;
  std::vector<GltfPart> parts_;
  int point_count_ = 0;
  bool all_have_normals_ = true;
  std::vector<std::int32_t> objects_;
  std::vector<std::int32_t> materials_;
  std::vector<std::string> object_names_;
  UniqueNames unique_objects_;
  UniqueNames unique_morphs_;
};

}  // namespace

std::vector<GltfMorphRange> read_gltf_meshes(GltfFile& file, const GltfSkeleton& skeleton,
                                             Kind preferred, Character& character,
                                             Warnings& warnings) {
  return MeshReader(file, skeleton, character, warnings).read(preferred);
}

}  // namespace sinew::formats
