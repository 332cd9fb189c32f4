#include <algorithm>

#include "client/formats/gltf/accessors.h"
#include "client/formats/gltf/contents.h"
#include "client/formats/gltf/materials.h"
#include "client/formats/normals.h"
#include "client/formats/text.h"

namespace sinew::formats::gltf {
namespace {

/// Points whose own primitive lacks the attribute have the value `usual`.
void set_run_values(const Document& document, Geometry& mesh, const VertexRun& run,
                    const std::string& name, const Eigen::MatrixXf& values, float usual) {
  const auto width = static_cast<int>(values.rows());
  document.claim(mesh.attributes.size());
  if (mesh.find_attribute(name) == nullptr) {
    document.claim(values.rows() * mesh.point_count());
    mesh.set_attribute({name, Domain::kPoint, width,
                        std::vector<float>(values.rows() * mesh.point_count(), usual)});
  }
  Attribute& attribute = *std::ranges::find(mesh.attributes, name, &Attribute::name);
  if (attribute.width != width) {
    throw Damage(fmt::format("the attribute {} is {} numbers wide in one place, and {} in another",
                             name, attribute.width, width));
  }
  std::copy_n(values.data(), values.size(),
              std::get<0>(attribute.values).begin() + values.rows() * run.first);
}

void read_run_attributes(const Document& document, const VertexRun& run, Geometry& mesh) {
  const Json& primitive = primitive_of(document, run.node, run.primitives.front());
  const Json ranges = quantised_uv_ranges(document, primitive);
  for (const auto& [semantic, accessor] : entries_in(primitive, "attributes")) {
    const std::string name = name_of_semantic(semantic);
    if (name.empty()) continue;
    const bool is_uv = semantic.starts_with("TEXCOORD_");
    const bool is_color = semantic.starts_with("COLOR_");
    const int width = is_uv ? 2 : semantic == "NORMAL" ? 3 : -1;
    Eigen::MatrixXf values = read_floats(document, as_index(accessor), semantic, width, run.count);
    if (const Json& range = member(ranges, semantic); !range.is_null()) {
      const UvTransform map = uv_transform(range);
      for (auto uv : values.colwise())
        uv = (map.offset + map.scale.cwiseProduct(Eigen::Vector2d(uv[0], uv[1]))).cast<float>();
    }
    if (is_uv) values.row(1) = 1 - values.row(1).array();
    if (is_color && values.rows() == 4) {
      if (!values.row(3).isOnes(0))
        set_run_values(document, mesh, run, "alpha" + name.substr(5), values.row(3), 1);
      values.conservativeResize(3, Eigen::NoChange);
    }
    if (semantic == "NORMAL" && is_invertible(run.to_scene)) {
      const Mat3 turn = run.to_scene.linear().inverse().transpose();
      for (auto normal : values.colwise())
        normal = (turn * Vec3(normal.cast<double>())).normalized().cast<float>();
    }
    set_run_values(document, mesh, run, name, values, is_color ? 1 : 0);
  }
}

std::vector<std::pair<int, int>> weight_sets_of(const Document& document, const VertexRun& run) {
  if (run.skin < 0) return {};
  return weight_sets(primitive_of(document, run.node, run.primitives.front()));
}

int joint_in_slot(const Skin& skin, int point, int slot) {
  const bool exists = slot >= 0 && slot < std::ssize(skin.joints);
  if (exists && skin.joints[slot] >= 0) return skin.joints[slot];
  throw Damage(fmt::format("point {} follows joint {} of its skin, {}", point, slot,
                           exists ? "whose inverse bind matrix cannot be inverted"
                                  : fmt::format("which has {}", skin.joints.size())));
}

}  // namespace

std::string name_of_semantic(std::string_view semantic) {
  if (semantic == "NORMAL") return "normal";
  if (semantic == "TEXCOORD_0") return "uv";
  if (semantic == "COLOR_0") return "color";
  if (semantic.starts_with("TEXCOORD_")) return "uv_" + printable(semantic.substr(9));
  if (semantic.starts_with("COLOR_")) return "color_" + printable(semantic.substr(6));
  return semantic.starts_with('_') ? lower_case(printable(semantic.substr(1))) : "";
}

std::vector<std::pair<int, int>> weight_sets(const Json& primitive) {
  const Json& attributes = member(primitive, "attributes");
  std::vector<std::pair<int, int>> sets;
  while (true) {
    const int joints = index_in(attributes, fmt::format("JOINTS_{}", sets.size()));
    const int weights = index_in(attributes, fmt::format("WEIGHTS_{}", sets.size()));
    if (joints == -1 || weights == -1) return sets;
    sets.emplace_back(joints, weights);
  }
}

void read_attributes(const Document& document, Contents& contents) {
  for (const VertexRun& run : contents.vertex_runs)
    read_run_attributes(document, run, contents.character.mesh);
  fill_missing_normals(contents.character.mesh);
}

void read_weights(const Document& document, Contents& contents, Warnings& warnings) {
  Character& character = contents.character;
  const int count = character.mesh.point_count();
  Eigen::Index rows = 1;
  for (const VertexRun& run : contents.vertex_runs)
    rows = std::max(rows, 4 * std::ssize(weight_sets_of(document, run)));
  document.claim(2 * rows * count);
  character.influences.setZero(rows, count);
  character.weights.setZero(rows, count);
  int unweighted = 0;
  for (const VertexRun& run : contents.vertex_runs) {
    auto joints = character.influences.middleCols(run.first, run.count);
    auto weights = character.weights.middleCols(run.first, run.count);
    if (run.skin < 0) {
      joints.row(0).setConstant(contents.skeleton.joint_of_node[run.node]);
      weights.row(0).setOnes();
      continue;
    }
    Eigen::Index top = 0;
    for (const auto& [slots, shares] : weight_sets_of(document, run)) {
      joints.middleRows(top, 4) = read_integers(document, slots, "JOINTS", 4, run.count);
      weights.middleRows(top, 4) =
          read_floats(document, shares, "WEIGHTS", 4, run.count).cwiseMax(0);
      top += 4;
    }
    const Skin& skin = contents.skeleton.skins[run.skin];
    for (int point = 0; point < run.count; ++point) {
      if (weights.col(point).isZero(0)) {
        weights(0, point) = 1;
        ++unweighted;
      }
      const double sum = weights.col(point).cast<double>().sum();
      for (int row = 0; row < rows; ++row) {
        weights(row, point) = static_cast<float>(weights(row, point) / sum);
        joints(row, point) = weights(row, point) > 0
                                 ? joint_in_slot(skin, run.first + point, joints(row, point))
                                 : 0;
      }
    }
  }
  if (unweighted == 0) return;
  warnings.push_back(fmt::format("{}: {} points have no weight, so each follows its first joint.",
                                 document.name(), unweighted));
}

}  // namespace sinew::formats::gltf
