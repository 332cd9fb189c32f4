#include "client/formats/fbx/mesh.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/formats/names.h"
#include "client/formats/normals.h"

namespace sinew::formats::fbx {
namespace {

std::string name_of_set(const std::string& stem, std::size_t set) {
  return set == 0 ? stem : fmt::format("{}_{}", stem, set);
}

/// If all corners of each point agree. More formats hold colours by point than by corner.
void move_to_points(const Geometry& mesh, Attribute& attribute) {
  const std::vector<float>& values = std::get<std::vector<float>>(attribute.values);
  const std::ptrdiff_t width = attribute.width;
  std::vector<float> by_point(width * mesh.point_count(), 1);
  for (const bool is_checking : {false, true}) {
    for (std::ptrdiff_t corner = 0; corner < std::ssize(mesh.corners); ++corner) {
      const auto own = values.begin() + width * corner;
      const auto shared = by_point.begin() + width * mesh.corners[corner];
      if (is_checking && !std::equal(own, own + width, shared)) return;
      std::copy_n(own, width, shared);
    }
  }
  attribute.domain = Domain::kPoint;
  attribute.values = std::move(by_point);
}

class MeshJoiner {
 public:
  MeshJoiner(Document& document, std::span<const Instance> meshes, const Surfaces& surfaces,
             std::vector<UsedMaterial>& materials)
      : document_(document), meshes_(meshes), surfaces_(surfaces), used_(materials) {}

  Geometry join() {
    if (meshes_.empty()) return {.source = document_.name()};
    Positions positions(3, meshes_.back().first_point + meshes_.back().points.cols());
    for (const Instance& mesh : meshes_) {
      positions.middleCols(mesh.first_point, mesh.points.cols()) = mesh.to_scene * mesh.points;
      add_faces(mesh);
    }
    whole_.set_positions(positions);
    add_normals();
    add_sets(&assimp::Mesh::uv_sets, "uv", 2, 0, 2);
    add_sets(&assimp::Mesh::color_sets, "color", 4, 0, 3);
    add_sets(&assimp::Mesh::color_sets, "alpha", 4, 3, 1);
    whole_.set_attribute({"object", Domain::kElement, 1, objects_, object_names_});
    if (std::ranges::any_of(used_,
                            [](const UsedMaterial& own) { return own.material != nullptr; })) {
      std::vector<std::string> labels(used_.size());
      std::ranges::transform(used_, labels.begin(), &UsedMaterial::label);
      whole_.set_attribute({"material", Domain::kElement, 1, materials_, labels});
    }
    return std::move(whole_);
  }

 private:
  int label_of(const Object* material, const Instance& mesh) {
    const auto [label, is_new] = labels_.try_emplace(material, static_cast<int>(used_.size()));
    if (is_new) {
      used_.push_back({material_names_.take(material != nullptr ? material->name : "default",
                                            fmt::format("material_{}", used_.size())),
                       material, mesh.geometry});
    }
    return label->second;
  }

  void add_faces(const Instance& mesh) {
    const std::vector<const Object*> slots = mesh.model->sources_of("Material");
    const Record& layer = (*mesh.geometry)["LayerElementMaterial"];
    const std::vector<int> slot_of_face = document_.integers(layer["Materials"]);
    const bool is_all_same = layer["MappingInformationType"].text() == "AllSame";
    const bool is_mirrored = mesh.to_scene.linear().determinant() < 0;
    std::vector<int>& sources = source_corners_.emplace_back();
    for (int face = 0; face + 1 < std::ssize(mesh.offsets); ++face) {
      const int size = mesh.offsets[face + 1] - mesh.offsets[face];
      if (size < 3) continue;
      for (int k = 0; k < size; ++k) {
        sources.push_back(mesh.offsets[face] + (is_mirrored ? (size - k) % size : k));
        whole_.corners.push_back(mesh.first_point + mesh.corners[sources.back()]);
      }
      whole_.offsets.push_back(static_cast<int>(whole_.corners.size()));
      const int at = is_all_same ? 0 : face;
      int slot = at < std::ssize(slot_of_face) ? slot_of_face[at] : 0;
      if (slot < 0 || slot >= std::ssize(slots)) slot = 0;
      materials_.push_back(label_of(slots.empty() ? nullptr : slots[slot], mesh));
    }
    if (sources.size() < mesh.corners.size()) document_.leave_out("loose edges", mesh.model->name);
    objects_.resize(materials_.size(), static_cast<int>(object_names_.size()));
    object_names_.push_back(
        unique_objects_.take(mesh.model->name, fmt::format("node_{}", mesh.node)));
  }

