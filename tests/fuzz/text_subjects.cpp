// Frame ranges, job files and checkpoints.

#include "client/formats/files.h"
#include "client/job/frames.h"
#include "client/job/job.h"
#include "server/nodes/creature/checkpoint.h"
#include "server/plan.h"
#include "tests/fuzz/subjects.h"
#include "tests/support/programs.h"

namespace sinew::fuzz {
namespace {

/// A range, and on the next line a pattern.
void exercise_frames(std::string_view text) {
  const std::size_t end = text.find('\n');
  const std::vector<double> times = job::parse_frames(std::string(text.substr(0, end)));
  const std::vector<double> again = without_fail(
      "read its own range", [&] { return job::parse_frames(job::format_frames(times)); });
  require(again == times, "a range is written as it was read");
  require(!job::frame_path("a" + std::string(text.substr(end + 1)), times.back()).empty(),
          "a pattern gives a name");
}

/// A --set, and from the next line a job.
void exercise_job(std::string_view text) {
  static const test::Scratch folder;
  const std::size_t end = text.find('\n');
  const v1::Job job = job::read_job(folder.write("job.json", std::string(text.substr(end + 1))));
  client::Rig rig{job.rig()};
  job::set_parameter(rig.message, std::string(text.substr(0, end)));
  // Whatever it names, it reads only these small files.
  static const auto small_files = [] {
    std::map<std::filesystem::path, std::filesystem::path> folders;
    for (const char* name : {"glsl", "profile", "skin", "tail", "wrap"}) {
      for (const auto& file : std::filesystem::directory_iterator(seed_path(name)))
        folders[file.path().filename()] = file.path().parent_path();
    }
    return folders;
  }();
  for (v1::Node& node : *rig.message.mutable_nodes()) {
    if (!node.has_file()) continue;
    const std::filesystem::path name = std::filesystem::path(node.file().path()).filename();
    const auto known = small_files.find(name);
    node.mutable_file()->set_path(
        (known == small_files.end() ? seed_path("profile") : known->second.string()) + "/" +
        name.string());
  }
  formats::Warnings ignored;
  job::upload_files(rig, {}, ignored, job.units());
  v1::BakeRequest::Start start;
  *start.mutable_rig() = rig.message;
  const server::Plan plan(start);
}

constexpr const char* kPlacedJob = R"(arm.start_frame=3
{"format_version": 1, "frames": "1-3", "units": "cm", "rig": {"frames_per_second": 30, "nodes": [
{"name": "arm", "file": {"path": "arm.glb", "clip": "0", "up": "z", "forward": "-y", "scale": 2,
"mirror": "x", "units": "in", "offset": {"x": 1, "y": 5}}},
{"name": "net", "file": {"path": "net.####.obj", "frames": "1-3", "space_of": "arm", "scale": 0.5}},
{"name": "marks", "file": {"path": "ball.csv", "units": "mm", "offset": {"z": 4}}},
{"name": "posed", "skinning": {"character": {"node": "arm"}}}],
"outputs": [{"name": "mesh", "from": {"node": "posed"}}]}})";

}  // namespace

Subject frames_subject() {
  const auto seeds = [] {
    return std::vector<std::string>{"1-10x0.5, -5--2\nshot/a.####.##.obj", "10-1y3,7\n%04d_@@",
                                    "1-20:3\na.$F4.ply"};
  };
  return {seeds, exercise_frames};
}

Subject job_subject() {
  const auto seeds = [] {
    const auto job = [](const std::string& name) {
      return '\n' + formats::read_file(seed_path(name + "/job.json"));
    };
    return std::vector<std::string>{kPlacedJob, "field.uniforms.radius.value.0=2" + job("glsl"),
                                    "field.shapes.ball.sphere.radius=0.5" + job("shapes"),
                                    "wrap.mode=affine" + job("wrap"),
                                    "tail.splits.1.gap=0.2" + job("tail")};
  };
  return {seeds, exercise_job};
}

Subject checkpoint_subject() {
  const std::string fingerprint = wire::sha256("a set-up");
  const auto seeds = [=] {
    const std::string whole = server::save_checkpoint({7, {1, 2, 3}}, fingerprint).content;
    return std::vector{whole.substr(0, whole.size() - fingerprint.size())};
  };
  return {seeds, [=](std::string_view bytes) {
            // With its true digest, or nothing would get past that check.
            const SkinState state =
                server::load_checkpoint(
                    {"in", Document::Format::kCheckpoint, std::string(bytes) + wire::sha256(bytes)},
                    INT64_MAX, [&](std::int64_t /*step*/) { return std::string(fingerprint); })
                    .value_or(SkinState{});
            require(
                state.step >= 0 &&
                    std::ranges::all_of(state.numbers, [](double x) { return std::isfinite(x); }),
                "a checkpoint is finite");
          }};
}

}  // namespace sinew::fuzz
