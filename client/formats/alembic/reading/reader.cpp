#include "client/formats/alembic/reading/reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/formats/alembic/reading/motion.h"
#include "client/formats/alembic/reading/shapes.h"
#include "core/geometry/errors.h"

namespace sinew::formats::alembic {
namespace {

Kind kind_to_read(const Scene& scene, Kind preferred) {
  for (const Kind kind : {preferred, Kind::kMesh, Kind::kCurves, Kind::kPoints}) {
    if (scene.has(kind)) return kind;
  }
  throw InputError(fmt::format(
      "{}: it holds no meshes, curves or points. Export some, and convert any NURBS to polygons.",
      scene.archive().file->name()));
}

std::string sort_of(const Scene::Node& node) {
  const Object& object = *node.object;
  if (node.kind) return node.is_shown ? "" : "hidden objects";
  if (object.is("Camera")) return "cameras";
  if (object.is("Light")) return "lights";
  if (object.is("NuPatch")) return "NURBS patches";
  if (object.properties.find("locator") != nullptr) return "locators";
  const std::string_view schema = value_in(object.metadata, "schema");
  if (schema.starts_with("AbcMaterial_")) return "materials";
  if (schema.starts_with("AbcCollection_")) return "collections";
  return schema.empty() || object.is("Xform") || object.is("FaceSet") ? "" : "other objects";
}

/// What only says how the file was made, and is written afresh.
bool is_bookkeeping(const std::string& name) {
  return name.starts_with("groom_version_") || name == "groom_tool" || name == "statistics" ||
         name.ends_with(".samples") || name == ".childBnds" || name == "visible" ||
         name == "locator";
}

using Sorts = std::map<std::string, std::set<std::string>>;

void note_properties(const Scene::Node& node, Sorts& sorts) {
  const auto note_children = [&](const Property* compound, const char* sort) {
    if (compound == nullptr) return;
    for (const Property& own : compound->children) {
      if (!is_bookkeeping(own.name)) sorts[sort].insert(own.name);
    }
  };
  for (const Property& own : node.object->properties.children) {
    if (own.name.starts_with(".material")) {
      sorts["material assignments"].insert(node.object->name);
    } else if (own.name == ".geom" || own.name == ".xform" || own.name == ".faceset") {
      note_children(own.find(".userProperties"), "user properties");
      if (!node.kind) note_children(own.find(".arbGeomParams"), "attributes of transforms");
    } else if (!is_bookkeeping(own.name) && !own.name.starts_with('.')) {
      sorts["user properties"].insert(own.name);
    }
  }
  const Property* schema = node.kind ? node.object->properties.find(".geom") : nullptr;
  if (schema == nullptr) return;
  // Sinew writes edges and corners as sharp, and the other two at their defaults.
  if (read_flag(schema->find(".interpolateBoundary"), {}, 1) != 1 ||
      read_flag(schema->find(".faceVaryingInterpolateBoundary"), {}, 0) != 0 ||
      read_flag(schema->find(".faceVaryingPropagateCorners"), {}, 0) != 0)
    sorts["boundary rules for subdivision"].insert(node.object->name);
  if (const Property* arbitrary = schema->find(".arbGeomParams")) {
    for (const Property& own : arbitrary->children) {
      if (own.form == Property::Form::kCompound && own.find(".vals") == nullptr)
        sorts["user properties"].insert(own.name);
    }
  }
}

}  // namespace

Samples read_frames(const std::filesystem::path& path, const SampleQuery& query,
                    Warnings& warnings) {
  const Scene scene(path);
  const Kind kind = kind_to_read(scene, query.preferred);
  Samples read{.authored_times = scene.frames_of(kind), .frames_per_second = scene.rate()};
  FrameReading reading(scene, warnings);
  const std::vector<double> frames = query.times.empty() ? std::vector{scene.start()} : query.times;
  read.samples.reserve(frames.size());
  for (const double frame : frames)
    read.samples.push_back(merged(reading, kind, read_shapes(reading, kind, frame)));
  return read;
}

Asset read_extras(const Source& source, Warnings& /*warnings*/) {
  const Scene scene(source.path);
  Sorts sorts;
  for (const Scene::Node& node : scene.nodes()) {
    if (const std::string sort = sort_of(node); !sort.empty()) {
      sorts[sort].insert(node.object->name);
    } else {
      note_properties(node, sorts);
    }
  }
  note_motion(scene, sorts);
  Asset asset;
  asset.extras.reserve(sorts.size());
  for (const auto& [sort, names] : sorts)
    asset.extras.push_back({sort, {names.begin(), names.end()}});
  return asset;
}

}  // namespace sinew::formats::alembic
