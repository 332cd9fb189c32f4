#pragma once

#include <memory>
#include <set>
#include <string>

#include "client/formats/alembic/writing/edits.h"
#include "client/formats/alembic/writing/groom.h"
#include "client/formats/format.h"

namespace sinew::formats::alembic {

/// Writes a result as the archive that it came from, with new points. The transforms above its
/// shapes are held as they are at the archive's start, which is the pose that was read.
class Patch {
 public:
  /// Adds the archive's objects to the shot. Null, and adds nothing, if the result does not fit.
  [[nodiscard]] static std::unique_ptr<Patch> open(Shot& shot, const WriteBack& first,
                                                   bool is_animated);

  /// Throws InputError if the result has other elements than the first.
  void put_frame(Shot& shot, Groom& groom, const std::string& output, const Geometry& result);
  /// So that its name selects it from among the file's other outputs.
  void note_output(const std::string& output);

 private:
  struct Target {
    SelectedShape selected;
    Object* shape = nullptr;
    Object* root = nullptr;
    Eigen::Affine3d to_local = Eigen::Affine3d::Identity();
  };

  [[nodiscard]] bool fits(const Geometry& result) const;
  void graft(Shot& shot, Scene& scene, const std::vector<bool>& holds_targets,
             const WriteBack& first);
  /// With no points, it puts only the attributes.
  void put_shape(Shot& shot, const Target& target, const Geometry& result,
                 const std::vector<const Attribute*>& attributes, bool with_points) const;

  Geometry still_;
  std::vector<Target> targets_;
  std::set<std::string> authored_;  // The attributes that have differed from those of the still.
};

}  // namespace sinew::formats::alembic