  [[nodiscard]] const assimp::Mesh& surface_of(const Instance& mesh) const {
    return surfaces_.meshes.at(mesh.geometry);
  }

  void add_normals() {
    const auto has_normals = [&](const Instance& mesh) {
      return !surface_of(mesh).normals.empty();
    };
    if (std::ranges::none_of(meshes_, has_normals)) return;
    std::vector<float> normals;
    normals.reserve(3 * whole_.corners.size());
    for (std::size_t k = 0; k < meshes_.size(); ++k) {
      if (!has_normals(meshes_[k])) {
        normals.resize(normals.size() + 3 * source_corners_[k].size());
        continue;
      }
      const Mat3 turn = meshes_[k].to_scene.linear().inverse().transpose();
      const float* own = surface_of(meshes_[k]).normals.data();
      for (const std::ptrdiff_t corner : source_corners_[k]) {
        Vec3 normal = (turn * Eigen::Vector3f(own + 3 * corner).cast<double>()).normalized();
        if (!normal.allFinite()) normal.setZero();
        for (const double number : normal) normals.push_back(static_cast<float>(number));
      }
    }
    whole_.set_attribute({"normal", Domain::kCorner, 3, std::move(normals)});
    validate(whole_);
    fill_missing_normals(whole_);
  }

  /// Takes `width` of each `stride` numbers, from `first`. A mesh that lacks a set has zeros for
  /// UVs, and is otherwise white and opaque.
  void add_sets(std::vector<std::vector<float>> assimp::Mesh::*sets, const std::string& stem,
                std::ptrdiff_t stride, int first, int width) {
    std::size_t count = 0;
    for (const Instance& mesh : meshes_) count = std::max(count, (surface_of(mesh).*sets).size());
    for (std::size_t set = 0; set < count; ++set) {
      document_.claim(width * static_cast<double>(whole_.corners.size()));
      std::vector<float> values(width * whole_.corners.size(), stem == "uv" ? 0 : 1);
      auto next = values.begin();
      for (std::size_t k = 0; k < meshes_.size(); ++k) {
        const auto& own = surface_of(meshes_[k]).*sets;
        for (const int corner : source_corners_[k]) {
          if (set < own.size()) std::copy_n(&own[set][stride * corner + first], width, next);
          next += width;
        }
      }
      if (stem == "alpha" && std::ranges::count(values, 1.0F) == std::ssize(values)) continue;
      Attribute attribute{name_of_set(stem, set), Domain::kCorner, width, std::move(values)};
      if (stem != "uv") move_to_points(whole_, attribute);
      whole_.set_attribute(std::move(attribute));
    }
  }

  Document& document_;
  std::span<const Instance> meshes_;
  const Surfaces& surfaces_;
  std::vector<UsedMaterial>& used_;
  Geometry whole_{.source = document_.name(), .kind = Kind::kMesh};
  std::vector<std::vector<int>> source_corners_;  // For each mesh, its own number of each corner.
  std::vector<std::int32_t> objects_;
  std::vector<std::int32_t> materials_;
  std::vector<std::string> object_names_;
  std::map<const Object*, int> labels_;
  UniqueNames unique_objects_;
  UniqueNames material_names_;
};

}  // namespace

Geometry join_meshes(Document& document, std::span<const Instance> meshes, const Surfaces& surfaces,
                     std::vector<UsedMaterial>& materials) {
  return MeshJoiner(document, meshes, surfaces, materials).join();
}

}  // namespace sinew::formats::fbx
