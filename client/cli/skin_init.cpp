#include <fmt/format.h>

#include <cmath>

#include "client/cli/console.h"
#include "client/cli/inputs.h"
#include "client/cli/outputs.h"
#include "client/cli/results.h"
#include "client/cli/session.h"
#include "client/cpp/skin_rig.h"
#include "client/job/frames.h"
#include "client/job/job_files.h"

namespace sinew::cli {

ExitCode skin_init(const SkinArguments& skin, const SolveArguments& solve) {
  if (!solve.preview.empty()) require_extension("--preview", solve.preview, {".png"});
  v1::File file = file_message(skin.character, v1::Geometry::KIND_UNSPECIFIED, skin.space);
  file.set_clip(skin.clip);
  require_distinct({solve.preview, solve.report}, {file.path()});
  formats::Warnings warnings;
  auto character = std::get<Character>(job::read_file_node(file, job::Use::kCharacter, warnings));
  formats::set_meters_per_unit(character.mesh, std::nullopt);
  client::Rig rig;
  rig.upload("character", character);
  client::add_skin_proposal(rig);
  const Session session(solve);
  client::Frame proposal = session.client().solve(rig);
  const Geometry& bones = proposal.geometry("proposed_bones");
  const Geometry& muscles = proposal.geometry("proposed_muscles");
  const bool has_bones = bones.element_count() > 0;

  job::Setup setup{.frames = fmt::format("1-{}", job::frames_in_clip(character.duration()))};
  make_relative(file, skin.output);
  *setup.rig.node("character").mutable_file() = file;
  setup.add("maps", "maps.ply", proposal.geometry("proposed_maps"));
  if (has_bones) setup.add("rest_bones", "bones.obj", bones);
  for (v1::Node& node : *setup.rig.message.mutable_nodes()) {
    if (node.name() != "character") node.mutable_file()->set_space_of("character");
  }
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
