#include "client/formats/alembic/writing/writer.h"

#include "client/formats/alembic/writing/parameter_writer.h"
#include "client/formats/alembic/writing/patch.h"
#include "client/formats/alembic/writing/shape_writer.h"
#include "core/geometry/errors.h"

namespace sinew::formats::alembic {
namespace {

class AlembicScene : public SceneWriter {
 public:
  AlembicScene(const std::filesystem::path& path, const Stage& stage)
      : stage_(stage), shot_(path, stage.is_animated) {}

  void add(double time, const std::string& name, const Geometry& geometry,
           const Asset& /*asset*/) override {
    turn_to(time);
    note(geometry);
    outputs_.insert(name);
    put_geometry(shot_, groom_, name, geometry);
  }
  void add(const std::string& /*name*/, const Character& /*character*/, const Asset& /*asset*/,
           double /*start_frame*/) override {
    throw InputError(shot_.name() + ": Alembic cannot hold a character. Write it as glTF or USD.");
  }
  void add(double /*time*/, const std::string& /*name*/, const Nurbs& /*nurbs*/) override {
    throw InputError(shot_.name() +
                     ": Sinew writes no NURBS to Alembic. Write them as OBJ or USD.");
  }

  bool write_back(double time, const std::string& name, const WriteBack& result) override {
    turn_to(time);
    const auto [patch, is_new] = patches_.try_emplace(name);
    if (is_new) patch->second = Patch::open(shot_, result, stage_.is_animated);
    if (!patch->second) return false;
    note(result.result);
    outputs_.insert(name);
    patch->second->put_frame(shot_, groom_, name, result.result);
    return true;
  }

  OutputFile finish(Warnings& warnings) override {
    end_frame();
    for (const auto& [name, patch] : patches_) {
      if (patch && outputs_.size() > 1) patch->note_output(name);
    }
    declare_space(shot_.archive().metadata, axes_.value_or(Axes{}), stage_.meters_per_unit);
    return shot_.finish(stage_.frames_per_second, warnings);
  }

 private:
  void turn_to(double time) {
    if (!shot_.frames().empty() && shot_.frames().back() == time) return;
    end_frame();
    shot_.start_frame(time);
  }

  void note(const Geometry& geometry) {
    if (geometry.point_count() == 0) return;
    if (!axes_) axes_ = geometry.axes;
    if (!stage_.meters_per_unit) stage_.meters_per_unit = meters_per_unit(geometry);
    bounds_.extend(bounds_of(geometry.points).translate(geometry.origin));
  }

  void end_frame() {
    if (shot_.frames().empty()) return;
    groom_.put_frame(shot_);
    put_bounds(shot_, shot_.archive().top.properties, ".childBnds", bounds_);
    bounds_.setEmpty();
  }

  Stage stage_;
  Shot shot_;
  Groom groom_;
  std::set<std::string> outputs_;
  std::map<std::string, std::unique_ptr<Patch>> patches_;  // Null for an output that is made anew.
  std::optional<Axes> axes_;
  Eigen::AlignedBox3d bounds_;  // Of this frame.
};

OutputFile copy_of(Archive& archive, ArchiveWriter& file, const Copy& copy) {
  declare_space(archive.metadata, copy.axes, copy.meters_per_unit);
  return file.finish(archive);
}

}  // namespace

std::unique_ptr<SceneWriter> open_scene(const std::filesystem::path& path, const Stage& stage) {
  return std::make_unique<AlembicScene>(path, stage);
}

std::optional<OutputFile> copy_archive(const Copy& copy, const Writing& writing) {
  ArchiveWriter file(writing.path, /*streams=*/true);
  const PartSelection& parts = copy.source.parts;
  // Instances stay as they are, unless their sources might go or move.
  if (parts.selects_all() && copy.change.is_identity()) {
    Archive archive = read_archive(copy.source.path);
    return copy_of(archive, file, copy);
  }
  Scene scene(copy.source.path);
  if (!copy.change.is_identity() && !can_be_moved(scene)) return std::nullopt;
  Object& top = scene.archive().top;
  if (!parts.selects_all()) {
    // Parts are chosen at the start, where a shape that comes later could not be seen.
    std::size_t unseen = 0;
    for (const Scene::Node& node : scene.nodes()) unseen += node.kind && node.is_shown ? 1 : 0;
    std::set<const Object*> shapes;
    for (const Kind kind : {Kind::kMesh, Kind::kCurves, Kind::kPoints}) {
      const std::optional<Selection> selection = select_shapes(scene, kind, parts);
      if (!selection) return std::nullopt;
      unseen -= selection->shape_count;
      for (const SelectedShape& own : selection->shapes)
        shapes.insert(scene.nodes()[own.shape.node].object);
    }
    if (unseen > 0) return std::nullopt;
    keep_only(top, shapes);
  }
  for (const char* stale : {".childBnds", "statistics"}) top.properties.erase(stale);
  if (!copy.change.is_identity()) {
    const Eigen::Affine3d map = map_of(copy.change);
    for (Object& object : top.children) move_object(file, object, map, map);
  }
  return copy_of(scene.archive(), file, copy);
}

}  // namespace sinew::formats::alembic
