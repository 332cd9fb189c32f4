#include "client/formats/asset.h"

namespace sinew::formats {

std::vector<const Texture*> Material::maps() const {
  std::vector<const Texture*> found;
  for (const std::optional<Texture>* map : {&color_map, &opacity_map, &metallic_map, &roughness_map,
                                            &emission_map, &normal_map, &occlusion_map}) {
    if (map->has_value()) found.push_back(&**map);
  }
  return found;
}

std::vector<Extra> as_extras(const ExtraNames& names) {
  std::vector<Extra> extras;
  extras.reserve(names.size());
  for (const auto& [sort, own] : names) extras.push_back({sort, {own.begin(), own.end()}});
  return extras;
}

void change_space(Asset& asset, const SpaceChange& change) {
  if (!asset.rig || change.is_identity()) return;
  Character& character = asset.rig->character;
  for (Clip& clip : asset.clips) {
    Character skeleton{.joints = character.joints, .channels = std::move(clip.channels)};
    change_space(skeleton, change);
    clip.channels = std::move(skeleton.channels);
  }
  change_space(character, change);
}

std::optional<double> Origin::seconds_at(double frame, double frames_per_second) const {
  if (!is_posed || !asset.rig) return std::nullopt;
  return (frame - start_frame) / frames_per_second;
}

}  // namespace sinew::formats
