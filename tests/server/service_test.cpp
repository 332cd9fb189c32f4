#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <future>
#include <thread>

#include "client/examples/bust.h"
#include "sinew/v1/service.grpc.pb.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using client::input;

client::Rig echo_rig(const Geometry& geometry) {
  client::Rig rig;
  rig.add_output("same", rig.upload("thing", geometry));
  return rig;
}

/// Speaks the protocol directly, as a client in another language would.
class RawBake {
 public:
  RawBake(Service& service, const client::Rig& rig)
      : stub_(service.server.in_process_channel()), stream_(stub_.Bake(&context_)) {
    v1::BakeRequest request;
    *request.mutable_start()->mutable_rig() = rig.message;
    stream_->Write(request);
    stream_->Read(&first_);
  }

  [[nodiscard]] const auto& missing() const { return first_.missing().sha256(); }

  void send(const std::string& hash, const std::string& data) {
    v1::BakeRequest request;
    request.mutable_chunk()->set_sha256(hash);
    request.mutable_chunk()->set_data(data);
    stream_->Write(request);
  }

  grpc::Status finish() {
    stream_->WritesDone();
    for (v1::BakeResponse response; stream_->Read(&response);) {
    }
    return stream_->Finish();
  }

 private:
  v1::SinewService::Stub stub_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::BakeRequest, v1::BakeResponse>> stream_;
  v1::BakeResponse first_;
};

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

TEST(Service, MovesArraysPastTheMessageLimitBothWaysOverASocket) {
  const Service service({.listen = {"127.0.0.1:0"}});
  const Geometry hair = examples::bob(30'000, 16);  // 5.8 MB of points.
  const Geometry shell = mapped(sphere(8), [](const Vec3& p) -> Vec3 { return 0.2 * p; });
  const Similarity map = random_similarity(1);
  client::Rig rig;
  v1::FollowShell follow;
  *follow.mutable_hair() = rig.upload("hair", hair);
  *follow.mutable_rest_shell() = rig.upload("rest", shell);
  *follow.mutable_posed_shell() = rig.upload("posed", mapped(shell, map));
  *rig.node("follow").mutable_follow_shell() = follow;
  rig.add_output("hair", input("follow"));
  std::vector<double> times;
  client::Client::connect("127.0.0.1:" + std::to_string(service.server.port()))
      .bake(rig, {.frames = {3, -1.5, 2}}, [&](const client::Frame& frame) {
        times.push_back(frame.time);
        EXPECT_LT(largest_gap(frame.geometry("hair"), mapped(hair, map)), 1e-5);
      });
  EXPECT_THAT(times, testing::ElementsAre(3, -1.5, 2));
}

TEST(Service, AsksOnlyForArraysThatItLacks) {
  Service service;
  EXPECT_EQ(service.client.solve(echo_rig(sheet(3))).outputs.size(), 1);
  RawBake same(service, echo_rig(sheet(3)));
  EXPECT_EQ(same.missing().size(), 0);
  EXPECT_TRUE(same.finish().ok());
  RawBake moved(service, echo_rig(mapped(sheet(3), random_similarity(1))));
  EXPECT_EQ(moved.missing().size(), 1);
  EXPECT_EQ(moved.finish().error_code(), grpc::StatusCode::INVALID_ARGUMENT);
}

TEST(Service, RefusesAndForgetsAnArrayThatIsNotWhatItsHashSays) {
  Service service;
  const client::Rig rig = echo_rig(sheet(3));
  RawBake lying(service, rig);
  for (const std::string& hash : lying.missing())
    lying.send(hash, std::string(rig.blobs.at(hash)->size(), '\0'));
  EXPECT_THAT(lying.finish().error_message(), testing::HasSubstr("SHA-256"));
  EXPECT_EQ(service.client.solve(rig).geometry("same").points, sheet(3).points);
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

TEST(Service, NamesTheNodeAndFieldOfEachFaultInARig) {
  const Service service;
  const auto edited = [&](const std::function<void(client::Rig&)>& edit) {
    return [&service, edit] {
      client::Rig rig = generated_wig_rig();
      edit(rig);
      return service.client.solve(rig);
    };
  };
  using client::Rig;
  EXPECT_THAT(edited([](Rig& r) { r.node("fit").mutable_fit_curvenet()->clear_target(); }),
              is_refused("\"fit\"", "target is not connected"));
  EXPECT_THAT(edited([](Rig& r) {
                *r.node("fit").mutable_fit_curvenet()->mutable_target() = input("tarjet");
              }),
              is_refused("\"fit\"", "tarjet"));
  EXPECT_THAT(edited([](Rig& r) {
                *r.node("fit").mutable_fit_curvenet()->mutable_scalp() = input("proposal", "x");
              }),
              is_refused("curvenet, scalp"));
  EXPECT_THAT(edited([](Rig& r) {
                *r.node("fit").mutable_fit_curvenet()->mutable_scalp() = input("scalp");
              }),
              is_refused("depends on itself"));
  EXPECT_THAT(edited([](Rig& r) { *r.message.add_nodes() = r.node("fit"); }),
              is_refused("name of its own"));
  EXPECT_THAT(edited([](Rig& r) { r.node("seat").mutable_seat_hair()->set_clearance(NAN); }),
              is_refused("clearance", "\"seat\""));
  EXPECT_THAT(edited([](Rig& r) {
                r.upload("target", Image{"photo", 1, 1, 1, {0}});
              }),
              is_refused("not geometry"));
  EXPECT_THAT(edited([](Rig& r) {
                auto* node = r.node("hair_shell").mutable_build_shell();
                node->GetReflection()->MutableUnknownFields(node)->AddVarint(99, 1);
              }),
              is_refused("\"hair_shell\"", "field 99 of sinew.v1.BuildShell"));
  EXPECT_THAT(edited([](Rig& r) {
                r.node("hair")
                    .mutable_upload()
                    ->mutable_value()
                    ->mutable_geometry()
                    ->mutable_points()
                    ->set_size_bytes(1ULL << 40);
              }),
              is_refused("may upload"));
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

TEST(Service, DrawsABallAsADiscWithItsFaultsInRed) {
  client::Rig rig;
  v1::Picture picture;
  picture.set_tile_size(100);
  picture.add_views(v1::Picture::VIEW_FRONT);
  *picture.add_panels()->add_bodies() = rig.upload("ball", sphere(30));
  *picture.mutable_panels(0)->add_faults() = rig.upload("inside", polylines({{{0.6, 0.6, 0}}}));
  *rig.node("picture").mutable_picture() = picture;
  rig.add_output("image", input("picture"));
  const Image image = std::get<Image>(Service().client.solve(rig).outputs.at("image"));
  ASSERT_EQ(image.pixels.size(), 3 * 100 * 100);
  int covered = 0;
  for (std::size_t k = 2; k < image.pixels.size(); k += 3) covered += image.pixels[k] < 215 ? 1 : 0;
  EXPECT_NEAR(covered, 3.1416 * 42 * 42, 200);  // The ball spans 84% of the tile.
  EXPECT_THAT(std::span(image.pixels).subspan(3L * (29 * 100 + 75), 3),
              testing::ElementsAre(255, 0, 0));
}

TEST(Service, ListensBeyondLoopbackOnlyWhenToldTo) {
  EXPECT_THROW(server::Server({.listen = {"0.0.0.0:0"}}), std::invalid_argument);
  const server::Server first({.listen = {"127.0.0.1:0"}});
  EXPECT_THROW(server::Server({.listen = {"127.0.0.1:" + std::to_string(first.port())}}),
               std::runtime_error);
}

}  // namespace
}  // namespace sinew::test
