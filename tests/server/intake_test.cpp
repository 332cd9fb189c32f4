#include <gmock/gmock.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include "client/examples/bust.h"
#include "sinew/v1/service.grpc.pb.h"
#include "tests/server/echo_rig.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using client::input;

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

TEST(Intake, MovesArraysPastTheMessageLimitBothWaysOverASocket) {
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

TEST(Intake, AsksOnlyForArraysThatItLacks) {
  Service service;
  EXPECT_EQ(service.client.solve(echo_rig(sheet(3))).outputs.size(), 1);
  RawBake same(service, echo_rig(sheet(3)));
  EXPECT_EQ(same.missing().size(), 0);
  EXPECT_TRUE(same.finish().ok());
  RawBake moved(service, echo_rig(mapped(sheet(3), random_similarity(1))));
  EXPECT_EQ(moved.missing().size(), 1);
  EXPECT_EQ(moved.finish().error_code(), grpc::StatusCode::INVALID_ARGUMENT);
}

TEST(Intake, RefusesAndForgetsAnArrayThatIsNotWhatItsHashSays) {
  Service service;
  const client::Rig rig = echo_rig(sheet(3));
  RawBake lying(service, rig);
  for (const std::string& hash : lying.missing())
    lying.send(hash, std::string(rig.blobs.at(hash)->size(), '\0'));
  EXPECT_THAT(lying.finish().error_message(), testing::HasSubstr("SHA-256"));
  EXPECT_EQ(service.client.solve(rig).geometry("same").points, sheet(3).points);
}

TEST(Intake, AnArrayIsNamedByItsOwnHashAmongOthersThatNearlyMatch) {
  wire::Blobs blobs;
  std::string bytes(1'000'000, 'a');
  for (int round = 0; round < 24; ++round) {
    bytes.back() = static_cast<char>(round % 12);
    EXPECT_EQ(wire::add_blob(bytes, blobs).sha256(), wire::sha256(bytes));
  }
  EXPECT_EQ(blobs.size(), 12);
}

}  // namespace
}  // namespace sinew::test
