#include "client/formats/alembic/writing/patch.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/formats/alembic/writing/parameter_writer.h"
#include "client/formats/codecs.h"
#include "core/geometry/errors.h"
#include "core/geometry/surface_maps.h"

namespace sinew::formats::alembic {
namespace {

bool is_same_attribute(const Attribute* one, const Attribute* other) {
  if (one == nullptr || other == nullptr) return one == other;
  return one->domain == other->domain && one->width == other->width &&
         one->values == other->values && one->labels == other->labels;
}

/// Leaves a property with its sample at that moment.
void hold_at(Property& property, Moment moment) {
  for (Property& child : property.children) {
    if (child.name != ".userProperties") hold_at(child, moment);
  }
  property.erase(".childBnds");
  if (property.samples.count < 2) return;
  const Sample sample = property.samples[property.bracket(moment).before];
  property.samples = {};
  property.samples.push_back(sample);
  property.sampling = nullptr;
}

/// Whether the faces or curves that a scene gives may differ from frame to frame.
bool varies(const Scene& scene, const std::vector<bool>& holds_targets) {
  for (std::size_t k = 1; k < holds_targets.size(); ++k) {
    const Scene::Node& node = scene.nodes()[k];
    if (has_differing_samples(node.object->properties.find("visible"))) return true;
    if (holds_targets[k] && node.kind && !has_one_topology(*node.object)) return true;
  }
  return false;
}

/// Whether the result has gone so far that the file's floats, under its transforms, would blur it.
bool has_gone_far(const Geometry& result, const Geometry& still) {
  constexpr double kFarInSizes = 32;
  return is_far_from_origin(result) && (result.position(0) - still.position(0)).norm() >
                                           kFarInSizes * bounds_of(result.points).diagonal().norm();
}

void erase_parameter(Object& shape, const std::string& name) {
  Property& schema = shape.properties.compound(".geom");
  for (Property* parent : {schema.find(".arbGeomParams"), &schema}) {
    if (parent != nullptr && parent->find(name) != nullptr) return parent->erase(name);
  }
}

std::string first_names(std::vector<std::string> names) {
  constexpr std::size_t kMostNamed = 12;
  if (names.size() > kMostNamed) {
    names.resize(kMostNamed);
    names.emplace_back("...");
  }
  return printable(fmt::to_string(fmt::join(names, ", ")));
}

}  // namespace

bool Patch::fits(const Geometry& result) const {
  return result.kind == still_.kind && result.point_count() == still_.point_count() &&
         result.offsets == still_.offsets && result.corners == still_.corners;
}

std::unique_ptr<Patch> Patch::open(Shot& shot, const WriteBack& first, bool is_animated) {
  Scene scene(first.origin.source.path);
  const Geometry& result = first.result;
  std::optional<Selection> selection = select_shapes(scene, result.kind, first.origin.source.parts);
  if (!selection || selection->shapes.empty()) return nullptr;
  auto patch = std::make_unique<Patch>();
  patch->still_ = std::move(selection->geometry);
  const std::vector<Scene::Node>& nodes = scene.nodes();
  std::vector<bool> holds_targets(nodes.size());
  patch->targets_.reserve(selection->shapes.size());
  for (SelectedShape& selected : selection->shapes) {
    if (selected.shape.is_rebuilt) return nullptr;
    Target& target = patch->targets_.emplace_back(Target{std::move(selected)});
    target.shape = nodes[target.selected.shape.node].object;
    for (int node = target.selected.shape.node; node > 0; node = nodes[node].parent) {
      holds_targets[node] = true;
      target.root = nodes[node].object;
    }
  }
  if (!patch->fits(result) || has_gone_far(result, patch->still_) ||
      (is_animated && varies(scene, holds_targets)) ||
      (!first.placing.is_identity() && !can_be_moved(scene)))
    return nullptr;

  const Moment start{scene.start(), scene.rate()};
  for (std::size_t k = 1; k < nodes.size(); ++k) {
    const bool is_face_set = nodes[k].object->is("FaceSet") && holds_targets[nodes[k].parent];
    if (holds_targets[k] || is_face_set) hold_at(nodes[k].object->properties, start);
  }
  const std::vector<Scene::Placement> placements = scene.placements(start.frame);
  for (Target& target : patch->targets_) {
    target.to_local = placements[target.selected.shape.node].world.inverse();
    if (!target.to_local.matrix().allFinite()) return nullptr;
  }
  patch->graft(shot, scene, holds_targets, first);
  return patch;
}

void Patch::graft(Shot& shot, Scene& scene, const std::vector<bool>& holds_targets,
                  const WriteBack& first) {
  // The result's points are placed already. Cameras and the like must follow them.
  if (!first.placing.is_identity()) {
    const std::vector<Scene::Placement> placements = scene.placements(scene.start());
    const Eigen::Affine3d placing = map_of(first.placing);
    for (std::size_t k = 1; k < holds_targets.size(); ++k) {
      const Scene::Node& node = scene.nodes()[k];
      if (holds_targets[k] || (node.parent > 0 && !holds_targets[node.parent]) ||
          node.object->is("FaceSet"))
        continue;
      const Eigen::Affine3d& parent = placements[node.parent].world;
      const Eigen::Affine3d in_parent = parent.inverse() * placing * parent;
      if (in_parent.matrix().allFinite())
        move_object(shot.file(), *node.object, in_parent, placing);
    }
  }
  Archive& source = scene.archive();
  std::set<const Object*> shapes;
  for (const Target& target : targets_) {
    shapes.insert(target.shape);
    for (const auto& [attribute, property] : target.selected.shape.properties) {
      const bool is_removed = still_.find_attribute(attribute) != nullptr &&
                              first.result.find_attribute(attribute) == nullptr;
      if (is_removed && attribute != "id" && attribute != "alpha")
        erase_parameter(*target.shape, property);
    }
  }
  const std::vector<std::string> dropped = keep_only(source.top, shapes);
  if (!dropped.empty() && first.origin.source.parts.selects_all()) {
    shot.warn(fmt::format("it drops the input's shapes that are not in the result ({}).",
                          first_names(dropped)));
  }
  Property& top = shot.archive().top.properties;
  for (Property& own : source.top.properties.children) {
    const bool is_stale =
        own.name == ".childBnds" || own.name == "statistics" || own.name.ends_with(".samples");
    if (!is_stale && top.find(own.name) == nullptr) top.children.push_back(std::move(own));
  }
  if (shot.archive().metadata.empty()) {
    shot.archive().metadata = source.metadata;
    for (const char* stale : {"_ai_DateWritten", "FramesPerTimeUnit"})
      set_value(shot.archive().metadata, stale, "");
  }
  shot.graft(source);
}

void Patch::put_shape(Shot& shot, const Target& target, const Geometry& result,
                      const std::vector<const Attribute*>& attributes, bool with_points) const {
  const SelectedShape& selected = target.selected;
  const Geometry& rest = selected.shape.geometry;
  Geometry own{.kind = rest.kind,
               .origin = result.origin,
               .points = result.points(Eigen::all, selected.points),
               .offsets = rest.offsets,
               .corners = rest.corners};
  own.attributes.reserve(attributes.size() + 1);
  const Attribute* normals = rest.find_attribute("normal");
  const bool has_made_up_normals = normals == nullptr && still_.find_attribute("normal") != nullptr;
  for (const Attribute* attribute : attributes) {
    if (has_made_up_normals && attribute->name == "normal") continue;
    const Domain domain = attribute->domain;
    const int first = domain == Domain::kElement  ? selected.first_element
                      : domain == Domain::kCorner ? selected.first_corner
                                                  : 0;
    own.attributes.push_back(gathered(
        *attribute, domain == Domain::kPoint ? selected.points : counting(first, own.count(domain)),
        domain));
  }
  if (with_points && rest.kind == Kind::kMesh && normals != nullptr &&
      own.find_attribute("normal") == nullptr)
    turn_normals(rest, own, own.attributes.emplace_back(*normals));

  transform(own, target.to_local);
  if (own.kind == Kind::kMesh) reverse_winding(own);
  if (with_points) put_points(shot, *target.shape, absolute_points(own));
  for (const Attribute& attribute : own.attributes) {
    const auto known = selected.shape.properties.find(attribute.name);
    put_attribute(shot, *target.shape, own, attribute,
                  known == selected.shape.properties.end() ? "" : known->second);
  }
}

void Patch::note_output(const std::string& output) {
  for (const Target& target : targets_)
    set_value(target.root->metadata, kNameKey, percent_encoded(output));
}

void Patch::put_frame(Shot& shot, Groom& groom, const std::string& output, const Geometry& result) {
  if (!fits(result)) {
    throw InputError(fmt::format(
        "{}: at frame {}, {} no longer has the faces or curves of {}. Write a file for each frame.",
        shot.name(), shot.frames().back(), printable(output), still_.source));
  }
  const bool is_groom = is_hair(result);
  const auto differs = [&](const std::string& name) {
    return !is_same_attribute(result.find_attribute(name), still_.find_attribute(name));
  };
  std::vector<const Attribute*> changed;
  std::vector<const Attribute*> as_they_were;
  for (const Attribute& attribute : result.attributes) {
    const std::string& name = attribute.name;
    if (name == kUnitAttribute || name == "object" || (is_groom && name == kGroupAttribute))
      continue;
    // A mesh's own normals are turned in every frame, unless the result brings others.
    if (name == "normal" && result.kind == Kind::kMesh && still_.find_attribute(name) != nullptr) {
      if (differs(name)) changed.push_back(&attribute);
      continue;
    }
    const bool is_color = name == "color" || name == "alpha";
    if ((is_color ? differs("color") || differs("alpha") : differs(name)) &&
        authored_.insert(name).second && still_.find_attribute(name) != nullptr)
      as_they_were.push_back(still_.find_attribute(name));
    if (authored_.contains(name)) changed.push_back(&attribute);
  }
  const std::vector<Attribute> added =
      is_groom ? unreal_attributes(result) : std::vector<Attribute>();
  changed.reserve(changed.size() + added.size());
  for (const Attribute& attribute : added) changed.push_back(&attribute);

  std::vector<Groom::Holder> holders;
  holders.reserve(targets_.size());
  for (const Target& target : targets_) {
    if (!as_they_were.empty())
      shot.put_in_earlier_frames([&] { put_shape(shot, target, still_, as_they_were, false); });
    put_shape(shot, target, result, changed, true);
    holders.push_back({target.shape, target.root, target.selected.first_element,
                       target.selected.shape.geometry.element_count()});
  }
  if (is_groom) groom.add(output, result, std::move(holders));
}

}  // namespace sinew::formats::alembic
