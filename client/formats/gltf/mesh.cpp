#include <algorithm>
#include <numeric>

#include "client/formats/codecs.h"
#include "client/formats/gltf/accessors.h"
#include "client/formats/gltf/contents.h"
#include "client/formats/gltf/materials.h"
#include "client/formats/gltf/nodes.h"

namespace sinew::formats::gltf {
namespace {

constexpr std::size_t kNumbersPerPrimitive = 64;

bool has_points(const Json& primitive) {
  return !member(primitive, "attributes", "POSITION").is_null();
}

/// Where each instance is in its node. A node that is not instanced has one.
std::vector<Eigen::Affine3d> instances_of(const Document& document, const Json& node) {
  const Json& attributes = member(node, "extensions", kInstancing, "attributes");
  int count = -1;
  const auto read = [&](const char* name, int width) {
    const int accessor = index_in(attributes, name);
    if (accessor < 0) return Eigen::MatrixXd();
    Eigen::MatrixXd values = read_floats(document, accessor, name, width, count).cast<double>();
    count = static_cast<int>(values.cols());
    return values;
  };
  const Eigen::MatrixXd moves = read("TRANSLATION", 3);
  const Eigen::MatrixXd turns = read("ROTATION", 4);
  const Eigen::MatrixXd scales = read("SCALE", 3);
  if (count < 0) return {Eigen::Affine3d::Identity()};
  document.claim(kNumbersPerPrimitive * count);
  std::vector<Eigen::Affine3d> places;
  places.reserve(count);
  for (int k = 0; k < count; ++k) {
    Joint place;
    if (moves.size() > 0) place.translation = Vec3(&moves(0, k));
    if (turns.size() > 0) place.rotation = Eigen::Quaterniond(&turns(0, k)).normalized();
    if (scales.size() > 0) place.scale = Vec3(&scales(0, k));
    places.push_back(local_matrix(place));
  }
  return places;
}

class MeshReader {
 public:
  MeshReader(const Document& document, Contents& contents)
      : document_(document),
        contents_(contents),
        skeleton_(contents.skeleton),
        mesh_(contents.character.mesh) {}

  void choose_kind(Kind preferred, Warnings& warnings) {
    std::set<Kind> kinds;
    for (const int node : skeleton_.mesh_nodes) {
      for (const Json& primitive : list_in(mesh_of(document_, node), "primitives")) {
        document_.claim(kNumbersPerPrimitive);
        if (has_points(primitive)) kinds.insert(kind_of(primitive));
      }
    }
    mesh_.kind = kinds.empty() || kinds.contains(preferred) ? preferred : *kinds.rbegin();
    if (kinds.size() < 2) return;
    constexpr std::array kKindNames = {"points", "lines", "faces"};
    warnings.push_back(fmt::format("{}: it mixes faces, lines or points. Only its {} were read.",
                                   document_.name(), kKindNames[static_cast<int>(mesh_.kind)]));
  }

  void read_points_and_elements() {
    for (const int node : skeleton_.mesh_nodes) add_node(node);
    if (positions_.size() == 1) return mesh_.set_positions(positions_[0]);
    Positions all(3, point_count_);
    for (std::size_t k = 0; k < positions_.size(); ++k)
      all.middleCols(contents_.vertex_runs[k].first, positions_[k].cols()) = positions_[k];
    mesh_.set_positions(all);
  }

