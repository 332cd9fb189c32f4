#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/formats/asset.h"
#include "client/formats/files.h"
#include "client/formats/formats.h"
#include "core/geometry/nurbs.h"

// What each format can do. `reading.h` and `writing.h` do the rest, once for all formats: they
// select parts, choose between writing back and writing anew, and name what is dropped.
namespace sinew::formats {

class AttributeSource;

/// One file that is being made. Its writer warns of what it alone knows to be lost.
struct Writing {
  std::filesystem::path path;  ///< Gives the format, and the name in messages.
  Warnings& warnings;
  bool as_text = false;
};

/// A whole file, for another of its own format.
struct Copy {
  Source source;
  SpaceChange change;
  Axes axes;                              ///< What it declares afterwards.
  std::optional<double> meters_per_unit;  ///< The same.
  std::optional<Clip> clip;               ///< One from elsewhere, in place of its own.
};

/// A result for the file that it came from. It has the points and elements of the selected parts.
struct WriteBack {
  const Origin& origin;
  const Geometry& result;         ///< In the space that the new file declares.
  std::optional<double> seconds;  ///< If it is a pose of the clip.
  SpaceChange placing;            ///< From the file's space to the result's. It may mirror.
  /// If the result is the mesh of this rig, which takes the place of any that the file has.
  const Asset* worn = nullptr;
};

/// Gathers outputs and frames, by rising time, into one file.
class SceneWriter {
 public:
  virtual ~SceneWriter() = default;

  /// `asset` has the materials that its labels name.
  virtual void add(double time, const std::string& name, const Geometry& geometry,
                   const Asset& asset) = 0;
  /// With its whole clip, whose time 0 falls on `start_frame`. Only if the format holds rigs.
  virtual void add(const std::string& name, const Character& character, const Asset& asset,
                   double start_frame) = 0;
  /// Throws InputError if the format holds none.
  virtual void add(double time, const std::string& name, const Nurbs& nurbs) = 0;
  /// False, in every frame alike, if the result cannot go into its origin's own objects.
  [[nodiscard]] virtual bool write_back(double time, const std::string& name,
                                        const WriteBack& result) = 0;
  [[nodiscard]] virtual OutputFile finish(Warnings& warnings) = 0;
};

/// A function is null if the format cannot do that. Readers ignore `Source::parts`, and throw
/// InputError, naming the file, if it is missing or damaged.
struct Format {
  enum class Space {
    kOptional,  ///< A file may declare its axes and unit, or not.
    kUnstated,  ///< No file can.
    kDeclared,  ///< Every file does.
    kMetresYUp,
  };

  std::string name;
  std::vector<std::string> extensions;  ///< In lower case, with their dots.
  /// Those that one file may hold side by side. With one listed, a file holds a single kind.
  std::vector<Kind> kinds = {Kind::kMesh};
  Space space = Space::kOptional;
  bool holds_materials = false;
  bool holds_rigs = false;
  bool holds_many_clips = false;
  bool holds_bezier_handles = false;

  // Of these two it has one. If the file lacks the preferred kind, they give another.
  Geometry (*read)(const std::filesystem::path& path, Kind preferred, Warnings& warnings) = nullptr;
  Samples (*read_samples)(const std::filesystem::path& path, const SampleQuery& query,
                          Warnings& warnings) = nullptr;
  TimedCharacter (*read_character)(const Source& source, Warnings& warnings) = nullptr;
  Asset (*read_asset)(const Source& source, Warnings& warnings) = nullptr;

  // For a format whose files hold one frame of one output. Attributes not taken are named as lost.
  OutputFile (*write)(const Geometry& geometry, AttributeSource& attributes, const Asset& asset,
                      const Writing& writing) = nullptr;
  /// With `asset.clips`, or else the character's own channels.
  OutputFile (*write_character)(const Character& character, AttributeSource& attributes,
                                const Asset& asset, const Writing& writing) = nullptr;
  /// Nothing if the result cannot go into its origin's own objects. It is then written anew.
  std::optional<OutputFile> (*write_back)(const WriteBack& result,
                                          const Writing& writing) = nullptr;

  /// For a format whose files hold many.
  std::unique_ptr<SceneWriter> (*open_scene)(const std::filesystem::path& path,
                                             const Stage& stage) = nullptr;

  /// Keeps all that the file holds, but for parts that are not selected. Nothing if it cannot.
  std::optional<OutputFile> (*copy)(const Copy& copy, const Writing& writing) = nullptr;

  [[nodiscard]] bool is_written() const { return write != nullptr || open_scene != nullptr; }
};

[[nodiscard]] const std::vector<Format>& all_formats();

/// By its extension, in either case. An unknown one has a format with no name, which does nothing.
[[nodiscard]] const Format& format_of(const std::filesystem::path& path);

// Each is in its own folder.
[[nodiscard]] Format alembic_format();
[[nodiscard]] Format fbx_format();
[[nodiscard]] Format gltf_format();
[[nodiscard]] Format hair_format();
[[nodiscard]] Format obj_format();
[[nodiscard]] Format ply_format();
[[nodiscard]] Format stl_format();
[[nodiscard]] Format strand_data_format();
[[nodiscard]] Format tfx_format();
[[nodiscard]] Format usd_format();

}  // namespace sinew::formats
