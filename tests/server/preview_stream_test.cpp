#include <thread>

#include "client/cpp/preview.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using client::input;

Geometry moved_sheet(double x) {
  return mapped(sheet(3), [&](const Vec3& p) -> Vec3 { return p * (1 + x); });
}

client::Rig echo() {
  client::Rig rig;
  rig.add_output("same", rig.upload("thing", moved_sheet(0)));
  return rig;
}

TEST(LivePreview, GivesWhatABakeGivesAfterAKnotOrAParameterChanges) {
  const Service service;
  client::Rig rig = generated_wig_rig();
  rig.add_output("net", input("fit"));
  client::Preview preview(service.client, rig);
  Geometry net = preview.latest().geometry("net");
  const auto binds = service.server.binds_computed();

  net.points(1, 0) += 0.02F;
  preview.upload("fit", net);
  preview.set("seat", "clearance", "0.03");
  const client::Frame edited = preview.latest();
  EXPECT_EQ(service.server.binds_computed(), binds + 1);  // The upload itself.
  rig.upload("fit", net);
  rig.node("seat").mutable_seat_hair()->set_clearance(0.03);
  EXPECT_EQ(edited.geometry("hair").points, Service().client.solve(rig).geometry("hair").points);
}

TEST(LivePreview, RunsOnlyWhatAnEditTouches) {
  // With no cache, any node that ran again would be counted.
  const Service service({.cache_bytes = 0});
  client::Rig rig = echo();
  rig.add_output("other", rig.upload("other", sphere(4)));
  client::Preview preview(service.client, rig);
  std::ignore = preview.latest();
  const auto binds = service.server.binds_computed();
  preview.upload("thing", moved_sheet(1));
  preview.set_time(5);
  EXPECT_EQ(preview.latest().geometry("other").points, sphere(4).points);
  EXPECT_EQ(service.server.binds_computed(), binds + 1);
}

TEST(LivePreview, AnswersAFloodOfEditsInOrderAndEndsOnTheLast) {
  const Service service({.listen = {"127.0.0.1:0"}});
  const auto remote = client::Client::connect("127.0.0.1:" + std::to_string(service.server.port()));
  client::Preview preview(remote, echo());
  constexpr std::uint64_t kEdits = 300;
  // Every third goes back to arrays that the call has held, and dropped.
  const auto shape = [](std::uint64_t edit) {
    return moved_sheet(edit % 3 == 0 ? 0 : static_cast<double>(edit));
  };
  for (std::uint64_t edit = 1; edit <= kEdits; ++edit)
    EXPECT_EQ(preview.upload("thing", shape(edit)), edit);
  for (std::optional<std::uint64_t> last; last != kEdits;) {
    const client::Preview::Answer answer = preview.next();
    ASSERT_GT(answer.edit, last);
    ASSERT_EQ(answer.frame.geometry("same").points, shape(answer.edit).points);
    last = answer.edit;
  }
}

TEST(LivePreview, SurvivesAnEditThatBreaksTheRig) {
  const Service service;
  client::Preview preview(service.client, echo());
  Geometry broken = moved_sheet(1);
  broken.corners[5] = 99;
  preview.upload("thing", broken);
  EXPECT_THAT([&] { return preview.latest(); }, is_refused("point 99", "thing"));
  preview.upload("thing", moved_sheet(2));
  EXPECT_EQ(preview.latest().geometry("same").points, moved_sheet(2).points);
}

TEST(LivePreview, RefusesDynamicsAndNamesTheStaticSolver) {
  const Service service;
  client::Rig rig = echo();
  v1::Skin& skin = *rig.node("skin").mutable_skin();
  skin.set_solver(v1::Skin::SOLVER_DYNAMIC);
  rig.add_output("skin", input("skin"));
  EXPECT_THAT([&] { return client::Preview(service.client, rig).latest(); },
              is_refused("SOLVER_STATIC"));
}

TEST(LivePreview, IsAnsweredWhileEveryPlaceForABakeIsTaken) {
  const Service service({.workers = 1, .queue_length = 0, .previews = 1});
  const auto intrude = [&](double /*fraction*/, const std::string& /*node*/) {
    client::Preview preview(service.client, echo());
    EXPECT_EQ(preview.latest().geometry("same").points, moved_sheet(0).points);
    EXPECT_THROW(client::Preview(service.client, echo()), client::Unavailable);
    throw Cancelled();
  };
  EXPECT_THROW(std::ignore = service.client.solve(generated_wig_rig(), {.on_progress = intrude}),
               Cancelled);
}

TEST(LivePreview, EndsEvenIfItsClientWritesOnAndDoesNotRead) {
  // In one process nothing is buffered, so an unread answer blocks the server's writing at once.
  const Service service({.memory_bytes = 3 << 20});
  client::Rig rig;
  rig.add_output("same", rig.upload("thing", sheet(3)));
  client::Preview preview(service.client, rig);
  std::ignore = preview.latest();
  preview.upload("thing", sheet(4));
  while (service.server.binds_computed() < 2) std::this_thread::yield();
  preview.upload("thing", sheet(300));
  preview.set_time(2);
  EXPECT_THAT([&] { return preview.latest(); }, is_refused("has memory for"));
}

}  // namespace
}  // namespace sinew::test
