// Inputs of the kinds that fuzzing has found to matter, in a form that can be read.

#include "client/cpp/wig_rig.h"
#include "client/examples/bust.h"
#include "client/job/setup.h"
#include "core/base/run_together.h"
#include "core/implicit/glsl_field.h"
#include "core/implicit/meshing/mesher.h"
#include "core/implicit/volume/regions.h"
#include "core/spatial/ray_caster.h"
#include "core/tail/feather.h"
#include "core/wrap/surface_samples.h"
#include "server/plan.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

template <class... Words>
auto fails_with(const Words&... words) {
  return testing::ThrowsMessage<std::exception>(testing::AllOf(testing::HasSubstr(words)...));
}

TEST(OddInput, ANulInANameDoesNotCutAMessageShort) {
  v1::BakeRequest::Start start;
  start.mutable_rig()->add_nodes()->set_name(std::string("a\0b", 3));
  EXPECT_THAT([&] { server::Plan plan(start); }, is_refused("a?b", "it has no kind"));
}

TEST(OddInput, ATrackCannotAddAMemberThatLacksItsInput) {
  client::Rig rig;
  *rig.node("region").mutable_isolate_region()->add_terms()->mutable_mesh() =
      rig.upload("ball", sphere(8));
  job::add_track(rig.node("region"), "terms.1.offset", {{1, 0}, {2, 1}});
  rig.add_output("region", client::input("region"));
  EXPECT_THAT([&] { return Service().client.solve(rig); },
              fails_with("terms[1].mesh is not connected"));
}

TEST(OddInput, APoseOfPointsAloneActsAsTheWholePose) {
  client::Rig whole = generated_wig_rig();
  client::add_render_hair(whole, "hair");
  whole.node("hair_grow").mutable_grow_hair()->set_count(200);
  whole.add_output("seated", client::input("seat", "hair"));
  const Service service;
  const auto solve = [&](const client::Rig& rig) {
    return service.client.solve(rig, {.outputs = {"hair", "hair_render", "hair_buried", "seated"}});
  };
  const client::Frame truth = solve(whole);
  const Geometry& seated = truth.geometry("seated");

  client::Rig bare = whole;
  const v1::Input points = bare.upload(
      "points", Geometry{.axes = seated.axes, .origin = seated.origin, .points = seated.points});
  *bare.node("hair_result").mutable_attach_hair()->mutable_posed_hair() = points;
  *bare.node("hair_quality").mutable_measure_refit()->mutable_posed_hair() = points;
  *bare.node("hair_grow").mutable_grow_hair()->mutable_posed_guides() = points;
  const client::Frame frame = solve(bare);
  for (const char* output : {"hair", "hair_render"}) {
    EXPECT_EQ(frame.geometry(output).offsets, truth.geometry(output).offsets);
    EXPECT_EQ(largest_gap(frame.geometry(output), truth.geometry(output)), 0);
  }
  EXPECT_EQ(figure(frame, "segment_stretch"), figure(truth, "segment_stretch"));
}

TEST(OddInput, AFeatherThatFloatsCannotSplitIsRefused) {
  Geometry far = sheet(1);
  far.points.row(1).array() += 1e7F;
  EXPECT_THAT([&] { return tail::Feather(far); }, is_refused("from the origin"));
  Geometry tiny = sheet(1);
  tiny.points *= 1e-44F;
  EXPECT_THAT([&] { return tail::Feather(tiny); }, is_refused("from the origin"));
}

TEST(OddInput, AResultPastTheLimitOfCoordinatesIsAFailedSolve) {
  client::Rig rig;
  v1::FollowSurface& follow = *rig.node("follow").mutable_follow_surface();
  const auto scaled = [](double scale) {
    return mapped(sphere(8), [&](const Vec3& p) { return Vec3(scale * p); });
  };
  *follow.mutable_geometry() = rig.upload("ball", scaled(100));
  *follow.mutable_rest_surface() = rig.upload("rest", scaled(1));
  *follow.mutable_posed_surface() = rig.upload("posed", scaled(1e14));
  rig.add_output("ball", client::input("follow"));
  EXPECT_THAT([&] { return Service().client.solve(rig); }, fails_with("vast", "follow"));
}

TEST(OddInput, SamplingTheMiddleOfANeedleEnds) {
  const auto sample = [](double reach) {
    TriangleMesh needle = {Positions(3, 3), Eigen::Vector3i(0, 1, 2)};
    needle.vertices << -reach, 2 * reach, 2 * reach, 0, -1.5, 1.5, 0, 0, 0;
    return sample_surface(ClosestPointQuery(needle), {}, {Vec3::Constant(-2), Vec3::Constant(2)},
                          0.1);
  };
  EXPECT_NEAR(sample(100).weights.sum(), 4, 0.1);
  EXPECT_THAT([&] { return sample(1e14); }, is_refused("far from the rest"));
}

RayCaster ball_tracer() {
  const TriangleMesh ball = clean(sphere(8)).mesh;
  RayCaster ray_caster(bounds(ball.vertices));
  ray_caster.add_triangles(ball);
  ray_caster.commit();
  return ray_caster;
}

/// Fills that many bytes of the stack with rubbish, and works below them.
template <std::size_t kBytes>
[[gnu::noinline]] void below_rubbish(const std::function<void()>& work) {
  std::array<volatile char, kBytes> rubbish{};
  for (volatile char& byte : rubbish) byte = 0x5a;
  work();
  EXPECT_EQ(rubbish.back(), 0x5a);
}

TEST(OddInput, ALoopMayFailAfterAnEarlierOneMadeATracer) {
  std::optional<RayCaster> kept;
  below_rubbish<1 << 16>([&] { run_together([&] { kept = ball_tracer(); }, [] {}); });
  const auto fail = [] {
    std::ignore = ball_tracer();
    throw InputError("It failed.");
  };
  below_rubbish<1 << 18>(
      [&] { EXPECT_THAT([&] { run_together(fail, [] {}); }, is_refused("It failed.")); });
  EXPECT_TRUE(kept && kept->is_blocked(Vec3::Zero(), Vec3::UnitX(), 2));
}

TEST(OddInput, AFieldThatJumpsToInfinityIsMeshedAtTheJump) {
  // Outside the ball it is finite, even at a place that is not.
  const auto program = implicit::GlslProgram::compile(
      "float sdf(vec3 p) { return min((length(p) - 0.6) * exp(1e30), 3.0); }", "in.glsl");
  Report report;
  const implicit::Field field =
      implicit::glsl_field(program, {{Vec3::Constant(-1), Vec3::Constant(1)}}, "in.glsl", report);
  const Geometry mesh = implicit::mesh_field(field, {.voxel_size = 0.05}, report);
  ASSERT_GT(mesh.point_count(), 1000);
  for (int point = 0; point < mesh.point_count(); ++point)
    ASSERT_NEAR(mesh.position(point).norm(), 0.6, 0.1);
}

TEST(OddInput, MakingAVolumeCanBeCancelled) {
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(std::ignore = implicit::volume_file(sphere(8), 0.01, stop.get_token()), Cancelled);
}

}  // namespace
}  // namespace sinew::test
