#include "client/cli/commands/run.h"
#include "client/cli/inputs.h"
#include "client/cli/output/names.h"
#include "client/formats/formats.h"
#include "client/job/setup.h"

namespace sinew::cli {

ExitCode wrap(const WrapArguments& arguments, const SolveArguments& solve) {
  require_extension("-o", arguments.output, formats::writable_extensions());
  job::Setup setup;
  client::Rig& rig = setup.rig;
  const auto file = [&](const std::string& name, const std::string& path, v1::Geometry::Kind kind,
                        const SpaceArguments& space = {}) {
    // The source stays in its own space, and the target gives the job's.
    add_file(rig, name, path, kind, space)
        .set_space_of(name == "target" ? "" : name.substr(0, name.find('_')));
    return client::input(name);
  };
  constexpr auto kMesh = v1::Geometry::KIND_MESH;
  constexpr auto kCurves = v1::Geometry::KIND_CURVES;
  constexpr auto kPoints = v1::Geometry::KIND_POINTS;
  v1::Wrap& node = *rig.node("wrap").mutable_wrap();
  *node.mutable_source() = file("source", arguments.source, kMesh, arguments.source_space);
  *node.mutable_target() = file("target", arguments.target, kMesh, arguments.target_space);
  if (!arguments.source_landmarks.empty()) {
    *node.mutable_source_landmarks() =
        file("source_landmarks", arguments.source_landmarks, kPoints);
    *node.mutable_target_landmarks() =
        file("target_landmarks", arguments.target_landmarks, kPoints);
  }
  if (!arguments.source_curves.empty()) {
    *node.mutable_source_curves() = file("source_curves", arguments.source_curves, kCurves);
    *node.mutable_target_curves() = file("target_curves", arguments.target_curves, kCurves);
  }
  if (!arguments.source_mask.empty())
    *node.mutable_source_mask() = file("source_mask", arguments.source_mask, kMesh);
  if (!arguments.target_mask.empty())
    *node.mutable_target_mask() = file("target_mask", arguments.target_mask, kMesh);
  node.mutable_masked()->Assign(arguments.masked.begin(), arguments.masked.end());
  node.set_mode(arguments.is_affine ? v1::Wrap::MODE_AFFINE : v1::Wrap::MODE_RELAX);
  node.set_stiffness(arguments.stiffness);
  node.set_snap(arguments.snaps);
  rig.add_output("mesh", client::input("wrap"));

  v1::Picture& picture = *rig.node("preview").mutable_picture();
  for (const char* shown : {"source", "wrap", "target"}) {
    v1::Picture::Panel& panel = *picture.add_panels();
    panel.set_caption(shown);
    *panel.add_bodies() = client::input(shown);
  }
  rig.add_output("preview", client::input("preview"));
  return bake_job(setup.job(), {.pattern = arguments.output}, solve);
}

}  // namespace sinew::cli
