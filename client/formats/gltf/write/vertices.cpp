#include "client/formats/gltf/write/vertices.h"

#include "client/formats/gltf/accessors.h"

namespace sinew::formats::gltf {
namespace {

/// Normals transform by the inverse transpose. This has its direction, and is never infinite.
Mat3 map_of_normals(const Mat3& map) {
  Mat3 cofactors;
  for (int k = 0; k < 3; ++k)
    cofactors.col(k) = Vec3(map.col((k + 1) % 3)).cross(Vec3(map.col((k + 2) % 3)));
  return map.determinant() < 0 ? Mat3(-cofactors) : cofactors;
}

Vec3 direction_at(const Eigen::MatrixXf& columns, int k) {
  return columns.col(k).head<3>().cast<double>();
}

/// One run's old vertices, and the linear map that each undergoes in its mesh's own space.
class VertexDeformer {
 public:
  VertexDeformer(Document& document, const VertexRun& run, const Eigen::Affine3d& to_scene,
                 const Deformation& deformation, const Json& attributes)
      : document_(document), run_(run), to_scene_(to_scene), result_(deformation.result) {
    const Mat3 to_mesh = to_scene.linear().inverse();
    maps_.reserve(run.count);
    for (int k = 0; k < run.count; ++k)
      maps_.emplace_back(to_mesh * deformation.gradients[run.first + k] * run.to_scene.linear());
    if (const int normals = index_in(attributes, "NORMAL"); normals >= 0)
      normals_ = read_floats(document, normals, "NORMAL", 3, run.count);
    if (const int tangents = index_in(attributes, "TANGENT"); tangents >= 0)
      tangents_ = read_floats(document, tangents, "TANGENT", 4, run.count);
  }

  void apply(Json& primitive) {
    const Eigen::Affine3d to_mesh = to_scene_.inverse();
    Positions positions(3, run_.count);
    for (int k = 0; k < run_.count; ++k)
      positions.col(k) = to_mesh * result_.position(run_.first + k);
    const std::span<Json> targets = items_in(primitive, "targets");
    const auto weights =
        targets.empty() ? std::vector<double>() : morph_weights(document_, run_.node);
    for (std::size_t target = 0; target < targets.size(); ++target) {
      for (const char* semantic : {"POSITION", "NORMAL", "TANGENT"}) {
        const Eigen::MatrixXf offsets = turn_offsets(targets[target], semantic);
        if (offsets.size() > 0 && semantic == std::string_view("POSITION"))
          positions -= weights[target] * offsets.cast<double>();
      }
    }
    Json& attributes = primitive["attributes"];
    const Eigen::MatrixXf points = positions.cast<float>();
    if (!points.allFinite()) throw Damage(fmt::format("node {} is scaled too small", run_.node));
    attributes["POSITION"] = add_floats(document_, points);
    const Eigen::MatrixXf normals = turned_normals();
    if (normals.size() > 0) attributes["NORMAL"] = add_floats(document_, normals);
    if (tangents_.size() > 0)
      attributes["TANGENT"] = add_floats(document_, turned_tangents(normals));
  }

 private:
  /// Empty if the target moves nothing in that attribute.
  Eigen::MatrixXf turn_offsets(Json& target, const std::string& semantic) {
    const int accessor = index_in(target, semantic);
    if (accessor < 0) return {};
    Eigen::MatrixXf offsets = read_floats(document_, accessor, "morph target", 3, run_.count);
    if (offsets.isZero(0)) return {};
    const bool is_position = semantic == "POSITION";
    const bool is_normal = semantic == "NORMAL";
    const Eigen::MatrixXf& units = is_normal ? normals_ : tangents_;
    if (!is_position && units.size() == 0) return {};
    for (int k = 0; k < run_.count; ++k) {
      const Vec3 offset = direction_at(offsets, k);
      if (offset.isZero(0)) continue;
      const Mat3 map = is_normal ? map_of_normals(maps_[k]) : maps_[k];
      // The mapped normal or tangent is normalised, so its offset is divided by the same length.
      const double growth = is_position ? 1 : (map * direction_at(units, k)).norm();
      if (growth > 1e-30) offsets.col(k).head<3>() = (map * offset / growth).cast<float>();
    }
    target[semantic] = add_floats(document_, offsets, storage_of(document_, accessor));
    return offsets;
  }

  [[nodiscard]] Eigen::MatrixXf turned_normals() const {
    const Attribute* solved = result_.find_attribute("normal");
    const bool is_solved = solved != nullptr && solved->domain == Domain::kPoint &&
                           solved->width == 3 && solved->values.index() == 0;
    Eigen::MatrixXf normals = normals_;
    for (int k = 0; k < normals.cols(); ++k) {
      Vec3 normal = Vec3::Zero();
      if (is_solved) {
        const float* own = &std::get<0>(solved->values)[std::size_t{3} * (run_.first + k)];
        normal = to_scene_.linear().transpose() * Vec3(own[0], own[1], own[2]);
      }
      if (normal.isZero(0)) normal = map_of_normals(maps_[k]) * direction_at(normals_, k);
      if (std::isnormal(normal.norm()))
        normals.col(k).head<3>() = normal.normalized().cast<float>();
    }
    return normals;
  }

  [[nodiscard]] Eigen::MatrixXf turned_tangents(const Eigen::MatrixXf& normals) const {
    Eigen::MatrixXf tangents = tangents_;
    if (to_scene_.linear().determinant() * run_.to_scene.linear().determinant() < 0)
      tangents.row(3) *= -1;
    for (int k = 0; k < run_.count; ++k) {
      Vec3 tangent = (maps_[k] * direction_at(tangents_, k)).normalized();
      if (normals.size() > 0) {
        const Vec3 normal = direction_at(normals, k).normalized();
        tangent -= normal.dot(tangent) * normal;
        if (!(tangent.norm() > 1e-6)) tangent = normal.unitOrthogonal();
      }
      if (std::isnormal(tangent.norm()))
        tangents.col(k).head<3>() = tangent.normalized().cast<float>();
    }
    return tangents;
  }

  Document& document_;
  const VertexRun& run_;
  const Eigen::Affine3d& to_scene_;
  const Geometry& result_;
  std::vector<Mat3> maps_;
  Eigen::MatrixXf normals_;   // Empty if it has none.
  Eigen::MatrixXf tangents_;  // The same.
};

}  // namespace

void deform_vertices(Document& document, const VertexRun& run, const Eigen::Affine3d& to_scene,
                     const Deformation& deformation, Json& primitive) {
  VertexDeformer(document, run, to_scene, deformation, member(primitive, "attributes"))
      .apply(primitive);
}

}  // namespace sinew::formats::gltf
