#include "client/formats/gltf/reader.h"

#include <algorithm>

#include "client/formats/gltf.h"
#include "client/formats/gltf/contents.h"
#include "client/formats/gltf/materials.h"

namespace sinew::formats {
namespace gltf {
namespace {

bool may_have_rig(const Document& document) {
  const auto has_targets = [](const Json& mesh) {
    return std::ranges::any_of(list_in(mesh, "primitives"),
                               [](const Json& own) { return count_in(own, "targets") > 0; });
  };
  return count_in(document.json, "skins") + count_in(document.json, "animations") > 0 ||
         std::ranges::any_of(list_in(document.json, "meshes"), has_targets);
}

void read_rig(const Document& document, const std::string& wanted, Asset& asset) {
  Warnings told_with_the_geometry;
  Contents contents = read_contents(document, Use::kCharacter, Kind::kMesh, told_with_the_geometry);
  Character& character = contents.character;
  const int count = count_in(document.json, "animations");
  const int first = wanted.empty() ? 0 : find_clip(clip_names(document), wanted, document.name());
  std::vector<Clip> clips;
  for (int k = first; k < (wanted.empty() ? count : first + 1); ++k) {
    const Json& animation = document.item("animations", k);
    const std::string name = legible(text_in(animation, "name"));
    // Each clip is checked against the joints alone, since there may be hundreds.
    Character bare{character.source, character.joints, std::vector<Morph>(character.morphs.size()),
                   read_channels(document, animation, contents)};
    validate(bare);
    clips.push_back(
        {name.empty() && count > 1 ? fmt::format("clip_{}", k) : name, std::move(bare.channels)});
  }
  character.channels = clips.empty() ? std::vector<Channel>() : clips.front().channels;
  std::erase_if(clips, [](const Clip& clip) { return clip.channels.empty(); });
  if (!character.is_skinned() && character.morphs.empty() && clips.empty()) return;
  validate(character);
  asset.rig = TimedCharacter{std::move(character)};
  if (clips.size() != 1 || !clips.front().name.empty()) asset.clips = std::move(clips);
}

Character character_in(const Document& document, const std::string& clip, Warnings& warnings) {
  const int count = count_in(document.json, "animations");
  const int chosen = clip.empty() ? 0 : find_clip(clip_names(document), clip, document.name());
  if (clip.empty() && count > 1) {
    warnings.push_back(
        fmt::format("{}: no clip was named, so the first was taken. Its clips are {}.",
                    document.name(), clips_in_words(clip_names(document))));
  }
  Contents contents = read_contents(document, Use::kCharacter, Kind::kMesh, warnings);
  Character& character = contents.character;
  if (character.joints.empty()) throw Damage("its scene has no skeleton and no mesh");
  if (count > 0)
    character.channels = read_channels(document, document.item("animations", chosen), contents);
  validate(character);
  return std::move(character);
}

}  // namespace

Geometry read_still(const std::filesystem::path& path, Kind preferred, Warnings& warnings) {
  return naming_the_file(path, [&] {
    Character character =
        read_contents(Document(path), Use::kGeometry, preferred, warnings).character;
    Geometry& geometry = character.mesh;
    if (geometry.point_count() == 0) throw Damage("its scene has no faces, lines or points");
    for (const Morph& morph : character.morphs)
      geometry.points(Eigen::all, morph.points) += static_cast<float>(morph.weight) * morph.offsets;
    validate(geometry);
    return std::move(geometry);
  });
}

Asset read_whole_asset(const Source& source, Warnings& /*warnings*/) {
  return naming_the_file(source.path, [&] {
    const Document document(source.path);
    Asset asset;
    if (!source.clip.empty() || may_have_rig(document)) read_rig(document, source.clip, asset);
    asset.extras =
        read_extras(document, read_skeleton(document, Use::kGeometry), asset.rig.has_value());
    read_materials(document, asset);
    return asset;
  });
}

}  // namespace gltf

Character read_character(const std::filesystem::path& path, const std::string& clip,
                         Warnings& warnings) {
  if (!is_gltf(path)) {
    throw InputError(
        fmt::format("{}: it has no skin. Sinew reads characters from USD, .glb and .gltf files. "
                    "Export it as one.",
                    printable(path.string())));
  }
  return gltf::naming_the_file(
      path, [&] { return gltf::character_in(gltf::Document(path), clip, warnings); });
}

}  // namespace sinew::formats
