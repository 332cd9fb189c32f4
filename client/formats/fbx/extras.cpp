#include "client/formats/fbx/extras.h"

#include <algorithm>
#include <set>

namespace sinew::formats::fbx {
namespace {

void note_layers(Document& document, const Instance& mesh) {
  static const std::map<std::string_view, const char*> kSorts = {
      {"LayerElementTangent", "tangents"},
      {"LayerElementSmoothing", "smoothing groups"},
      {"LayerElementEdgeCrease", "creases"},
      {"LayerElementVertexCrease", "creases"},
      {"LayerElementHole", "holes"},
      {"LayerElementPolygonGroup", "polygon groups"},
      {"LayerElementUserData", "custom attributes"}};
  for (const Record& layer : mesh.geometry->record->children) {
    if (const auto sort = kSorts.find(layer.name); sort != kSorts.end())
      document.leave_out(sort->second);
  }
  if ((*mesh.geometry)["Smoothness"].number() > 0)
    document.leave_out("subdivision settings", mesh.model->name);
}

void note_custom_properties(Document& document, const Object& model) {
  // Maya and 3ds Max give these to every node.
  static const std::set<std::string_view> kUsual = {
      "MaxHandle", "currentUVSet",         "filmboxTypeID",
      "liw",       "lockInfluenceWeights", "mr displacement "};
  for (const auto& [key, property] : model.properties) {
    if (property->text(3).find('U') != std::string_view::npos &&
        std::ranges::none_of(kUsual, [&key = key](auto usual) { return key.starts_with(usual); }))
      document.leave_out("custom properties", std::string(key));
  }
}

/// Exporters repeat a blend shape's curve on a property of the mesh that has the shape's name.
bool names_blend_shape(const Object& geometry, std::string_view key) {
  for (const Object* deformer : geometry.sources_of("Deformer", "BlendShape")) {
    for (const Object* channel : deformer->sources_of("Deformer", "BlendShapeChannel")) {
      if (channel->name == key || channel->name == deformer->name + '.' + std::string(key))
        return true;
    }
  }
  return false;
}

void note_other_animation(Document& document, const Object& curve_node) {
  static const std::set<std::string_view> kPlayed = {
      "DeformPercent", "Lcl Rotation", "Lcl Scaling",    "Lcl Translation",
      "PostRotation",  "PreRotation",  "RotationOffset", "RotationPivot",
      "ScalingOffset", "ScalingPivot", "Weight"};
  for (const auto& [object, key] : curve_node.destinations) {
    if (key.empty() || kPlayed.contains(key) || names_blend_shape(*object, key)) continue;
    const auto moves = [&](const Object* curve) { return Curve(document, *curve).moves(); };
    if (std::ranges::any_of(curve_node.sources_of("AnimationCurve"), moves))
      document.leave_out("other animated properties", std::string(key));
    return;
  }
}

}  // namespace

void note_unread(Document& document, std::span<const Instance> meshes) {
  static const std::map<std::string_view, const char*> kSorts = {
      {"Audio", "sounds"},
      {"Camera", "cameras"},
      {"CollectionExclusive", "display layers"},
      {"Collection", "selection sets"},
      {"Constraint", "constraints"},
      {"Light", "lights"},
      {"VertexCacheDeformer", "point caches"}};
  for (const Instance& mesh : meshes) note_layers(document, mesh);
  for (const Object& object : document.objects()) {
    if (object.type == "Model") note_custom_properties(document, object);
    if (object.type == "AnimationCurveNode") note_other_animation(document, object);
    const bool is_by_subtype = object.type == "Model" || object.type == "Deformer";
    if (const auto sort = kSorts.find(is_by_subtype ? object.subtype : object.type);
        sort != kSorts.end())
      document.leave_out(sort->second, object.name);
  }
}

}  // namespace sinew::formats::fbx
