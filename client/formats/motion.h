#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "client/formats/asset.h"

// The sorts of Extra that tell how a file with frames moves. Their names are the paths of objects.
// Whether one is a loss depends on how the file was read, and on what is written.
namespace sinew::formats {

constexpr const char* kAnimatedPoints = "animated points";
constexpr const char* kAnimatedTransforms = "animated transforms";
constexpr const char* kAnimatedVisibility = "animated visibility";
constexpr const char* kAnimatedAttributes = "animated attributes";

constexpr const char* kDualQuaternions = "dual quaternion skinning";
constexpr const char* kUnevenWeights = "skin weights that do not sum to 1";
constexpr const char* kAnimatedInstances = "animated instances";
constexpr const char* kUnfitCaches = "point caches that a character cannot hold";

/// What a still lacks, and frames have.
inline constexpr std::array kMotion = {kAnimatedPoints, kAnimatedTransforms, kAnimatedVisibility,
                                       kAnimatedAttributes};
/// What an asset's rig plays, as morphs and joints.
inline constexpr std::array kMotionInRig = {kAnimatedPoints, kAnimatedTransforms};
/// What is lost only where the rig stands in for the file.
inline constexpr std::array kLimitsOfRig = {kDualQuaternions, kUnevenWeights, kAnimatedInstances,
                                            kUnfitCaches};

using SortList = std::span<const char* const>;

[[nodiscard]] inline bool is_among(const Extra& extra, SortList sorts) {
  return std::ranges::find(sorts, std::string_view(extra.sort)) != sorts.end();
}

inline void erase_extras(std::vector<Extra>& extras, SortList sorts) {
  std::erase_if(extras, [&](const Extra& extra) { return is_among(extra, sorts); });
}

}  // namespace sinew::formats
