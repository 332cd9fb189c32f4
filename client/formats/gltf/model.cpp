#include "client/formats/gltf/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <limits>
#include <numeric>
#include <sstream>

#include "client/formats/files.h"
#include "core/geometry/errors.h"
#include "core/geometry/triangulate.h"

namespace sinew::formats {
namespace {

/// An attribute that glTF can hold, with a column for each of its values.
struct GltfAttribute {
  std::string semantic;
  Domain domain = Domain::kPoint;
  Eigen::MatrixXf values;
};

/// Its number in the run `stem`, `stem_1`, `stem_2`, in which glTF allows no gap. Else -1.
int gltf_set_of(const Attribute& attribute, const Geometry& geometry, const std::string& stem,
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
  if (const int set = gltf_set_of(attribute, geometry, "uv", 2); set >= 0)
    return fmt::format("TEXCOORD_{}", set);
  if (const int set = gltf_set_of(attribute, geometry, "color", 3); set >= 0)
    return fmt::format("COLOR_{}", set);
  if (attribute.name == "normal" && attribute.width == 3) return "NORMAL";
  std::string name = printable(attribute.name);
  for (char& c : name) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return "_" + name;
}

std::vector<GltfAttribute> storable_attributes(const Geometry& geometry, AttributeSource& source) {
  std::vector<GltfAttribute> stored;
  for (const Attribute& attribute : geometry.attributes) {
    GltfAttribute next{semantic_of(attribute, geometry), attribute.domain};
    const bool is_standard = !next.semantic.starts_with('_');
    const bool fits =
        attribute.domain == Domain::kPoint ||
        (!geometry.corners.empty() && (is_standard || attribute.domain == Domain::kCorner));
    if (!fits || attribute.width > 4 || !attribute.labels.empty() ||
        std::ranges::count(stored, next.semantic, &GltfAttribute::semantic) > 0) {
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
    source.mark_taken(attribute.name);
    stored.push_back(std::move(next));
  }
  return stored;
}

struct GltfVertices {
  struct Use {
    int element = -1;
    int corner = -1;
    int next = -1;  // Another vertex of the same point.
  };
  std::vector<int> points;
  std::vector<Use> uses;  // The first of each vertex, if an attribute is not per point.
  std::vector<std::uint32_t> of_corner;
};

GltfVertices split_vertices(const Geometry& geometry, const std::vector<GltfAttribute>& stored) {
  GltfVertices vertices;
  auto& [points, uses, of_corner] = vertices;
  points.resize(geometry.point_count());
  std::iota(points.begin(), points.end(), 0);
  if (std::ranges::count(stored, Domain::kPoint, &GltfAttribute::domain) == std::ssize(stored)) {
    of_corner.assign(geometry.corners.begin(), geometry.corners.end());
    return vertices;
  }
  uses.resize(points.size());
  of_corner.resize(geometry.corners.size());
  const auto differs = [&](const GltfVertices::Use& use, int element, int corner) {
    return use.corner >= 0 && std::ranges::any_of(stored, [&](const GltfAttribute& a) {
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

Eigen::MatrixXf vertex_values(const Geometry& geometry, const GltfVertices& vertices,
                              const GltfAttribute& attribute) {
  Eigen::MatrixXf values =
      Eigen::MatrixXf::Zero(attribute.values.rows(), std::ssize(vertices.points));
  const bool is_normal = attribute.semantic == "NORMAL";
  for (int vertex = 0; vertex < values.cols(); ++vertex) {
    auto value = values.col(vertex);
    if (attribute.domain == Domain::kPoint) {
      value = attribute.values.col(vertices.points[vertex]);
    } else if (const GltfVertices::Use& use = vertices.uses[vertex]; use.corner >= 0) {
      value = attribute.values.col(geometry.value_index(attribute.domain, use.element, use.corner));
    }
    if (is_normal && value.isZero(0)) value[1] = 1;
    if (is_normal) value.normalize();
  }
  return values;
}

/// The triangles or segments of each material.
std::vector<std::vector<std::uint32_t>> primitive_indices(const Geometry& geometry,
                                                          const GltfVertices& vertices,
                                                          const Attribute* materials) {
  std::vector<std::vector<std::uint32_t>> lists(materials != nullptr ? materials->labels.size()
                                                                     : 1);
  if (lists.size() == 1) lists[0].reserve(3 * geometry.corners.size());
  std::vector<Vec3> loop;
  std::vector<std::array<int, 3>> triangles;
  for (int element = 0; element < geometry.element_count(); ++element) {
    auto& list = lists[materials != nullptr ? std::get<1>(materials->values)[element] : 0];
    const std::uint32_t* vertex = &vertices.of_corner[geometry.offsets[element]];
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

GltfModel::GltfModel() {
  asset.generator = "Sinew";
  scenes.emplace_back().name = "scene";
  defaultScene = 0;
}

int GltfModel::add_accessor(const void* numbers, int component_type, Eigen::Index width,
                            Eigen::Index count, int target) {
  buffers.resize(1);
  std::vector<unsigned char>& data = buffers[0].data;
  tinygltf::BufferView& view = bufferViews.emplace_back();
  view.buffer = 0;
  view.byteOffset = data.size();
  view.byteLength = width * count * tinygltf::GetComponentSizeInBytes(component_type);
  view.target = target;
  if (view.byteOffset + view.byteLength > std::numeric_limits<int>::max())
    throw InputError("This is over 2 GiB, which is too large for glTF. Write it as .ply.");
  const auto* first = static_cast<const unsigned char*>(numbers);
  data.insert(data.end(), first, first + view.byteLength);
  tinygltf::Accessor& accessor = accessors.emplace_back();
  accessor.bufferView = static_cast<int>(bufferViews.size()) - 1;
  accessor.componentType = component_type;
  accessor.count = count;
  constexpr std::array kVectors = {TINYGLTF_TYPE_SCALAR, TINYGLTF_TYPE_VEC2, TINYGLTF_TYPE_VEC3,
                                   TINYGLTF_TYPE_VEC4};
  accessor.type = width == 16 ? TINYGLTF_TYPE_MAT4 : kVectors.at(width - 1);
  return static_cast<int>(accessors.size()) - 1;
}

int GltfModel::add_floats(const Eigen::MatrixXf& columns, int target) {
  const int index = add_accessor(columns.data(), TINYGLTF_COMPONENT_TYPE_FLOAT, columns.rows(),
                                 columns.cols(), target);
  for (const auto& row : columns.rowwise()) {
    accessors[index].minValues.push_back(row.minCoeff());
    accessors[index].maxValues.push_back(row.maxCoeff());
  }
  return index;
}

int GltfModel::add_indices(const std::vector<std::uint32_t>& indices) {
  return add_accessor(indices.data(), TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT, 1, std::ssize(indices),
                      TINYGLTF_TARGET_ELEMENT_ARRAY_BUFFER);
}

int GltfModel::add_joints(const Eigen::Matrix<std::uint16_t, 4, Eigen::Dynamic>& columns) {
  return add_accessor(columns.data(), TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT, 4, columns.cols(),
                      TINYGLTF_TARGET_ARRAY_BUFFER);
}

std::vector<int> GltfModel::add_geometry(const Geometry& geometry, AttributeSource& attributes) {
  const std::vector<GltfAttribute> stored = storable_attributes(geometry, attributes);
  GltfVertices vertices = split_vertices(geometry, stored);
  // Growing the buffer would copy all of it, each time into fresh pages.
  std::size_t numbers = 3 * (vertices.points.size() + geometry.corners.size());
  for (const GltfAttribute& attribute : stored)
    numbers += attribute.values.rows() * vertices.points.size();
  buffers.resize(1);
  buffers[0].data.reserve(buffers[0].data.size() + numbers * sizeof(float));
  tinygltf::Primitive primitive;
  primitive.attributes["POSITION"] = add_floats(
      geometry.points(Eigen::all,
                      Eigen::ArrayXi::Map(vertices.points.data(), std::ssize(vertices.points))),
      TINYGLTF_TARGET_ARRAY_BUFFER);
  for (const GltfAttribute& attribute : stored) {
    primitive.attributes[attribute.semantic] =
        add_floats(vertex_values(geometry, vertices, attribute), TINYGLTF_TARGET_ARRAY_BUFFER);
  }
  const Attribute* named = attributes.take<std::int32_t>("material", 1, {Domain::kElement});
  if (named != nullptr && named->labels.empty()) named = nullptr;
  const auto lists = primitive_indices(geometry, vertices, named);
  tinygltf::Mesh& mesh = meshes.emplace_back();
  for (std::size_t label = 0; label < lists.size(); ++label) {
    if (lists[label].empty()) continue;
    primitive.mode = geometry.kind == Kind::kMesh ? TINYGLTF_MODE_TRIANGLES : TINYGLTF_MODE_LINE;
    primitive.indices = add_indices(lists[label]);
    if (named != nullptr) {
      primitive.material = static_cast<int>(materials.size());
      tinygltf::Material& material = materials.emplace_back();
      material.name = printable(named->labels[label]);
      material.pbrMetallicRoughness.metallicFactor = 0;
    }
    mesh.primitives.push_back(primitive);
  }
  if (mesh.primitives.empty()) {
    primitive.mode = TINYGLTF_MODE_POINTS;
    mesh.primitives.push_back(primitive);
  }
  mesh.name = "mesh";
  const Attribute* objects = geometry.find_attribute("object");
  if (objects != nullptr && objects->labels.size() == 1) {
    mesh.name = printable(objects->labels[0]);
    attributes.mark_taken("object");
  }
  scenes[0].nodes.push_back(static_cast<int>(nodes.size()));
  nodes.emplace_back().name = mesh.name;
  nodes.back().mesh = 0;
  return std::move(vertices.points);
}

std::string GltfModel::bytes(bool is_binary) const {
  // An empty string with room, which the stream takes over, so that it need not grow.
  constexpr std::size_t kUsualJsonBytes = 1 << 16;
  std::string room;
  room.reserve(kUsualJsonBytes + (buffers.empty() ? 0 : buffers[0].data.size()));
  std::ostringstream stream(std::move(room));
  tinygltf::TinyGLTF().WriteGltfSceneToStream(this, stream, /*prettyPrint=*/!is_binary, is_binary);
  return std::move(stream).str();
}

std::string write_gltf(const Geometry& geometry, AttributeSource& attributes,
                       const std::string& name, bool is_binary) {
  if (geometry.kind == Kind::kCurves && geometry.basis != Basis::kLinear)
    throw InputError(fmt::format("{}: glTF holds only straight lines. Write it as .obj.", name));
  GltfModel model;
  if (geometry.point_count() > 0) {
    model.add_geometry(geometry, attributes);
    if (!geometry.origin.isZero(0))
      model.nodes[0].translation.assign(geometry.origin.begin(), geometry.origin.end());
  }
  return model.bytes(is_binary);
}

}  // namespace sinew::formats
