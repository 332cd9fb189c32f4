#include "client/formats/gltf/nodes.h"
#include "client/formats/gltf/write/animation.h"
#include "client/formats/gltf/write/edits.h"
#include "client/formats/gltf/write/encoding.h"
#include "client/formats/gltf/write/references.h"
#include "client/formats/gltf/write/writers.h"

namespace sinew::formats::gltf {
namespace {

void choose_clip(Document& document, const Copy& copy) {
  if (copy.clip) {
    Warnings ignored;
    const Contents contents = read_contents(document, Use::kCharacter, Kind::kMesh, ignored);
    document.json.erase("animations");
    add_clip(document, copy.clip->name, copy.clip->channels, contents.character.morphs,
             {contents.skeleton.node_of_each_joint(), contents.morphs_of_node});
  } else if (!copy.source.clip.empty()) {
    const int index = find_clip(clip_names(document), copy.source.clip, document.name());
    Json chosen = document.item("animations", index);
    document.json.erase("animations");
    append_to(document.json, "animations", std::move(chosen));
  }
}

/// glTF is Y up and in metres, whatever space was asked for.
SpaceChange change_within_gltf(const Copy& copy) {
  const Mat3 turn = usual_axes(copy.axes.up).rotation().transpose();
  const double scale = copy.meters_per_unit.value_or(1);
  return {turn * copy.change.turn, scale * copy.change.scale, scale * turn * copy.change.offset};
}

}  // namespace

std::optional<OutputFile> write_copy(const Copy& copy, const Writing& writing) {
  return naming_the_file(copy.source.path, [&] {
    Document document(copy.source.path);
    Pruner pruner(document.json);
    choose_clip(document, copy);
    keep_parts(document, copy.source.parts);
    repair(document, writing);
    change_space(document, change_within_gltf(copy));
    pruner.prune();
    return encode(document, writing);
  });
}

}  // namespace sinew::formats::gltf
