#pragma once

#include <span>

#include "client/formats/fbx/clips.h"
#include "client/formats/fbx/mesh.h"
#include "client/formats/formats.h"

namespace sinew::formats::fbx {

/// One FBX file, read. Its functions throw InputError if the file is damaged.
class Scene {
 public:
  explicit Scene(const std::filesystem::path& path);

  /// Its meshes at rest, with their blend shapes' saved weights.
  [[nodiscard]] Geometry still() const;
  /// `clip` is a take's name or number; empty means the first. Also throws InputError if Sinew
  /// would not play it as its maker does.
  [[nodiscard]] Character character(const std::string& clip, Warnings& warnings);
  /// Its rig has the file's frame rate, and starts in the frame that its first clip does.
  [[nodiscard]] Asset asset(const std::string& clip);

 private:
  void read_rig();
  [[nodiscard]] bool carries_own_skin(const Instance& mesh);
  void declare_space();
  /// The one of that name or number, or all for none.
  [[nodiscard]] std::span<Take> takes_for(const std::string& wanted);
  [[nodiscard]] std::vector<std::string> take_names() const;
  [[nodiscard]] std::vector<Channel> channels_of(Take& take);
  void require_playable(const Character& character, Warnings& warnings) const;

  Document document_;
  std::vector<Take> takes_;
  std::vector<Node> nodes_;
  std::vector<Instance> meshes_;
  Take no_take_;
  Motion saved_;
  Skeleton skeleton_;
  std::vector<Slider> sliders_;
  Surfaces surfaces_;
  std::vector<UsedMaterial> materials_;
  Character character_;        // With no channels, and before `to_usual_axes_`.
  SpaceChange to_usual_axes_;  // Right-handed, with the front that is usual for its up axis.
};

}  // namespace sinew::formats::fbx
