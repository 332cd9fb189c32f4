#include <future>
#include <thread>

#include "tests/server/echo_rig.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using client::input;

TEST(Service, NamesEveryKindOfNodeThatItRuns) {
  const v1::GetCapabilitiesResponse capabilities = Service().client.capabilities();
  EXPECT_THAT(capabilities.node_kinds(),
              testing::IsSupersetOf({"upload", "profile_mover", "seat_hair", "picture"}));
  EXPECT_EQ(capabilities.limits().chunk_bytes(), 1 << 20);
}

TEST(Service, ReturnsGeometryWithEverythingOnIt) {
  Geometry mesh =
      shuffled(mapped(sheet(2), [](const Vec3& p) -> Vec3 { return p + Vec3(1e7, 0, 0); }), 1);
  mesh.axes = {Vec3::UnitZ(), -Vec3::UnitY()};
  mesh.set_attribute(
      {"part", Domain::kElement, 1, std::vector<std::int32_t>{0, 1, 1, 0}, {"a", "\xff"}});
  const Geometry back = Service().client.solve(echo_rig(mesh)).geometry("same");
  EXPECT_EQ(back.positions(), mesh.positions());
  EXPECT_EQ(back.corners, mesh.corners);
  EXPECT_EQ(back.offsets, mesh.offsets);
  EXPECT_EQ(back.axes.rotation(), mesh.axes.rotation());
  EXPECT_EQ(back.attributes.at(0).values, mesh.attributes[0].values);
  EXPECT_EQ(back.attributes.at(0).labels, mesh.attributes[0].labels);
}

TEST(Service, BindsNothingAgainForARepeatOrAMovedKnot) {
  const Service service;
  client::Rig rig = generated_wig_rig();
  rig.add_output("net", input("fit"));
  const client::Frame first = service.client.solve(rig);
  const auto binds = service.server.binds_computed();
  EXPECT_EQ(service.client.solve(rig).geometry("hair").points, first.geometry("hair").points);
  EXPECT_EQ(service.server.binds_computed(), binds);

  Geometry net = first.geometry("net");
  net.points(1, 0) += 0.02F;
  rig.upload("fit", net);
  EXPECT_GT(largest_gap(service.client.solve(rig).geometry("hair"), first.geometry("hair")), 0.005);
  EXPECT_EQ(service.server.binds_computed(), binds + 1);  // The upload itself.
}

TEST(Service, GivesConcurrentClientsTheSameResultWithNoCacheAtAll) {
  const client::Rig rig = generated_wig_rig();
  const Points expected = Service().client.solve(rig).geometry("hair").points;
  const Service service({.workers = 3, .cache_bytes = 0});
  std::vector<std::future<client::Frame>> bakes(4);
  for (auto& bake : bakes)
    bake = std::async(std::launch::async, [&] { return service.client.solve(rig); });
  for (auto& bake : bakes) EXPECT_EQ(bake.get().geometry("hair").points, expected);
}

TEST(Service, IsBusyWhileItsQueueIsFullAndRecoversFromACancelledBake) {
  const Service service({.workers = 1, .queue_length = 0});
  const auto intrude = [&](double /*fraction*/, const std::string& /*node*/) {
    EXPECT_THROW(std::ignore = service.client.solve(echo_rig(sheet(1))), client::Unavailable);
    throw Cancelled();
  };
  EXPECT_THROW(std::ignore = service.client.solve(generated_wig_rig(), {.on_progress = intrude}),
               Cancelled);
  for (int attempt = 0; attempt < 3000; ++attempt) {
    try {
      EXPECT_THAT(failed_figures(service.client.solve(generated_wig_rig())), testing::IsEmpty());
      return;
    } catch (const client::Unavailable&) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
  FAIL() << "The worker never came free.";
}

TEST(Service, RefusesBrokenGeometryFromAClientThatDidNotCheckIt) {
  const Service service;
  Geometry mesh = sheet(2);
  mesh.points(1, 4) = NAN;
  EXPECT_THAT([&] { return service.client.solve(echo_rig(mesh)); }, is_refused("grid", "point 4"));
  mesh = sheet(2);
  mesh.corners[5] = 9;
  EXPECT_THAT([&] { return service.client.solve(echo_rig(mesh)); },
              is_refused("element 1", "point 9"));
}

}  // namespace
}  // namespace sinew::test
