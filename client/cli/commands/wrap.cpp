#include "client/cli/commands/anatomy.h"
#include "client/cli/commands/run.h"
#include "client/cli/inputs.h"
#include "client/cli/output/names.h"
#include "client/cpp/standard_rigs.h"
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
  };
  constexpr auto kMesh = v1::Geometry::KIND_MESH;
  constexpr auto kCurves = v1::Geometry::KIND_CURVES;
  constexpr auto kPoints = v1::Geometry::KIND_POINTS;
  file("source", arguments.source, kMesh, arguments.source_space);
  file("target", arguments.target, kMesh, arguments.target_space);
  // Before the landmarks, which an anatomy would take to lie on the head.
  if (!arguments.is_affine) {
    add_anatomy(rig, "source", arguments.source_anatomy);
    add_anatomy(rig, "target", arguments.target_anatomy);
  }
  if (!arguments.source_landmarks.empty()) {
    file("source_landmarks", arguments.source_landmarks, kPoints);
    file("target_landmarks", arguments.target_landmarks, kPoints);
  }
  if (!arguments.source_curves.empty()) {
    file("source_curves", arguments.source_curves, kCurves);
    file("target_curves", arguments.target_curves, kCurves);
  }
  if (!arguments.source_mask.empty()) file("source_mask", arguments.source_mask, kMesh);
  if (!arguments.target_mask.empty()) file("target_mask", arguments.target_mask, kMesh);
  client::add_standard_rig(rig, "wrap", {{"affine", arguments.is_affine}});
  v1::Wrap& node = *rig.node("wrap").mutable_wrap();
  node.mutable_masked()->Assign(arguments.masked.begin(), arguments.masked.end());
  node.set_stiffness(arguments.stiffness);
  node.set_snap(arguments.snaps);
  return bake_job(setup.job(), {.pattern = arguments.output}, solve);
}

}  // namespace sinew::cli
