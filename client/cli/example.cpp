#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "client/cli/outputs.h"
#include "client/cli/wig_inputs.h"
#include "client/examples/bust.h"
#include "client/examples/limb.h"
#include "client/job/frames.h"
#include "client/job/job.h"

namespace sinew::cli {
namespace {

constexpr int kLastFrame = 48;

struct Example {
  client::Rig rig;
  std::map<std::string, Value> files;
  std::vector<std::string> checks;

  void add(const std::string& node, const std::string& file, Value value) {
    add_file(rig, node, file, v1::Geometry::KIND_UNSPECIFIED);
    files[file] = std::move(value);
  }
};

/// A bob goes to a wider head, and its ends flare out and back.
Example wig() {
  Example example{.checks = {"hair_buried"}};
  example.add("source", "source.obj", examples::bust());
  example.add("hair", "hair.obj", examples::bob(1200));
  example.add("hair_density", "density.png", examples::bob_density());
  example.add("target", "target.obj", examples::bust({{1.45, 1.2, 1.25}, 1.12, 1.5, 90, 80}));
  client::Rig& rig = example.rig;
  client::add_wig_shaping(rig, "hair");
  client::add_wig_refit(rig, {"hair"});
  client::add_render_hair(rig, "hair");
  client::add_wig_preview(rig, {"hair"}, "source", "result");
  v1::Node& shape = rig.node("hair_shape");
  for (int edit = 0; edit < 4; ++edit) {
    shape.mutable_shape_shell()->add_edits()->set_knot(8 + edit);
    v1::Track& track = *shape.add_tracks();
    track.set_parameter(fmt::format("edits.{}.translate.z", edit));
    for (const int time : {1, kLastFrame / 2, kLastFrame}) {
      v1::Track::Key& key = *track.add_keys();
      key.set_time(time);
      key.set_value(time == kLastFrame / 2 ? 0.25 : 0);
    }
  }
  return example;
}

/// An elbow bends and straightens.
Example profile() {
  Example example;
  example.add("limb", "limb.obj", examples::limb());
  example.add("curvenet", "curvenet.obj", examples::limb_curvenet());
  const std::string pattern = "poses/curvenet.####.obj";
  add_file(example.rig, "pose", pattern, v1::Geometry::KIND_UNSPECIFIED)
      .set_frames(fmt::format("1-{}", kLastFrame));
  for (int frame = 1; frame <= kLastFrame; ++frame) {
    const double degrees = 50 - 50 * std::cos(2 * std::numbers::pi * (frame - 1) / kLastFrame);
    example.files[job::frame_path(pattern, frame)] = examples::limb_curvenet(degrees);
  }
  v1::ProfileMover& mover = *example.rig.node("mover").mutable_profile_mover();
  *mover.mutable_surface() = client::input("limb");
  *mover.mutable_rest_curvenet() = client::input("curvenet");
  *mover.mutable_posed_curvenet() = client::input("pose");
  example.rig.add_output("surface", client::input("mover"));
  return example;
}

}  // namespace

ExitCode example(const std::string& name, const std::string& folder) {
  const Example made = name == "wig" ? wig() : profile();
  v1::Job job;
  job.set_format_version(job::kFormatVersion);
  job.set_frames(fmt::format("1-{}", kLastFrame));
  *job.mutable_rig() = made.rig.message;
  job.mutable_checks()->Assign(made.checks.begin(), made.checks.end());

  const std::filesystem::path root = folder;
  std::vector<formats::OutputFile> files = {{root / "job.json", job::to_json(job)}};
  formats::Warnings warnings;
  for (const auto& [file, value] : made.files)
    files.push_back(encode(value, root / file, warnings));
  formats::write_files(files);
  fmt::print("wrote {} and the {} files that it reads\n",
             formats::printable(files.front().path.string()), made.files.size());
  return ExitCode::kDone;
}

}  // namespace sinew::cli
