#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/cli/commands/contents.h"
#include "client/cli/commands/wig_inputs.h"
#include "client/cli/output/console.h"
#include "client/cli/output/names.h"
#include "client/cli/output/outputs.h"
#include "client/cli/output/remedies.h"
#include "client/cli/output/results.h"
#include "client/cli/session.h"
#include "client/cpp/standard_rigs.h"
#include "client/job/file_values.h"
#include "client/job/frames.h"
#include "client/job/uploading.h"
#include "core/geometry/errors.h"

namespace sinew::cli {
namespace {

namespace fs = std::filesystem;

/// A result of the automatic set-up that the job keeps as a file.
struct Saved {
  std::string node;
  std::string from;
  std::string file;
  v1::Geometry::Kind kind;
  bool is_on_target = false;
};

std::vector<Saved> files_to_save(const WigArguments& wig) {
  if (method_of(wig) == client::WigMethod::kLandmarks) return {};
  constexpr auto kCurves = v1::Geometry::KIND_CURVES;
  std::vector<Saved> saved = {{"source_curvenet", "proposal", "source_curvenet.obj", kCurves},
                              {"target_curvenet", "fit", "target_curvenet.obj", kCurves, true},
                              {"unedited_source", "proposal", "unedited/source.obj", kCurves},
                              {"unedited_target", "fit", "unedited/target.obj", kCurves, true}};
  for (const std::string& layer : layer_names(wig.hair)) {
    saved.push_back(
        {layer + "_shell", layer + "_shell", layer + "_shell.obj", v1::Geometry::KIND_MESH});
    saved.push_back({layer + "_shaping", layer + "_shaping", layer + "_shaping.obj", kCurves});
  }
  return saved;
}

/// A layer with no scalp hair has no shell.
std::vector<Saved> files_with_content(const WigArguments& wig, const client::Frame& refit) {
  std::vector<Saved> files = files_to_save(wig);
  std::erase_if(files,
                [&](const Saved& saved) { return refit.geometry(saved.file).point_count() == 0; });
  return files;
}

/// The user's own files stay where they are, so that the job sees a remodelled head.
client::Rig users_files(const WigArguments& wig, const SetupArguments& setup,
                        const std::string& target) {
  client::Rig rig = source_files(wig);
  add_target_files(rig, wig, target);
  const std::vector<std::string> layers = layer_names(wig.hair);
  for (std::size_t k = 0; k < layers.size() && !setup.density.empty(); ++k) {
    add_file(rig, layers[k] + "_density",
             fill_in(setup.density, {{"{layer}", stem_of(wig.hair[k])}}),
             v1::Geometry::KIND_UNSPECIFIED);
  }
  return rig;
}

v1::File animation_file(const WigArguments& wig, const SetupArguments& setup,
                        const std::string& target) {
  v1::File file = file_message(fill_in(setup.clip.animation, {{"{target}", stem_of(target)}}),
                               v1::Geometry::KIND_MESH, wig.target_space);
  file.set_frames(setup.frames);
  choose_clip(file, {.name = setup.clip.name, .loops = setup.clip.loops});
  file.set_space_of("target");
  return file;
}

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

/// A single file gets all its own frames. Throws InputError if nothing in it moves.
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

/// Throws InputError if the animation lacks these frames, or is not of the target's mesh.
void require_target_follows(const Session& session, client::Rig rig, const v1::File& animation,
                            const std::string& frames) {
  *rig.node("animated_target").mutable_file() = animation;
  v1::FollowSurface& follow = *rig.node("follow").mutable_follow_surface();
  *follow.mutable_geometry() = *follow.mutable_rest_surface() = client::input("target");
  *follow.mutable_posed_surface() = client::input("animated_target");
  rig.add_output("follow", client::input("follow"));
  const auto [first, last] = std::ranges::minmax(job::parse_frames(frames));
  formats::Warnings ignored;
  job::upload_needed(rig, {.outputs = {"follow"}, .frames = {first, last}}, ignored);
  std::ignore = session.client().solve(rig, {.frames = {first}, .on_waiting = print_waiting});
}

v1::Job make_job(const WigArguments& wig, const SetupArguments& setup, const std::string& target,
                 const v1::File& animation, const fs::path& folder, const client::Frame& refit) {
  client::Rig rig = users_files(wig, setup, target);
  if (!setup.clip.animation.empty()) *rig.node("animated_target").mutable_file() = animation;
  for (v1::Node& node : *rig.message.mutable_nodes()) {
    if (node.has_file()) make_relative(*node.mutable_file(), folder);
  }
  for (const Saved& saved : files_with_content(wig, refit)) {
    add_file(rig, saved.node, saved.file, saved.kind)
        .set_space_of(saved.is_on_target ? "target" : "source");
  }
  const std::vector<std::string> layers = layer_names(wig.hair);
  std::vector<std::string> guides;
  std::ranges::copy_if(layers, std::back_inserter(guides), [&](const std::string& layer) {
    return refit.geometry(layer).kind == Kind::kCurves;
  });
  const std::vector<std::string> checks = client::add_standard_rig(
      rig, "wig",
      {{"layers", layers},
       {"landmark_method", method_of(wig) == client::WigMethod::kLandmarks},
       {"render_layers", guides}});
  set_tucking(rig, wig);
  v1::Job job;
  job.mutable_checks()->Assign(checks.begin(), checks.end());
  if (layers.size() > 1) job.mutable_default_outputs()->Assign(layers.begin(), layers.end());
  job.set_format_version(job::kFormatVersion);
  job.set_frames(setup.frames);
  *job.mutable_rig() = rig.message;
  return job;
}

}  // namespace

ExitCode wig_init(const WigArguments& wig, const SetupArguments& setup,
                  const SolveArguments& solve) {
  require_target_mark(wig);
  if (!solve.preview.empty()) require_extension("--preview", solve.preview, {".png"});
  if (!setup.frames.empty()) std::ignore = parse_frames_option(setup.frames);
  if (method_of(wig) == client::WigMethod::kLandmarks &&
      !(setup.clip.animation + setup.density).empty()) {
    throw UsageError("--animation and --density need the curvenet method.");
  }
  Guard guard(solve);
  for (const std::string& target : wig.targets) {
    client::Rig rig = users_files(wig, setup, target);
    if (!setup.clip.animation.empty())
      *rig.node("animated_target").mutable_file() = animation_file(wig, setup, target);
    guard.protect(rig.message);
  }
  guard.claim_summaries({.report = solve.report});
  for (const std::string& target : wig.targets)
    guard.claim({fill_in(solve.preview, {{"{target}", stem_of(target)}})});
  const Session session(solve);
  const std::vector<std::string> layers = layer_names(wig.hair);
  Progress progress;
  Results results;
  for (const std::string& target : wig.targets) {
    const std::map<std::string, std::string> marks = {{"{target}", stem_of(target)}};
    const fs::path folder = fill_in(wig.output, marks);
    formats::Warnings warnings;
    client::Rig rig = users_files(wig, setup, target);
    SetupArguments timed = setup;
    v1::File animation;
    if (!setup.clip.animation.empty()) {
      animation = with_own_frames(moving_target(wig, setup, target));
      if (timed.frames.empty()) timed.frames = animation.frames();
      require_target_follows(session, rig, animation, timed.frames);
    }
    note_inputs(job::upload_files(rig, {}, warnings));
    client::add_wig_refit(rig, layers, method_of(wig));
    set_tucking(rig, wig);
    if (!solve.preview.empty()) client::add_wig_preview(rig, layers, "source", "result");
    for (const Saved& saved : files_to_save(wig)) {
      if (!rig.has_node(saved.from))
        client::add_wig_shaping(rig, saved.from.substr(0, saved.from.rfind('_')));
      rig.add_output(saved.file, client::input(saved.from));
    }
    const auto on_progress = [&](double fraction, const std::string& node) {
      progress.show(fraction, node);
    };
    client::Frame frame =
        session.client().solve(rig, {.on_progress = on_progress, .on_waiting = print_waiting});
    progress.clear();

    std::vector<formats::OutputFile> files = {
        {folder / "job.json",
         job::to_json(make_job(wig, timed, target, animation, folder, frame))}};
    for (const Saved& saved : files_with_content(wig, frame))
      files.push_back(encode(frame.outputs.at(saved.file), folder / saved.file, warnings));
    guard.claim_setup(files);
    if (!solve.preview.empty())
      files.push_back(encode(frame.outputs.at("preview"), fill_in(solve.preview, marks), warnings));
    guard.write(files);
    frame.warnings.insert(frame.warnings.begin(), warnings.begin(), warnings.end());
    results.add(target, frame, paths_of(files));
  }
  if (!solve.report.empty()) guard.write({{solve.report, results.report_json()}});
  return results.exit_code();
}

}  // namespace sinew::cli
