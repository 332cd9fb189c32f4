#include "client/formats/gltf.h"
#include "core/creature/first_setup.h"
#include "core/creature/muscles.h"
#include "core/creature/skin.h"
#include "core/geometry/point_values.h"
#include "core/spatial/closest_point.h"
#include "tests/bench/timings.h"

namespace sinew {
namespace {

/// The most that an edge grows in Blender's cloth on the same workload.
constexpr double kBlenderClothStretch = 0.76;

double largest_edge_stretch(const Geometry& rest, const Geometry& posed) {
  double largest = 0;
  for (int face = 0; face < rest.element_count(); ++face) {
    const auto corners = rest.element(face);
    for (std::size_t k = 0; k < corners.size(); ++k) {
      const auto length = [&](const Geometry& mesh) {
        return (mesh.position(corners[k]) - mesh.position(corners[(k + 1) % corners.size()]))
            .norm();
      };
      largest = std::max(largest, length(posed) / length(rest) - 1);
    }
  }
  return largest;
}

bool is_outside(const Geometry& mesh, const Geometry& solid) {
  const ClosestPointQuery surface(clean(solid).mesh);
  for (int point = 0; point < mesh.point_count(); ++point)
    if (surface.closest(mesh.position(point)).distance < 0) return false;
  return true;
}

}  // namespace

void time_skin(const fs::path& folder, Timings& timings) {
  const Geometry sleeve = read(folder / "sleeve.obj");
  std::vector<Geometry> balls = read_poses(folder, "colliders");
  balls.insert(balls.begin(), read(folder / "colliders.obj"));
  const google::protobuf::Struct settings = read_settings(folder);
  Eigen::RowVectorXd bound = Eigen::RowVectorXd::Zero(sleeve.point_count());
  for (const auto& pin : settings.fields().at("pinned_vertices").list_value().values())
    bound[static_cast<int>(pin.number_value())] = 1;
  Geometry maps = sleeve;
  maps.set_attribute(point_attribute("bound", bound));
  const SkinAnimation animation = [&](double step) {
    const double time =
        std::clamp(step / kUsualSubsteps, 0.0, static_cast<double>(balls.size()) - 1);
    const Positions early = balls[static_cast<int>(time)].positions();
    const Positions late = balls[static_cast<int>(std::ceil(time))].positions();
    return SkinPose{.beneath = {early + (time - std::floor(time)) * (late - early)}};
  };
  // With no fat, the sleeve is a free cloth, as it is in Blender.
  const DynamicSkin skin = timings.bind([&] {
    return DynamicSkin(Skin(sleeve, maps, {{balls.data(), 0}}, nullptr, {.attach = 0}),
                       1.0 / 24 / kUsualSubsteps);
  });
  // Each substep solves twice, and each solve reads the factor forwards and then backwards.
  timings.least_bytes = skin.byte_size() * kUsualSubsteps * 2 * 2;
  SkinState state = skin.start(animation);
  for (std::size_t frame = 1; frame < balls.size(); ++frame) {
    Report report;
    const Geometry result = timings.pose([&] {
      for (int step = 0; step < kUsualSubsteps; ++step) skin.advance(state, animation);
      return skin.result(state, animation, static_cast<double>(state.step), report);
    });
    for (const Figure& figure : report.figures) require(figure.is_within_limit(), figure.name);
    timings.require_motion(result.positions(), 0.005);
    require(largest_edge_stretch(sleeve, result) <= kBlenderClothStretch,
            "it stretches more than Blender's cloth");
    require(is_outside(result, deformed(balls[0], balls[frame].positions())),
            "a point is inside a ball");
  }
}

void time_body(const fs::path& file, bool is_muscles, Timings& timings) {
  formats::Warnings warnings;
  Report report;
  const Character body = formats::read_character(file, "", warnings);
  FirstSetup setup = propose_setup(body, report);
  while (is_muscles && setup.muscles.size() < 30) {
    Muscle copy = setup.muscles[setup.muscles.size() / 2];
    copy.name = std::to_string(setup.muscles.size());
    setup.muscles.push_back(copy);
  }
  const auto muscles_at = [&](double seconds) {
    return muscle_mesh(
        Muscles(setup.muscles).pose(skeleton_motion(setup.muscles, body), {seconds}, report));
  };
  const Geometry relaxed = muscle_mesh(Muscles(setup.muscles).rest());
  const Skin skin = timings.bind([&] {
    return Skin(body.mesh, setup.maps, {{&relaxed}, {&setup.bones}}, &body, {});
  });
  const auto skin_at = [&](double seconds) {
    SkinPose pose{.joints = joint_motions(body, seconds)};
    pose.driven = skinned_positions(body, pose.joints, seconds);
    pose.beneath = {muscles_at(seconds).positions(),
                    carried_by_joints(body, setup.bones, seconds).positions()};
    return skin.solve(pose, report);
  };
  for (int frame = 4; frame < 24; ++frame) {
    const Geometry result =
        timings.pose([&] { return is_muscles ? muscles_at(frame / 24.0) : skin_at(frame / 24.0); });
    timings.require_motion(result.positions(), 0.01);
  }
}

}  // namespace sinew
