#pragma once

#include "client/formats/asset.h"
#include "client/formats/formats.h"

// As in usd.h, but the geometry has the paths of its objects, by which parts are chosen.
namespace sinew::formats {

[[nodiscard]] Samples read_usd_with_paths(const std::filesystem::path& path,
                                          const SampleQuery& query, Warnings& warnings);
[[nodiscard]] TimedCharacter read_usd_character_with_paths(const Source& source,
                                                           Warnings& warnings);

}  // namespace sinew::formats
