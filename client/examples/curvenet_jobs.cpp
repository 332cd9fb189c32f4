#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "client/cpp/wig_rig.h"
#include "client/examples/bust.h"
#include "client/examples/jobs.h"
#include "client/examples/limb.h"
#include "client/job/frames.h"

namespace sinew::examples {

job::Setup wig_job() {
  job::Setup setup{.frames = "1-48", .checks = {"hair_buried"}};
  setup.add("source", "source.obj", bust());
  setup.add("hair", "hair.obj", bob(1200));
  setup.add("hair_density", "density.png", bob_density());
  setup.add("target", "target.obj", bust({{1.45, 1.2, 1.25}, 1.12, 1.5, 90, 80}));
  client::Rig& rig = setup.rig;
  client::add_wig_shaping(rig, "hair");
  client::add_wig_refit(rig, {"hair"});
  client::add_render_hair(rig, "hair");
  client::add_wig_preview(rig, {"hair"}, "source", "result");
  v1::Node& shape = rig.node("hair_shape");
  for (int edit = 0; edit < 4; ++edit) {
    shape.mutable_shape_shell()->add_edits()->set_knot(8 + edit);
    job::add_track(shape, fmt::format("edits.{}.translate.z", edit), {{1, 0}, {24, 0.25}, {48, 0}},
                   v1::Track::INTERPOLATION_LINEAR);
  }
  return setup;
}

job::Setup profile_job() {
  constexpr int kFrames = 48;
  job::Setup setup{.frames = "1-48"};
  v1::ProfileMover& mover = *setup.rig.node("mover").mutable_profile_mover();
  *mover.mutable_surface() = setup.add("limb", "limb.obj", limb());
  *mover.mutable_rest_curvenet() = setup.add("curvenet", "curvenet.obj", limb_curvenet());
  const std::string pattern = "poses/curvenet.####.obj";
  job::add_file(setup.rig, "pose", pattern).set_frames(setup.frames);
  for (int frame = 1; frame <= kFrames; ++frame) {
    const double degrees = 50 - 50 * std::cos(2 * std::numbers::pi * (frame - 1) / kFrames);
    setup.files[job::frame_path(pattern, frame)] = limb_curvenet(degrees);
  }
  *mover.mutable_posed_curvenet() = client::input("pose");
  setup.rig.add_output("surface", client::input("mover"));
  return setup;
}

}  // namespace sinew::examples
