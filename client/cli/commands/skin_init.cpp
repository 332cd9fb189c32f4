#include <fmt/format.h>

#include <cmath>

#include "client/cli/inputs.h"
#include "client/cli/output/console.h"
#include "client/cli/output/names.h"
#include "client/cli/output/outputs.h"
#include "client/cli/output/results.h"
#include "client/cli/session.h"
#include "client/cpp/skin_rig.h"
#include "client/job/animation.h"
#include "client/job/frames.h"
#include "client/job/job_files.h"
#include "core/parameters/rig.h"

namespace sinew::cli {

namespace {

constexpr double kUsualFrameRate = parameters::Rig::kFramesPerSecond.default_value;

/// With no option for it, a file's own timing is given up, and the user is told.
job::Timing timing_of_job(const SkinArguments& skin, const job::Timing& own,
                          formats::Warnings& warnings) {
  const job::Timing usual = skin.keeps_timing ? own : job::Timing{};
  const double own_rate = own.frames_per_second.value_or(kUsualFrameRate);
  const double start = skin.start_frame.value_or(usual.start_frame);
  const double rate =
      skin.frames_per_second.value_or(usual.frames_per_second.value_or(kUsualFrameRate));
  if ((!skin.start_frame && start != own.start_frame) ||
      (!skin.frames_per_second && rate != own_rate)) {
    warnings.push_back(
        fmt::format("{}: it starts at frame {}, at {:g} frames a second, and the job starts at "
                    "frame {}, at {:g}. "
                    "To stay in step with the shot, add --keep-timing.",
                    formats::printable(skin.character), own.start_frame, own_rate, start, rate));
  }
  return {start, rate};
}

void set_timing(client::Rig& rig, double start, double rate) {
  rig.message.set_frames_per_second(rate);
  if (start == 1) return;
  v1::Skin& skin = *rig.node("skin").mutable_skin();
  skin.set_rest_frame(start);
}

}  // namespace

ExitCode skin_init(const SkinArguments& skin, const SolveArguments& solve) {
  if (!solve.preview.empty()) require_extension("--preview", solve.preview, {".png"});
  v1::File file = file_message(skin.character, v1::Geometry::KIND_UNSPECIFIED, skin.space);
  choose_clip(file, skin.clip);
  Guard guard(solve);
  guard.protect(Guard::Paths{file.path(), job::animation_path(file)});
  guard.claim_summaries(solve);
  formats::Warnings warnings;
  job::Timing own;
  auto character =
      std::get<Character>(job::read_file_node(file, job::Use::kCharacter, warnings, &own));
  const job::Timing timing = timing_of_job(skin, own, warnings);
  const double start = timing.start_frame;
  const double rate = timing.frames_per_second.value_or(kUsualFrameRate);
  if (skin.clip.loops) job::warn_of_open_loop(character, warnings);
  Character placed = character;
  job::start_clip_at(placed, start, rate);
  formats::set_meters_per_unit(character.mesh, std::nullopt);
  client::Rig rig;
  rig.upload("character", character);
  client::add_skin_proposal(rig);
  const Session session(solve);
  client::Frame proposal = session.client().solve(rig, {.on_waiting = print_waiting});
  const Geometry& bones = proposal.geometry("proposed_bones");
  const Geometry& muscles = proposal.geometry("proposed_muscles");
  const bool has_bones = bones.element_count() > 0;

  const double end = start - 1 + job::frames_in_clip(character.duration(), rate);
  job::Setup setup{.frames = job::format_frames({start}) + '-' + job::format_frames({end})};
  file.set_start_frame(start);
  make_relative(file, skin.output);
  *setup.rig.node("character").mutable_file() = file;
  setup.add("maps", "maps.ply", proposal.geometry("proposed_maps"));
  if (has_bones) setup.add("rest_bones", "bones.obj", bones);
  for (v1::Node& node : *setup.rig.message.mutable_nodes()) {
    if (node.name() != "character") node.mutable_file()->set_space_of("character");
  }
  client::add_muscles_and_skin(setup.rig, muscles, has_bones);
  set_timing(setup.rig, start, rate);

  std::vector<formats::OutputFile> files;
  if (!solve.preview.empty()) {
    rig.upload("character", placed);
    rig.upload("maps", proposal.geometry("proposed_maps"));
    rig.upload("rest_bones", bones);
    client::add_muscles_and_skin(rig, muscles, has_bones);
    set_timing(rig, start, rate);
    const client::Frame middle = session.client().solve(
        rig, {{start + std::round(rate / 2 * character.duration())}, {"preview"}});
    files.push_back(encode(middle.outputs.at("preview"), solve.preview, warnings));
  }
  write_setup(guard, setup, skin.output);
  proposal.warnings.insert(proposal.warnings.begin(), warnings.begin(), warnings.end());
  Results results;
  results.add(skin.character, proposal, paths_of(files));
  if (!solve.report.empty()) files.push_back({solve.report, results.report_json()});
  guard.write(files);
  return results.exit_code();
}

}  // namespace sinew::cli
