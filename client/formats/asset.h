#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/formats/samples.h"
#include "client/formats/shared_bytes.h"
#include "core/geometry/parts.h"
#include "core/geometry/space.h"

// What a file holds beside its geometry, as far as that can pass from one format to another.
namespace sinew::formats {

/// A file, and what to take from it.
struct Source {
  std::filesystem::path path;
  std::string prim;  ///< Of USD: takes only what is under it.
  PartSelection parts;
  std::string clip;  ///< By name or number. Empty means the first.
};

struct Texture {
  std::string name;   ///< A file name with an extension, and no folder.
  SharedBytes bytes;  ///< Of that file. A texture whose file is missing is an Extra.
  int uv_set = 0;     ///< 0 for the attribute "uv", 1 for "uv_1", and so on.
  int channel = 0;    ///< Of a map of one number: 0 for red, up to 3 for alpha.
  bool repeats = true;
  // Sinew's UVs, whose V runs up the picture, are scaled, turned anticlockwise and then offset.
  Eigen::Vector2d uv_scale = Eigen::Vector2d::Ones();
  double uv_radians = 0;
  Eigen::Vector2d uv_offset = Eigen::Vector2d::Zero();
};

/// The metallic-roughness model. Colours are linear, and each map multiplies its value.
struct Material {
  enum class Alpha { kOpaque, kMask, kBlend };

  std::string name;  ///< Its label in the attribute "material".
  Vec3 color = Vec3::Ones();
  double opacity = 1;
  double metallic = 0;
  double roughness = 1;
  Vec3 emission = Vec3::Zero();
  Alpha alpha = Alpha::kOpaque;
  double alpha_cutoff = 0.5;
  bool is_double_sided = false;
  std::optional<Texture> color_map;
  std::optional<Texture> opacity_map;  ///< Often the alpha of the colour map's own picture.
  std::optional<Texture> metallic_map;
  std::optional<Texture> roughness_map;
  std::optional<Texture> emission_map;
  std::optional<Texture> normal_map;
  std::optional<Texture> occlusion_map;

  /// Those that it has.
  [[nodiscard]] std::vector<const Texture*> maps() const;
};

struct Clip {
  std::string name;
  std::vector<Channel> channels;  ///< For the joints and morphs of the file's character.
};

/// Things of one sort that a reader saw, and that only their own format can keep.
struct Extra {
  std::string sort;                ///< In the plural, such as "cameras" or "tangents".
  std::vector<std::string> names;  ///< May be empty.
};

/// The names of each sort of Extra.
using ExtraNames = std::map<std::string, std::set<std::string>>;
[[nodiscard]] std::vector<Extra> as_extras(const ExtraNames& names);

constexpr const char* kUnreadTextures = "textures that are missing or are not images";

struct Asset {
  std::vector<Material> materials;
  /// If it has a skeleton that skins a mesh or moves, or morphs. Its mesh has the points and faces
  /// of the file's geometry, in their order. Its channels are those of the chosen clip.
  std::optional<TimedCharacter> rig;
  /// All that it has, or the one that was asked for. Empty if the rig's only clip has no name.
  std::vector<Clip> clips;
  /// When in the clip its geometry is read, if that is not in its bind pose.
  std::optional<double> still_seconds;
  std::vector<Extra> extras;
  /// Its geometry is hair, and its rig and clips are those of the character who wears that.
  bool is_worn = false;
};

/// Changes its rig and its clips.
void change_space(Asset& asset, const SpaceChange& change);

/// The input whose points and elements a result has.
struct Origin {
  Source source;
  Asset asset;  ///< Of the selected parts, in the file's own space.
  /// Whether a result in the same format is that very file, with new points.
  bool is_written_back = true;
  /// Whether results are poses of the rig's clip. If not, they are new shapes of its still.
  bool is_posed = false;
  SpaceChange placing;     ///< From the file's space to the job's.
  double start_frame = 1;  ///< Of the clip's time 0, in the job.
  /// Set if results are hair on a rigged character. It gives that character's rig and clips, in the
  /// job's space, with the hair for a mesh. It gives nothing if they would never move the hair.
  std::function<std::optional<Asset>(const Geometry& hair)> bind_to_wearer;

  /// When in the clip a frame falls, if results are poses. A clip that loops has looping channels.
  [[nodiscard]] std::optional<double> seconds_at(double frame, double frames_per_second) const;
};

}  // namespace sinew::formats
