#include "client/formats/losses.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/formats/codecs.h"
#include "client/formats/motion.h"
#include "client/formats/names.h"

namespace sinew::formats {
namespace {

template <class Items>
std::vector<std::string> names_of_each(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

void add_lost_materials(const Geometry& geometry, const Asset& asset, std::vector<Extra>& lost) {
  const Attribute* used = geometry.find_attribute("material");
  if (used == nullptr) return;
  std::vector<std::string> names;
  std::set<std::string> textures;
  for (const Material& material : asset.materials) {
    if (std::ranges::count(used->labels, material.name) == 0) continue;
    names.push_back(material.name);
    for (const Texture* map : material.maps()) textures.insert(map->name);
  }
  if (!names.empty()) lost.push_back({"materials", names});
  if (!textures.empty()) lost.push_back({"textures", {textures.begin(), textures.end()}});
}

void add_lost_rig(const Asset& asset, const Character& character, std::vector<Extra>& lost) {
  if (character.is_skinned()) lost.push_back({"skeleton and skin weights"});
  if (!character.morphs.empty()) lost.push_back({"morphs", names_of_each(character.morphs)});
  if (!character.channels.empty() || !asset.clips.empty())
    lost.push_back({"clips", names_of_each(asset.clips)});
}

/// What Sinew itself derived from the result can be derived again, so it is no loss.
bool is_derived(const Attribute& attribute, const Geometry& geometry) {
  const std::string& name = attribute.name;
  if (name == "voxel_size" || name == "rest_thickness" || name == kUnitAttribute ||
      name == "material_library")
    return attribute.domain == Domain::kConstant;
  return geometry.find_attribute("root_face") != nullptr &&
         (name == "root_face" || name == "root_face_uv" || name == "root_uv" ||
          name == "rest_position");
}

std::string in_words(const Extra& extra) {
  if (extra.names.empty()) return extra.sort;
  return fmt::format("{} ({})", extra.sort, printable(some_of(extra.names)));
}

void warn_of(const std::vector<Extra>& lost, const Writing& writing) {
  if (lost.empty()) return;
  std::vector<std::string> words(lost.size());
  std::ranges::transform(lost, words.begin(), in_words);
  writing.warnings.push_back(fmt::format("{}: it drops the input's {}.",
                                         printable(writing.path.string()), fmt::join(words, "; ")));
}

}  // namespace

void warn_of_losses(const Geometry& geometry, const Asset& asset, RigFate fate,
                    const Writing& writing) {
  const Format& format = format_of(writing.path);
  std::vector<Extra> lost;
  if (!format.holds_materials) add_lost_materials(geometry, asset, lost);
  if (asset.rig && fate == RigFate::kLost) add_lost_rig(asset, asset.rig->character, lost);
  const bool keeps_one_clip =
      fate == RigFate::kBaked || (fate == RigFate::kKept && !format.holds_many_clips);
  if (keeps_one_clip && asset.clips.size() > 1)
    lost.push_back({"clips but the first", names_of_each(std::span(asset.clips).subspan(1))});
  lost.insert(lost.end(), asset.extras.begin(), asset.extras.end());
  if (fate != RigFate::kKept) erase_extras(lost, kLimitsOfRig);
  if (fate != RigFate::kLost && asset.rig) erase_extras(lost, kMotionInRig);
  warn_of(lost, writing);
}

void warn_of_lost_motion(const Asset& asset, const Writing& writing) {
  // A format that holds rigs keeps its keys beside the new points. Any other holds one pose.
  const SortList sorts =
      format_of(writing.path).holds_rigs ? SortList(&kAnimatedPoints, 1) : SortList(kMotion);
  std::vector<Extra> lost = asset.extras;
  std::erase_if(lost, [&](const Extra& extra) { return !is_among(extra, sorts); });
  warn_of(lost, writing);
}

void warn_of_lost_attributes(const Geometry& geometry, const AttributeSource& attributes,
                             const Writing& writing) {
  std::vector<std::string> lost;
  for (const Attribute& attribute : geometry.attributes) {
    if (!attributes.was_taken(attribute.name) && !is_derived(attribute, geometry))
      lost.push_back(printable(attribute.name));
  }
  if (lost.empty()) return;
  writing.warnings.push_back(fmt::format("{}: this format cannot hold the attributes {}.",
                                         printable(writing.path.string()), fmt::join(lost, ", ")));
}

}  // namespace sinew::formats
