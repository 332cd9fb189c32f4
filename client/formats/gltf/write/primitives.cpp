#include "client/formats/gltf/write/primitives.h"

#include <algorithm>
#include <cctype>
#include <numeric>

#include "client/formats/gltf/accessors.h"
#include "client/formats/gltf/contents.h"
#include "core/geometry/subdivision.h"
#include "core/geometry/triangulate.h"

namespace sinew::formats::gltf {
namespace {

/// Its number in the run `stem`, `stem_1`, `stem_2`, in which glTF allows no gap. Else -1.
int set_of(const Attribute& attribute, const Geometry& geometry, const std::string& stem,
           int width) {
  for (int set = 0;; ++set) {
    const Attribute* member =
        geometry.find_attribute(set == 0 ? stem : fmt::format("{}_{}", stem, set));
    if (member == nullptr || member->width != width) return -1;
    if (member == &attribute) return set;
    if (member->values.index() != 0 ||
        (member->domain != Domain::kPoint && geometry.corners.empty()))
      return -1;
  }
}

std::string semantic_of(const Attribute& attribute, const Geometry& geometry) {
  if (const int set = set_of(attribute, geometry, "uv", 2); set >= 0)
    return fmt::format("TEXCOORD_{}", set);
  if (const int set = set_of(attribute, geometry, "color", 3); set >= 0)
    return fmt::format("COLOR_{}", set);
  if (attribute.name == "color" && attribute.width == 4) return "COLOR_0";
  if (attribute.name.starts_with("alpha") && attribute.width == 1) {
    const Attribute* color = geometry.find_attribute("color" + attribute.name.substr(5));
    const int set = color != nullptr ? set_of(*color, geometry, "color", 3) : -1;
    if (set >= 0 || (color == nullptr && attribute.name == "alpha"))
      return fmt::format("{}{}", kAlpha, std::max(set, 0));
  }
  if (attribute.name == "normal" && attribute.width == 3) return "NORMAL";
  std::string name = printable(attribute.name);
  for (char& c : name) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return "_" + name;
}

struct Vertices {
  struct Use {
    int element = -1;
    int corner = -1;
    int next = -1;  // Another vertex of the same point.
  };
  std::vector<int> points;
  std::vector<Use> uses;  // The first of each vertex, if an attribute is not per point.
  std::vector<int> of_corner;
};

Vertices split_vertices(const Geometry& geometry, const std::vector<VertexAttribute>& stored) {
  Vertices vertices;
  auto& [points, uses, of_corner] = vertices;
  points.resize(geometry.point_count());
  std::iota(points.begin(), points.end(), 0);
  if (std::ranges::count(stored, Domain::kPoint, &VertexAttribute::domain) == std::ssize(stored)) {
    of_corner.assign(geometry.corners.begin(), geometry.corners.end());
    return vertices;
  }
  uses.resize(points.size());
  of_corner.resize(geometry.corners.size());
  const auto differs = [&](const Vertices::Use& use, int element, int corner) {
    return use.corner >= 0 && std::ranges::any_of(stored, [&](const VertexAttribute& a) {
             return a.values.col(geometry.value_index(a.domain, element, corner)) !=
                    a.values.col(geometry.value_index(a.domain, use.element, use.corner));
           });
  };
  for (int element = 0; element < geometry.element_count(); ++element) {
    for (int corner = geometry.offsets[element]; corner < geometry.offsets[element + 1]; ++corner) {
      int vertex = geometry.corners[corner];
      for (; differs(uses[vertex], element, corner); vertex = uses[vertex].next) {
        if (uses[vertex].next >= 0) continue;
        uses[vertex].next = static_cast<int>(uses.size());
        uses.emplace_back();
        points.push_back(geometry.corners[corner]);
      }
      if (uses[vertex].corner < 0) uses[vertex] = {element, corner};
      of_corner[corner] = vertex;
    }
  }
  return vertices;
}

Eigen::MatrixXf vertex_values(const Geometry& geometry, const Vertices& vertices,
                              const VertexAttribute& attribute) {
  Eigen::MatrixXf values =
      Eigen::MatrixXf::Zero(attribute.values.rows(), std::ssize(vertices.points));
  for (int vertex = 0; vertex < values.cols(); ++vertex) {
    auto value = values.col(vertex);
    if (attribute.domain == Domain::kPoint) {
      value = attribute.values.col(vertices.points[vertex]);
    } else if (const Vertices::Use& use = vertices.uses[vertex]; use.corner >= 0) {
      value = attribute.values.col(geometry.value_index(attribute.domain, use.element, use.corner));
    }
  }
  return values;
}

/// The triangles or segments of each material.
std::vector<std::vector<int>> primitive_indices(const Geometry& geometry, const Vertices& vertices,
                                                const Attribute* materials) {
  std::vector<std::vector<int>> lists(materials != nullptr ? materials->labels.size() : 1);
  if (lists.size() == 1) lists[0].reserve(3 * geometry.corners.size());
  std::vector<Vec3> loop;
  std::vector<std::array<int, 3>> triangles;
  for (int element = 0; element < geometry.element_count(); ++element) {
    auto& list = lists[materials != nullptr ? std::get<1>(materials->values)[element] : 0];
    const int* vertex = &vertices.of_corner[geometry.offsets[element]];
    const auto points = geometry.element(element);
    if (geometry.kind == Kind::kCurves) {
      for (std::size_t i = 1; i < points.size(); ++i) {
        list.push_back(vertex[i - 1]);
        list.push_back(vertex[i]);
      }
    } else if (geometry.kind == Kind::kMesh && points.size() >= 3) {
      loop.clear();
      triangles.clear();
      for (const int point : points) loop.push_back(geometry.position(point));
      triangulate(loop, triangles);
      for (const auto& [a, b, c] : triangles)
        list.insert(list.end(), {vertex[a], vertex[b], vertex[c]});
    }
  }
  return lists;
}

}  // namespace

std::vector<VertexAttribute> storable_attributes(const Geometry& geometry) {
  std::vector<VertexAttribute> stored;
  for (const Attribute& attribute : geometry.attributes) {
    VertexAttribute next{attribute.name, semantic_of(attribute, geometry), attribute.domain};
    const bool is_standard = !next.semantic.starts_with('_');
    const bool fits =
        attribute.domain == Domain::kPoint ||
        (!geometry.corners.empty() && (is_standard || attribute.domain == Domain::kCorner));
    if (!fits || attribute.width > 4 || attribute.name == kCreaseAttribute ||
        !attribute.labels.empty() ||
        std::ranges::count(stored, next.semantic, &VertexAttribute::semantic) > 0) {
      continue;
    }
    next.values.resize(attribute.width, geometry.count(attribute.domain));
    // A vertex cannot hold 32-bit integers, so those go as floats where that is exact.
    const auto copy_exactly = [&](const auto& numbers) {
      std::ranges::transform(numbers, next.values.data(),
                             [](auto n) { return static_cast<float>(n); });
      return std::equal(numbers.begin(), numbers.end(), next.values.data(),
                        std::equal_to<double>());
    };
    if (!std::visit(copy_exactly, attribute.values)) continue;
    if (next.semantic.starts_with("TEXCOORD_")) next.values.row(1) = 1 - next.values.row(1).array();
    stored.push_back(std::move(next));
  }
  return stored;
}

void add_vertex_values(Document& document, std::map<std::string, Eigen::MatrixXf> values,
                       Json& attributes) {
  // Alphas sort before the colours that they join.
  for (auto& [semantic, columns] : values) {
    if (semantic.starts_with(kAlpha)) {
      const std::string color = "COLOR_" + semantic.substr(kAlpha.size());
      Eigen::MatrixXf& rgba =
          values.try_emplace(color, Eigen::MatrixXf::Ones(3, columns.cols())).first->second;
      rgba.conservativeResize(4, Eigen::NoChange);
      rgba.row(3) = columns;
      continue;
    }
    if (semantic.starts_with("COLOR_")) columns = columns.cwiseMax(0).cwiseMin(1);
    for (Eigen::Index k = 0; k < columns.cols() && semantic == "NORMAL"; ++k) {
      const Vec3 normal = columns.col(k).head<3>().cast<double>();
      columns.col(k).head<3>() =
          (normal.isZero(0) ? Vec3(0, 1, 0) : normal.normalized()).cast<float>();
    }
    attributes[semantic] = add_floats(document, columns);
  }
}

NewMesh add_primitives(Document& document, const Geometry& geometry, AttributeSource& attributes,
                       MaterialWriter& materials) {
  const std::vector<VertexAttribute> stored = storable_attributes(geometry);
  Vertices vertices = split_vertices(geometry, stored);
  Json primitive;
  primitive["attributes"]["POSITION"] = add_floats(
      document, geometry.points(Eigen::all, Eigen::ArrayXi::Map(vertices.points.data(),
                                                                std::ssize(vertices.points))));
  std::map<std::string, Eigen::MatrixXf> values;
  int uv_sets = 0;
  for (const VertexAttribute& attribute : stored) {
    values[attribute.semantic] = vertex_values(geometry, vertices, attribute);
    attributes.mark_taken(attribute.name);
    uv_sets += attribute.semantic.starts_with("TEXCOORD_") ? 1 : 0;
  }
  add_vertex_values(document, std::move(values), primitive["attributes"]);
  const Attribute* named =
      AttributeSource(geometry).take<std::int32_t>("material", 1, {Domain::kElement});
  if (named != nullptr && named->labels.empty()) named = nullptr;
  if (named != nullptr) attributes.mark_taken("material");
  const auto lists = primitive_indices(geometry, vertices, named);
  // In the order of their first faces, which keeps that of all faces if each material is one run.
  std::vector<int> order = {0};
  if (named != nullptr) {
    order.clear();
    std::set<int> seen;
    for (const int label : std::get<1>(named->values)) {
      if (seen.insert(label).second) order.push_back(label);
    }
  }
  Json mesh;
  for (const int label : order) {
    if (lists[label].empty()) continue;
    Json own = primitive;
    own["mode"] = geometry.kind == Kind::kMesh ? kTriangles : kLines;
    own["indices"] = add_elements(document, integer_elements(lists[label], 1, kUint32));
    if (named != nullptr && !named->labels[label].empty())
      own["material"] = materials.index_of(named->labels[label], uv_sets);
    append_to(mesh, "primitives", std::move(own));
  }
  if (mesh.is_null()) {
    primitive["mode"] = kDots;
    append_to(mesh, "primitives", std::move(primitive));
  }
  return {append_to(document.json, "meshes", std::move(mesh)), std::move(vertices.points)};
}

}  // namespace sinew::formats::gltf
