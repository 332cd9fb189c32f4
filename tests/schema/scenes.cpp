#include "tests/schema/scenes.h"

#include <utility>

#include "tests/schema/stock.h"
#include "wire/kinds.h"

namespace sinew::test {
namespace {

const SchemaScenes* last_registered = nullptr;

/// A field is seen through its mesh and its parts. A checkpoint names all that it was made from,
/// whether that acted or not.
void watch(client::Rig& rig, const v1::Node& node) {
  for (const std::string& output : wire::output_names(node)) {
    if (output == "checkpoint") continue;
    if (output != "field") {
      rig.add_output(output, client::input(node.name(), output));
      continue;
    }
    *rig.node("seen").mutable_mesh_field()->mutable_field() = client::input(node.name());
    v1::PartMasks& masks = *rig.node("seen_parts").mutable_part_masks();
    *masks.mutable_field() = client::input(node.name());
    *masks.mutable_mesh() = client::input("seen");
    rig.add_output(output, client::input("seen_parts"));
  }
}

/// The scene with each value of each of its node's own choices.
std::vector<SchemaScene> in_each_mode(SchemaScene first) {
  const auto& type = *wire::parameters_of(first.rig.node(first.node)).GetDescriptor();
  std::vector<SchemaScene> scenes = {std::move(first)};
  for (int k = 0; k < type.field_count(); ++k) {
    const auto* field = type.field(k);
    if (field->enum_type() == nullptr || field->is_repeated()) continue;
    for (const SchemaScene& scene : std::exchange(scenes, {})) {
      for (int value = 1; value < field->enum_type()->value_count(); ++value) {
        SchemaScene& own = scenes.emplace_back(scene);
        own.name += ' ' + field->enum_type()->value(value)->name();
        auto& parameters =
            const_cast<google::protobuf::Message&>(wire::parameters_of(own.rig.node(own.node)));
        parameters.GetReflection()->SetEnum(&parameters, field, field->enum_type()->value(value));
      }
    }
  }
  return scenes;
}

}  // namespace

std::vector<std::string> solving_kinds() {
  std::vector<std::string> names = wire::kind_names();
  std::erase(names, "upload");
  return names;
}

const google::protobuf::Descriptor& kind_type(const std::string& kind) {
  return *v1::Node::descriptor()->FindFieldByName(kind)->message_type();
}

SchemaScenes::SchemaScenes(std::vector<SceneRecipe> (*recipes)()) noexcept
    : recipes_(recipes), earlier_(std::exchange(last_registered, this)) {}

std::vector<SchemaScene> SchemaScenes::of_kind(const std::string& kind) {
  std::vector<SchemaScene> scenes;
  for (const SchemaScenes* own = last_registered; own != nullptr; own = own->earlier_) {
    for (const SceneRecipe& recipe : own->recipes_()) {
      if (recipe.kind != kind) continue;
      client::Rig rig = recipe.stock();
      merge_text(kind + " {" + recipe.fields + "} " + recipe.tracks, rig.node(recipe.node));
      watch(rig, v1::Node(rig.node(recipe.node)));
      for (SchemaScene& scene :
           in_each_mode({recipe.node, rig, recipe.node, recipe.frame, recipe.idle}))
        scenes.push_back(std::move(scene));
    }
  }
  return scenes;
}

}  // namespace sinew::test