  void add_labels() {
    const Domain domain = mesh_.kind == Kind::kPoints ? Domain::kPoint : Domain::kElement;
    Attribute objects{"object", domain};
    Attribute materials{"material", domain};
    auto& object_of = objects.values.emplace<1>(mesh_.count(domain));
    auto& material_of = materials.values.emplace<1>(mesh_.count(domain));
    const std::vector<std::string> names = material_names(document_);
    const int none = static_cast<int>(names.size()) - 1;
    std::map<int, int> labels;
    int last_node = -1;
    for (const ElementRun& elements : contents_.element_runs) {
      const VertexRun& run = contents_.vertex_runs[elements.vertex_run];
      const int first = domain == Domain::kPoint ? run.first : elements.first;
      const int count = domain == Domain::kPoint ? run.count : elements.end - first;
      if (count == 0) continue;
      if (std::exchange(last_node, run.node) != run.node)
        objects.labels.push_back(object_name(run.node));
      int material = index_in(primitive_of(document_, run.node, elements.primitive), "material");
      if (material < 0 || material > none) material = none;
      const auto [label, is_new] = labels.try_emplace(material, static_cast<int>(labels.size()));
      if (is_new) materials.labels.push_back(names[material]);
      std::fill_n(object_of.begin() + first, count, static_cast<int>(objects.labels.size()) - 1);
      std::fill_n(material_of.begin() + first, count, label->second);
    }
    // A label on every point of a single cloud would say nothing.
    if (objects.labels.size() > (domain == Domain::kPoint ? 1U : 0U))
      mesh_.set_attribute(std::move(objects));
    if (labels.size() > labels.count(none)) mesh_.set_attribute(std::move(materials));
  }

 private:
  std::string object_name(int node) {
    const auto name_of = [&](int index) { return text_in(document_.item("nodes", index), "name"); };
    std::string_view name = name_of(node);
    // A skeleton carries a rigid part by name, so it must not have that of some unrelated joint.
    if (const int joint = skeleton_.joint_of_node[node]; joint >= 0 && !name.empty()) {
      const int parent = skeleton_.joints[joint].parent;
      if (parent < 0 || skeleton_.joints[parent].name != name) name = skeleton_.joints[joint].name;
    }
    if (name.empty()) name = text_in(mesh_of(document_, node), "name");
    // Optimisers move a mesh to a nameless child of its node.
    if (name.empty() && skeleton_.parents[node] >= 0) name = name_of(skeleton_.parents[node]);
    return object_names_.take(name, fmt::format("node_{}", node));
  }

  void add_node(int node) {
    const Json::array_t& primitives = list_in(mesh_of(document_, node), "primitives");
    std::map<Json, int> numbers;
    std::vector<std::pair<int, int>> taken;  // A primitive, and which of the node's runs it uses.
    for (int index = 0; index < std::ssize(primitives); ++index) {
      const Json& primitive = primitives[index];
      if (!has_points(primitive) || kind_of(primitive) != mesh_.kind) continue;
      const Json vertices =
          Json::array({member(primitive, "attributes"), member(primitive, "targets"),
                       quantised_uv_ranges(document_, primitive)});
      taken.emplace_back(
          index, numbers.try_emplace(vertices, static_cast<int>(numbers.size())).first->second);
    }
    const auto instances = instances_of(document_, document_.item("nodes", node));
    document_.claim(kNumbersPerPrimitive * instances.size() * taken.size());
    for (int instance = 0; instance < std::ssize(instances); ++instance) {
      const auto first_run = static_cast<int>(contents_.vertex_runs.size());
      for (const auto& [index, number] : taken) {
        if (first_run + number == std::ssize(contents_.vertex_runs))
          add_vertices({node, instance}, primitives[index], instances[instance]);
        VertexRun& run = contents_.vertex_runs[first_run + number];
        run.primitives.push_back(index);
        const int first = mesh_.element_count();
        if (mesh_.kind != Kind::kPoints) add_primitive(run, primitives[index]);
        contents_.element_runs.push_back({first_run + number, index, first, mesh_.element_count()});
      }
    }
  }

  void add_vertices(VertexRun run, const Json& primitive, const Eigen::Affine3d& instance) {
    if (is_weighted(primitive)) run.skin = index_in(document_.item("nodes", run.node), "skin");
    run.to_scene = (run.skin >= 0 ? skeleton_.skins[run.skin].to_scene
                                  : skeleton_.joints[skeleton_.joint_of_node[run.node]].bind) *
                   instance;
    const Eigen::MatrixXf points = read_floats(
        document_, index_in(member(primitive, "attributes"), "POSITION"), "POSITION", 3);
    document_.claim(4 * points.size());
    run.first = point_count_;
    run.count = static_cast<int>(points.cols());
    point_count_ += run.count;
    Positions& positions = positions_.emplace_back(3, points.cols());
    for (int k = 0; k < run.count; ++k)
      positions.col(k) = run.to_scene * Vec3(points.col(k).head<3>().cast<double>());
    contents_.vertex_runs.push_back(std::move(run));
  }

