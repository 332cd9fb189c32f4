#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "client/formats/usd.h"

// What only Sinew's own programs ask of USD. Errors are as in usd.h.
namespace sinew::formats {

/// The layers, clips and textures that these stages name, however deep, in any variant.
[[nodiscard]] std::vector<std::filesystem::path> usd_dependencies(
    const std::vector<std::filesystem::path>& stages);

/// Its materials, its rig, and the names of all else that it holds.
[[nodiscard]] Asset read_usd_asset(const Source& source, Warnings& warnings);

/// A stage that is copied, or that a result is written back to.
struct UsdOrigin {
  std::string path;
  std::string prim;
  std::string parts;
  SpaceChange placing;      ///< From its space to the result's.
  bool is_posed = false;    ///< Whether results are poses of its animation.
  double frame_offset = 0;  ///< The result's frame on which its time code 0 falls.
  double posed_at = 0;      ///< Its time code for the result's first frame.
};

/// What an output that is written anew takes from its input.
struct UsdLook {
  std::vector<Material> materials;
  std::string clip;  ///< The name of its animation, if that has one.
  bool is_rigged = false;
};

/// The frames that one layer holds, or plays as value clips.
struct UsdShot {
  std::vector<double> times;
  std::vector<std::string> clips;  ///< The file of each time, if the layer is a stitched one.
};

[[nodiscard]] UsdShot read_usd_shot(const std::filesystem::path& path);

/// A file that UsdWriter made.
struct UsdPart {
  std::string path;
  double still_time = 1;  ///< Of its one frame, if it is not animated.
};

/// The bytes of `shot` with the frames of `added`, which take the place of any at the same times.
/// Throws InputError if the two differ in their prims, or in anything that cannot change with time.
[[nodiscard]] std::string extend_usd(const UsdPart& shot, const UsdPart& added);

}  // namespace sinew::formats
