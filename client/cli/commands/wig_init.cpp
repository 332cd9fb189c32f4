#include <fmt/format.h>

#include <algorithm>

#include "client/cli/commands/wig_animation.h"
#include "client/cli/commands/wig_inputs.h"
#include "client/cli/output/console.h"
#include "client/cli/output/names.h"
#include "client/cli/output/outputs.h"
#include "client/cli/output/records.h"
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

/// It lists a set-up that came with a remedy, so that following the remedy can replace that one.
fs::path checksums_in(const fs::path& folder) { return folder / "unedited/checksums.txt"; }

std::string checksum_line(const fs::path& path, const std::string& bytes) {
  return fmt::format("{} {}\n", hash_of_texts({bytes}), path.filename().string());
}

/// Those that would take the place of something other than an unedited file of that list.
std::vector<formats::OutputFile> unless_replaceable(std::vector<formats::OutputFile> files,
                                                    const fs::path& folder) {
  std::error_code error;
  if (!fs::is_regular_file(checksums_in(folder), error)) return files;
  const std::string listed = formats::read_file(checksums_in(folder));
  std::erase_if(files, [&](const formats::OutputFile& file) {
    return fs::is_regular_file(file.path, error) &&
           listed.find(checksum_line(file.path, formats::read_file(file.path))) !=
               std::string::npos;
  });
  return files;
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
      animation = target_in_motion(wig, setup, target);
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
    guard.claim_setup(unless_replaceable(files, folder));
    formats::OutputFile checksums{checksums_in(folder)};
    for (const formats::OutputFile& file : files)
      checksums.bytes += checksum_line(file.path, file.bytes);
    if (!solve.preview.empty())
      files.push_back(encode(frame.outputs.at("preview"), fill_in(solve.preview, marks), warnings));
    guard.write(files);
    if (!frame.remedies.empty()) guard.store({checksums});
    frame.warnings.insert(frame.warnings.begin(), warnings.begin(), warnings.end());
    results.add(target, frame, paths_of(files));
  }
  if (!solve.report.empty()) guard.write({{solve.report, results.report_json()}});
  return results.exit_code();
}

}  // namespace sinew::cli
