#include <fmt/format.h>

#include <cmath>

#include "client/cli/console.h"
#include "client/cli/inputs.h"
#include "client/cli/outputs.h"
#include "client/cli/results.h"
#include "client/cli/session.h"
#include "client/cpp/skin_rig.h"
#include "client/formats/gltf.h"
#include "client/job/job.h"

namespace sinew::cli {

ExitCode skin_init(const SkinArguments& skin, const SolveArguments& solve) {
  if (!solve.preview.empty()) require_extension("--preview", solve.preview, {".png"});
  require_distinct({solve.preview, solve.report}, {skin.character});
  formats::Warnings warnings;
  const Character character = formats::read_character(skin.character, skin.clip, warnings);
  client::Rig rig;
  rig.upload("character", character);
  client::add_skin_proposal(rig);
  const Session session(solve);
  client::Frame proposal = session.client().solve(rig);
  const Geometry& bones = proposal.geometry("proposed_bones");
  const Geometry& muscles = proposal.geometry("proposed_muscles");
  const bool has_bones = bones.element_count() > 0;

  // A last key is stored as a float, so it may lie just past its frame.
  job::Setup setup{.frames = fmt::format(
                       "1-{:.0f}", 1 + std::ceil(std::max(24 * character.duration() - 1e-3, 0.0)))};
  job::add_file(setup.rig, "character", relative_path(skin.character, skin.output))
      .set_clip(skin.clip);
  setup.add("maps", "maps.ply", proposal.geometry("proposed_maps"));
  if (has_bones) setup.add("rest_bones", "bones.obj", bones);
  client::add_muscles_and_skin(setup.rig, muscles, has_bones);

  std::vector<formats::OutputFile> files;
  if (!solve.preview.empty()) {
    rig.upload("maps", proposal.geometry("proposed_maps"));
    rig.upload("rest_bones", bones);
    client::add_muscles_and_skin(rig, muscles, has_bones);
    const client::Frame middle =
        session.client().solve(rig, {{1 + std::round(12 * character.duration())}, {"preview"}});
    files.push_back(encode(middle.outputs.at("preview"), solve.preview, warnings));
  }
  write_setup(setup, skin.output);
  proposal.warnings.insert(proposal.warnings.begin(), warnings.begin(), warnings.end());
  Results results;
  results.add(skin.character, proposal, files);
  if (!solve.report.empty()) files.push_back({solve.report, results.report_json()});
  write(files);
  return ExitCode::kDone;
}

}  // namespace sinew::cli
