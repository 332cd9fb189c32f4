// The readers of geometry. What one accepts must be fit for the code that comes after it.

#include "client/formats/files.h"
#include "client/formats/formats.h"
#include "client/formats/gltf.h"
#include "client/formats/obj/nurbs.h"
#include "core/creature/skinning.h"
#include "core/creature/tessellation.h"
#include "core/geometry/defects.h"
#include "core/geometry/errors.h"
#include "tests/fuzz/subjects.h"
#include "tests/support/programs.h"

namespace sinew::fuzz {
namespace {

constexpr const char* kMeshObj =
    "mtllib a.mtl\no head\ng left ear\nusemtl skin\ns 1\n"
    "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 1 1 0.5 0 0 1\nv 0 1 0 1 1 1\nv 0.5 0.4 0 0 0 0\n"
    "vt 0 0\nvt 1 0\nvt 1 1\nvn 0 0 1\n"
    "f 1/1/1 2/2/1 3/3/1\ng nose\r\nf -5/1/1 -3/2/1 \\\n 4/3/1 5/1/1\nl 1 2 3\nl 3 4\np 5\n";
constexpr const char* kCurveObj =
    "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 1\ng a\ncstype bezier\ndeg 3\ncurv 0 1 1 2 3 4\n"
    "parm u 0 1\nend\n";
constexpr const char* kStrandObj =
    "v 0 0 0\nv 0 1 0\nv 0 2 1\nv 1 0 0\nv 1 1 0\nv 1 2 1\n"
    "vt 0 0\nvt 1 1\nl 1/1 2/1 3/1\nl 4/2 5/2 6/2\n";
constexpr const char* kPipeObj =
    "o pipe\nv 1 0 0 1\nv 1 1 0 0.7\nv 0 1 0\nv 1 0 2 1\nv 1 1 2 0.7\nv 0 1 2\n"
    "cstype rat bspline\ndeg 2 1\nsurf 0 1 0 4 1 2 3 4 5 6\n"
    "parm u 0 0 0 1 1 1\nparm v 0 0 4 4\nend\n";
constexpr const char* kTrimmedObj =
    "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 1\nvp 0 0\nvp 1 0\nvp 1 1\nvp 0 1\n"
    "cstype bspline\ndeg 1\ncurv2 1 2 3 4 1\nparm u 0 0 1 2 3 4 4\nend\n"
    "cstype bezier\ndeg 1 1\nsurf 0 1 0 1 1 2 3 4\nparm u 0 1\nparm v 0 1\ntrim 0 4 1\nend\n";
constexpr const char* kForeignPly =
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty double x\nproperty float y\n"
    "property short z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
    "element face 1\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\n"
    "element edge 2\nproperty int vertex1\nproperty int vertex2\n"
    "end_header\n"
    "0 0 0 255 0 0\n1 0 0 0 9 0\n1 1 0 0 0 9\n0 1 1 1 1 1\n3 0 1 2 6 0 0 1 0 1 1\n0 1\n1 2\n";
constexpr const char* kForeignGltf = R"({"asset": {"version": "2.0"}, "scene": 0,
"extensionsUsed": ["KHR_mesh_quantization"], "scenes": [{"nodes": [0]}],
"nodes": [{"name": "a", "children": [1, 2], "matrix": [1,0,0,0, 0,1,0,0, 0,0,-1,0, 0,0,0,1]},
{"mesh": 0, "translation": [1, 2, 3], "rotation": [0, 0, 0, 1], "weights": [0.5]},
{"name": "a", "mesh": 0, "scale": [1, 2, 1]}],
"materials": [{"name": "skin"}],
"meshes": [{"weights": [1], "extras": {"targetNames": ["smile"]}, "primitives": [
{"attributes": {"POSITION": 0, "COLOR_0": 2}, "indices": 1, "mode": 5, "material": 0,
"targets": [{"POSITION": 3}]},
{"attributes": {"POSITION": 0}, "mode": 2, "targets": [{"POSITION": 3}]}]}],
"animations": [{"channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
"samplers": [{"input": 4, "output": 0, "interpolation": "CUBICSPLINE"}]}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
{"bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR"},
{"bufferView": 0, "componentType": 5123, "normalized": true, "count": 3, "type": "VEC4"},
{"componentType": 5126, "count": 3, "type": "VEC3", "sparse": {"count": 2,
"indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 2}}},
{"bufferView": 2, "byteOffset": 4, "componentType": 5126, "count": 1, "type": "SCALAR"}],
"bufferViews": [{"buffer": 0, "byteLength": 36, "byteStride": 12},
{"buffer": 0, "byteOffset": 36, "byteLength": 3}, {"buffer": 0, "byteLength": 24}],
"buffers": [{"byteLength": 39, "uri":
"data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAEC"}]})";

std::string stored(const std::string& name, std::string_view bytes) {
  static const test::Scratch folder;
  return folder.write(name, std::string(bytes));
}

Geometry read_as(const std::string& name, std::string_view bytes, Kind kind) {
  formats::Warnings ignored;
  return formats::read_geometry(stored(name, bytes), kind, ignored);
}

std::string written_as(const std::string& name, const Geometry& geometry, bool as_text = false) {
  formats::Warnings ignored;
  return formats::encode_geometry(geometry, name, ignored, {.as_text = as_text});
}

Geometry decorated(const char* obj, Kind kind) {
  Geometry geometry = read_as("seed.obj", obj, kind);
  geometry.set_attribute(
      {"width", Domain::kPoint, 1, std::vector<float>(geometry.point_count(), 0.1F)});
  geometry.set_attribute(
      {"color", Domain::kPoint, 3, std::vector<float>(3UL * geometry.point_count(), 0.5F)});
  formats::set_meters_per_unit(geometry, 0.01);
  return geometry;
}

void require_usable(const Geometry& geometry) {
  without_fail("give valid geometry", [&] { validate(geometry); });
  std::ignore = find_defects(geometry);
  if (geometry.point_count() == 0) return;
  // A writer may refuse what its format cannot hold, but what it writes must open again.
  for (const std::string name : {"copy.ply", "copy.obj", "copy.glb", "copy.hair", "copy.tfx"}) {
    std::string bytes;
    try {
      bytes = written_as(name, geometry);
    } catch (const InputError&) {
      continue;
    }
    const Geometry copy =
        without_fail("read its own " + name, [&] { return read_as(name, bytes, geometry.kind); });
    if (name != "copy.ply") continue;
    require(copy.point_count() == geometry.point_count() && copy.corners == geometry.corners,
            "PLY keeps the points and the corners");
  }
}

std::function<void(std::string_view)> reader_of(const std::string& name) {
  return [name](std::string_view bytes) {
    require_usable(read_as(name, bytes, bytes.size() % 2 == 0 ? Kind::kMesh : Kind::kCurves));
  };
}

/// The first points of a rigged arm.
Character small_character() {
  formats::Warnings ignored;
  Character arm = formats::read_character(seed_path("skin/arm.glb"), "", ignored);
  arm.mesh = {.kind = Kind::kMesh,
              .points = arm.mesh.points.leftCols(3),
              .offsets = {0, 3},
              .corners = {0, 1, 2}};
  arm.influences = arm.influences.leftCols(3).eval();
  arm.weights = arm.weights.leftCols(3).eval();
  arm.morphs = {{"bulge", 0.5, {1}, Points::Ones(3, 1)}};
  arm.channels.push_back({.target = Channel::Target::kMorph, .times = {0, 1}, .values = {0, 1}});
  return arm;
}

void exercise_gltf(std::string_view bytes) {
  const std::string name = bytes.starts_with("glTF") ? "in.glb" : "in.gltf";
  if (bytes.size() % 4 == 1) return reader_of(name)(bytes);
  require_usable(read_as(name, bytes, Kind::kMesh));
  formats::Warnings ignored;
  const Character character = formats::read_character(stored(name, bytes), "", ignored);
  without_fail("give a valid character", [&] { validate(character); });
  std::ignore = formats::encode_character(character);
}

}  // namespace

Subject obj_subject() {
  return {[] {
            return std::vector<std::string>{kMeshObj, kCurveObj, kStrandObj};
          },
          reader_of("in.obj")};
}

Subject nurbs_subject() {
  return {[] {
            return std::vector<std::string>{kPipeObj, kTrimmedObj};
          },
          [](std::string_view text) {
            const std::optional<Nurbs> nurbs = formats::parse_nurbs(text, "in.obj");
            if (!nurbs) return;
            without_fail("read its own surfaces", [&] {
              return formats::parse_nurbs(formats::encode_nurbs(*nurbs), "copy.obj");
            });
            std::ignore = tessellate(*nurbs);
          }};
}

Subject ply_subject() {
  const auto seeds = [] {
    std::vector<std::string> files = {kForeignPly};
    for (const bool as_text : {false, true}) {
      files.push_back(written_as("a.ply", decorated(kMeshObj, Kind::kMesh), as_text));
      files.push_back(written_as("a.ply", decorated(kCurveObj, Kind::kCurves), as_text));
    }
    return files;
  };
  return {seeds, reader_of("in.ply")};
}

Subject gltf_subject() {
  const auto seeds = [] {
    return std::vector<std::string>{kForeignGltf, formats::encode_character(small_character()),
                                    written_as("a.gltf", decorated(kMeshObj, Kind::kMesh))};
  };
  return {seeds, exercise_gltf};
}

Subject tfx_subject() {
  return {[] { return std::vector{written_as("a.tfx", decorated(kStrandObj, Kind::kCurves))}; },
          reader_of("in.tfx")};
}

Subject hair_subject() {
  return {[] { return std::vector{written_as("a.hair", decorated(kStrandObj, Kind::kCurves))}; },
          reader_of("in.hair")};
}

Subject landmarks_subject() {
  const auto seeds = [] {
    return std::vector<std::string>{
        "# marks\nleft ear 1.5 2 3\nnose 4 5 6",
        "Z,X,Y,Note,Name\r\n3,1.5,2,,\"left, ear\"\r\n6,4,5,tip,nose\r\n",
        "Name;X;Y;Z\near;1,5;2;3\n", "1 2 3\n4 5 6\n",
        R"({"nose": [4, 5, 6], "left ear": [1.5, 2, 3]})"};
  };
  return {seeds, [](std::string_view text) {
            const char* name = text.starts_with('{') ? "in.json" : "in.csv";
            require_usable(read_as(name, text, Kind::kPoints));
          }};
}

}  // namespace sinew::fuzz
