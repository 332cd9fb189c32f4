#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "client/formats/format.h"

namespace sinew::formats {

/// Makes one file of any format, and names whatever that drops. Its functions throw InputError if
/// the format cannot hold a value at all. Only a scene (see Format::open_scene) takes several
/// values, by rising time.
class FileWriter {
 public:
  /// Nothing is written at `path`.
  FileWriter(std::filesystem::path path, const Stage& stage, bool as_text = false);

  /// With an origin, it is that file with new points if the two have one format. Otherwise it has
  /// the origin's materials and, as a still, its rig, as far as the format holds them, and its
  /// colours are recoded for the format (see colors.h). A still of hair on a rigged character has
  /// that character's rig instead.
  void add(double time, const std::string& name, const Geometry& geometry,
           const Origin* origin = nullptr);
  /// With its whole clip, whose time 0 falls on `start_frame`.
  void add(const std::string& name, Character character, Asset asset = {}, double start_frame = 1);
  /// The same, with the origin's materials, clips and first frame.
  void add(const std::string& name, Character character, const Origin& origin);
  void add(double time, const std::string& name, const Nurbs& nurbs);

  [[nodiscard]] OutputFile finish(Warnings& warnings);

 private:
  [[nodiscard]] Writing writing() { return {path_, warnings_, as_text_}; }
  void add_in_file_space(double time, const std::string& name, const Geometry& geometry,
                         const Origin* origin, const SpaceChange& change);
  [[nodiscard]] bool add_with_rig(const std::string& name, const Geometry& geometry,
                                  const Origin& origin);
  [[nodiscard]] bool add_worn(const std::string& name, Geometry hair, const Origin& origin);
  [[nodiscard]] bool write_back(double time, const std::string& name, const WriteBack& result);
  /// `asset` has a rig, in the file's space.
  void add_rig(const std::string& name, const Asset& asset);

  std::filesystem::path path_;
  const Format& format_;
  Stage stage_;
  bool as_text_;
  std::unique_ptr<SceneWriter> scene_;
  OutputFile file_;
  Warnings warnings_;
  std::set<std::string> told_;  // The outputs whose losses have been named.
};

/// Nothing unless `path` has the format of the source, and that format can keep all of it.
[[nodiscard]] std::optional<OutputFile> copy_within_format(const Copy& copy,
                                                           const Writing& writing);

}  // namespace sinew::formats