  void add_primitive(const VertexRun& run, const Json& primitive) {
    std::vector<int> points = indices_of(document_, primitive, run.count);
    const int mode = index_in(primitive, "mode", kTriangles);
    const std::size_t step = mode == kTriangles ? 3 : mode == kLines ? 2 : 1;
    if (points.size() % step != 0) {
      throw Damage(fmt::format("the mesh of node {} has {} corners, which is no multiple of {}",
                               run.node, points.size(), step));
    }
    if (mesh_.kind == Kind::kCurves) {
      if (points.size() < 2) return;
      if (mode == kLineLoop) points.push_back(points.front());
      auto curves = step == 2 ? chain_edges(points, run.count) : std::vector(1, points);
      if (mesh_.corners.empty()) mesh_.corners.reserve(points.size());
      for (std::vector<std::int32_t>& curve : curves) {
        for (int& point : curve) point += run.first;
        mesh_.add_element(curve);
      }
      return;
    }
    const bool is_mirrored = run.to_scene.linear().determinant() < 0;
    for (std::size_t i = 0; i + 2 < points.size(); i += step) {
      std::array face = {points[i], points[i + 1], points[i + 2]};
      if (mode == kTriangleFan) face = {points[i + 1], points[i + 2], points[0]};
      if (is_mirrored != (mode == kTriangleStrip && i % 2 == 1)) std::swap(face[1], face[2]);
      // Strips are joined by repeating a point.
      if (step == 1 && (face[0] == face[1] || face[1] == face[2] || face[0] == face[2])) continue;
      for (int& point : face) point += run.first;
      mesh_.add_element(face);
    }
  }

  const Document& document_;
  Contents& contents_;
  const Skeleton& skeleton_;
  Geometry& mesh_;
  std::vector<Positions> positions_;  // Of each run of vertices.
  int point_count_ = 0;
  UniqueNames object_names_;
};

}  // namespace

Kind kind_of(const Json& primitive) {
  const int mode = index_in(primitive, "mode", kTriangles);
  if (mode < kDots || mode > kTriangleFan)
    throw Damage(fmt::format("a primitive has the unknown mode {}", mode));
  return mode == kDots ? Kind::kPoints : mode < kTriangles ? Kind::kCurves : Kind::kMesh;
}

const Json& mesh_of(const Document& document, int node) {
  return document.item("meshes", index_in(document.item("nodes", node), "mesh"));
}

const Json& primitive_of(const Document& document, int node, int index) {
  return list_in(mesh_of(document, node), "primitives").at(index);
}

std::vector<int> indices_of(const Document& document, const Json& primitive, int count) {
  const int accessor = index_in(primitive, "indices");
  std::vector<int> points;
  if (accessor >= 0) {
    const Eigen::MatrixXi indices = read_integers(document, accessor, "indices", 1);
    points.assign(indices.data(), indices.data() + indices.size());
  } else {
    points.resize(count);
    std::iota(points.begin(), points.end(), 0);
  }
  document.claim(2 * points.size());
  for (const int point : points) {
    if (point >= 0 && point < count) continue;
    throw Damage(fmt::format("accessor {} (indices) refers to point {}, but there are {}", accessor,
                             point, count));
  }
  return points;
}

Contents read_contents(const Document& document, Use use, Kind preferred, Warnings& warnings) {
  document.forget_claims();
  Contents contents{read_skeleton(document, use)};
  Character& character = contents.character;
  character.source = character.mesh.source = document.name();
  character.joints = contents.skeleton.joints;
  MeshReader reader(document, contents);
  reader.choose_kind(preferred, warnings);
  reader.read_points_and_elements();
  read_attributes(document, contents);
  reader.add_labels();
  read_weights(document, contents, warnings);
  read_morphs(document, contents);
  return contents;
}

}  // namespace sinew::formats::gltf
