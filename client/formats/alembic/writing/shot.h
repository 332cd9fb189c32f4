#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "client/formats/alembic/archive/archive_writer.h"
#include "client/formats/formats.h"
#include "client/formats/names.h"

namespace sinew::formats::alembic {

[[nodiscard]] Property scalar_model(std::string name, Pod pod, int extent = 1,
                                    Metadata metadata = {});
[[nodiscard]] Property array_model(std::string name, Pod pod, int extent = 1,
                                   Metadata metadata = {});

/// With its schema's compound, and nothing in that. `schema` is "Xform", "PolyMesh" and so on.
[[nodiscard]] Object new_object(std::string name, std::string_view schema);

/// Gives `parent` a property with the name and type of `model`, and one sample for all time.
void set_constant(ArchiveWriter& file, Property& parent, Property model, std::string_view bytes);

/// As the value of a key, or as the name of a property.
[[nodiscard]] std::string percent_encoded(std::string_view name);

/// Notes them in an archive's metadata, or else removes the notes.
void declare_space(Metadata& metadata, const Axes& axes, std::optional<double> meters_per_unit);

/// An archive that gains a sample of its properties in each frame.
class Shot {
 public:
  Shot(const std::filesystem::path& path, bool streams);

  [[nodiscard]] ArchiveWriter& file() { return file_; }
  [[nodiscard]] Archive& archive() { return archive_; }
  [[nodiscard]] const std::vector<double>& frames() const { return frames_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Frames rise.
  void start_frame(double frame) { frames_.push_back(frame); }

  /// Gives this frame's sample to the property that has the name of `model`, in place of one from
  /// another file. In frames that give it none, an array is empty and a scalar holds. If it has had
  /// another type, this warns.
  void put(Property& parent, Property model, std::string_view bytes);
  [[nodiscard]] bool has_made(const Property& property) const {
    return property.sampling == sampling_;
  }
  /// Calls `put_all`, whose samples then stand for all the frames before this one.
  void put_in_earlier_frames(const std::function<void()>& put_all);

  /// The child of `parent` that was made for `key`, or else a new one. That has a legal name, which
  /// no sibling has.
  Object& child(Object& parent, const std::string& key, std::string_view name,
                std::string_view schema);
  /// Moves the children of another archive's top to this one's, and keeps that file open.
  void graft(Archive& other);

  /// Once for each cause.
  void warn(const std::string& cause);

  [[nodiscard]] OutputFile finish(double rate, Warnings& warnings);

 private:
  void fill_up_to(Property& property, std::uint32_t count, const Sample& first);
  void fill_up(Object& object);

  std::string name_;
  ArchiveWriter file_;
  Archive archive_;
  std::vector<std::shared_ptr<const OgawaReader>> sources_;
  std::shared_ptr<TimeSampling> sampling_ = std::make_shared<TimeSampling>();
  std::vector<double> frames_;
  bool is_earlier_ = false;
  std::map<std::pair<const Object*, std::string>, Object*> children_;
  std::map<const Object*, UniqueNames> child_names_;
  std::set<std::string> causes_;
};

}  // namespace sinew::formats::alembic
