#include "client/cli/commands/wig_animation.h"

#include <fmt/format.h>

#include <cmath>

#include "client/cli/commands/contents.h"
#include "client/cli/commands/run.h"
#include "client/cli/commands/wig_inputs.h"
#include "client/cli/output/names.h"
#include "client/cpp/standard_rigs.h"
#include "client/job/file_values.h"
#include "client/job/frames.h"
#include "core/geometry/errors.h"

namespace sinew::cli {
namespace {

/// Whether `animation` has a clip for the target's own skeleton, and is not its mesh in motion.
bool is_clip_for(const v1::File& target, const v1::File& animation) {
  if (formats::format_of(animation.path()).read_character == nullptr ||
      job::has_frame_mark(animation.path()))
    return false;
  if (formats::format_of(target.path()).read_character == nullptr) return false;
  formats::Warnings ignored;
  const auto corners_of = [&](const v1::File& file) {
    return std::get<Geometry>(job::read_value(file, file.path(), job::Use::kPlain, ignored))
        .corners;
  };
  const auto may_be_rigged = [&](const v1::File& file) {
    return job::holds_clips(file) || job::read_asset(file, file.path(), ignored).rig.has_value();
  };
  try {
    return corners_of(animation) != corners_of(target) && may_be_rigged(animation) &&
           may_be_rigged(target);
  } catch (const InputError&) {
    return true;  // It has no mesh, or what follows its colon is a clip and no part.
  }
}

v1::File moving_target(const WigArguments& wig, const SetupArguments& setup,
                       const std::string& target) {
  v1::File animation = animation_file(wig, setup, target);
  v1::File own = file_message(target, v1::Geometry::KIND_MESH, wig.target_space);
  if (!is_clip_for(own, animation)) return animation;
  ClipArguments clip = setup.clip;
  clip.animation = fill_in(clip.animation, {{"{target}", stem_of(target)}});
  choose_clip(own, clip);
  own.set_frames(setup.frames);
  own.set_space_of("target");
  return own;
}

/// A single file gets all its own frames.
v1::File with_own_frames(v1::File file) {
  if (job::has_frame_mark(file.path()) && !file.frames().empty()) return file;
  if (job::has_frame_mark(file.path()) || !(job::holds_samples(file) || job::holds_clips(file))) {
    throw UsageError(
        "--animation is a USD, Alembic, glTF or FBX file, or else a pattern such as head.####.obj, "
        "which needs "
        "--frames.");
  }
  formats::Warnings ignored;
  const Contents contents = read_contents(file, file.path(), ignored);
  std::optional<wire::FrameSpan> span = contents.span;
  // A job plays a clip from frame 1 at its own rate, whatever frames the clip's file has.
  if (const auto& rig = contents.asset.rig; span && rig && job::holds_clips(file))
    span = {1, static_cast<double>(job::frames_in_clip(rig->character.duration()))};
  if (!span) {
    throw InputError(
        formats::printable(file.path()) +
        ": nothing in it moves. Export it with its animation, or leave --animation out.");
  }
  // Subframes that were asked for are read as the stage has them, and not between whole frames.
  const bool has_subframes = file.frames().find('.') != std::string::npos;
  file.set_frames(fmt::format("{}-{}{}", std::floor(span->first), std::ceil(span->last),
                              has_subframes ? ',' + file.frames() : ""));
  return file;
}

}  // namespace

v1::File animation_file(const WigArguments& wig, const SetupArguments& setup,
                        const std::string& target) {
  v1::File file = file_message(fill_in(setup.clip.animation, {{"{target}", stem_of(target)}}),
                               v1::Geometry::KIND_MESH, wig.target_space);
  file.set_frames(setup.frames);
  choose_clip(file, {.name = setup.clip.name, .loops = setup.clip.loops});
  file.set_space_of("target");
  return file;
}

v1::File target_in_motion(const WigArguments& wig, const SetupArguments& setup,
                          const std::string& target) {
  return with_own_frames(moving_target(wig, setup, target));
}

ExitCode wig_refit_in_motion(const WigArguments& wig, const SetupArguments& setup,
                             const SolveArguments& solve) {
  if (wig.targets.size() > 1)
    throw UsageError("--animation takes one target. Run the command once for each.");
  if (method_of(wig) == client::WigMethod::kLandmarks)
    throw UsageError("--animation needs the curvenet method.");
  if (!setup.frames.empty()) std::ignore = parse_frames_option(setup.frames);
  require_layers_apart(wig);
  const std::string& target = wig.targets.front();
  client::Rig rig = source_files(wig);
  add_target_files(rig, wig, target);
  const v1::File animation = target_in_motion(wig, setup, target);
  *rig.node("animated_target").mutable_file() = animation;
  const std::vector<std::string> layers = layer_names(wig.hair);
  const std::vector<std::string> checks =
      client::add_standard_rig(rig, "wig", {{"layers", layers}});
  set_tucking(rig, wig);

  RunArguments run{
      .frames = setup.frames.empty() ? animation.frames() : setup.frames,
      .outputs = layers,
      .pattern = fill_in(wig.output, {{"{layer}", "{output}"}, {"{target}", stem_of(target)}})};
  // A run names its files after its outputs, and a refit after its layers' files.
  for (std::size_t k = 0; k < layers.size() && wig.output.find("{layer}") != std::string::npos;
       ++k) {
    std::ranges::find(*rig.message.mutable_outputs(), layers[k], &v1::Output::name)
        ->set_name(run.outputs[k] = stem_of(wig.hair[k]));
  }
  v1::Job job;
  job.mutable_checks()->Assign(checks.begin(), checks.end());
  job.set_frames(run.frames);
  *job.mutable_rig() = rig.message;
  return bake_job(job, run, solve);
}

}  // namespace sinew::cli
