#include <gmock/gmock.h>
#include <google/protobuf/util/json_util.h>

#include "client/examples/bust.h"
#include "client/formats/formats.h"
#include "sinew/v1/report.pb.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class Refit : public testing::Test {
 protected:
  std::string save(const std::string& name, const Geometry& geometry) const {
    formats::Warnings ignored;
    return scratch_.write(name, formats::encode_geometry(geometry, name, ignored));
  }

  /// Runs `sinew wig refit` on the default files, with all outputs under "out".
  Outcome refit(const Words& more = {}) const {
    Words words = {"wig",       "refit",
                   "--source",  source_,
                   "--hair",    hair_,
                   "--target",  target_,
                   "-o",        output_,
                   "--preview", scratch_ / "out/hair.png",
                   "--report",  scratch_ / "out/fit.json"};
    words.insert(words.end(), more.begin(), more.end());
    return run_sinew(words);
  }

  v1::Report report() const {
    v1::Report parsed;
    EXPECT_TRUE(
        google::protobuf::util::JsonStringToMessage(contents(scratch_ / "out/fit.json"), &parsed)
            .ok());
    return parsed;
  }

  std::string all_outputs() const {
    return contents(output_) + contents(scratch_ / "out/hair.png") +
           contents(scratch_ / "out/fit.json");
  }

  void expect_refusal(const Words& more, int exit_code, const Words& words) const {
    const Outcome outcome = refit(more);
    EXPECT_EQ(outcome.exit_code, exit_code) << outcome.output;
    for (const std::string& word : words) EXPECT_THAT(outcome.output, HasSubstr(word));
    EXPECT_FALSE(std::filesystem::exists(scratch_ / "out"));
  }

  Scratch scratch_;
  std::string source_ = save("source.obj", examples::bust());
  std::string hair_ = save("hair.obj", examples::bob(100));
  std::string target_ =
      save("tête \"large\" $1.OBJ", examples::bust({{1.3, 1, 1.1}, 1, 1, 70, 60}));
  std::string output_ = scratch_ / "out/hair.obj";
};

TEST_F(Refit, WritesTheSameBytesEmbeddedAndThroughAServer) {
  const Outcome embedded = refit({"--threads", "1", "--progress", "bar"});
  ASSERT_EQ(embedded.exit_code, 0) << embedded.output;
  EXPECT_THAT(embedded.output, HasSubstr("[####"));
  EXPECT_TRUE(report().passed());
  EXPECT_EQ(report().results(0).figures_size(), 13);
  EXPECT_EQ(formats::read_png(scratch_ / "out/hair.png").height, 3 * 400);
  const std::string expected = all_outputs();

  std::filesystem::remove_all(scratch_ / "out");
  Process server("sinewd", {"--listen", "127.0.0.1:0"});
  const std::string address = server.address();
  const Outcome served = refit({"--server", address});
  EXPECT_EQ(served.exit_code, 0);
  EXPECT_THAT(served.output, testing::Not(HasSubstr("%")));
  EXPECT_TRUE(all_outputs() == expected);
  EXPECT_EQ(server.terminate().exit_code, 0);
  EXPECT_EQ(refit({"--server", address, "--retry-seconds", "0.5"}).exit_code, 75);
}

TEST_F(Refit, BadInputIsNamedWritesNothingAndSparesTheServer) {
  Process server("sinewd", {"--listen", "127.0.0.1:0"});
  const Words remote = {"--server", server.address()};
  const auto with = [&](std::string& slot, const std::string& path, const Words& words) {
    const std::string good = std::exchange(slot, path);
    expect_refusal(remote, 3, words);
    slot = good;
  };
  with(target_, scratch_ / "absent.obj", {"absent.obj", "No such file", "Check the path"});
  with(target_, scratch_.write("nan.obj", "v nan 0 0\n"), {"nan.obj", "NaN", "export"});
  with(target_, scratch_.write("cloud.obj", "v 0 0 0\nv 1 0 0\n"),
       {"cloud.obj", "no faces", "polygon mesh"});
  with(source_, scratch_ / "cloud.obj", {"cloud.obj", "no faces"});
  with(hair_, scratch_ / "cloud.obj", {"cloud.obj", "no strands"});
  with(hair_, scratch_.write("junk.tfx", std::string(500, 'x')), {"junk.tfx", "TressFX"});
  with(hair_, save("far.obj", mapped(examples::bob(9), Similarity{Mat3::Identity(), 1, {1, 0, 0}})),
       {"far.obj", "nowhere near", "source.obj"});
  EXPECT_EQ(refit(remote).exit_code, 0);
}

TEST_F(Refit, APoorFitIsWrittenExplainedAndExitsWith5) {
  target_ = save("pancake.obj", examples::bust({{3, 0.5, 0.6}}));
  const Outcome outcome = refit();
  EXPECT_EQ(outcome.exit_code, 5);
  EXPECT_THAT(outcome.output, AllOf(HasSubstr("pancake.obj"), HasSubstr("over its limit")));
  EXPECT_FALSE(contents(output_).empty());
  EXPECT_FALSE(report().passed());
}

TEST_F(Refit, WrongUsageExitsWith2) {
  expect_refusal({"--colour"}, 2, {"--colour"});
  expect_refusal({"--target-up", "x", "--target-forward", "x"}, 2, {"cannot stand"});
  expect_refusal({"--target", source_}, 2, {"{target}"});
  output_ = hair_;
  expect_refusal({}, 2, {"over an input"});
  output_ = scratch_ / "out/hair.xyz";
  expect_refusal({}, 2, {".obj"});
}

TEST_F(Refit, AZUpTargetGetsHairInItsOwnSpace) {
  const Similarity to_z_up{Axes{Vec3::UnitZ(), -Vec3::UnitY()}.rotation()};
  target_ = save("z.obj", mapped(examples::bust(), to_z_up));
  ASSERT_EQ(refit({"--target-up", "Z"}).exit_code, 0);
  formats::Warnings ignored;
  EXPECT_LT(largest_gap(formats::read_geometry(output_, Kind::kCurves, ignored),
                        mapped(examples::bob(100), to_z_up)),
            1e-3);
}

TEST_F(Refit, ABatchGoesOnPastABadTargetAndListsTheWorstFirst) {
  output_ = scratch_ / "out/{target}/{layer}.obj";
  const Outcome outcome = refit({"--hair", save("under.obj", examples::bob(31)), "--target",
                                 scratch_ / "absent.obj", source_});
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_FALSE(contents(scratch_ / "out/source/under.obj").empty());
  EXPECT_FALSE(contents(scratch_ / "out/tête \"large\" $1/hair.obj").empty());
  const v1::Report parsed = report();
  ASSERT_EQ(parsed.results_size(), 3);
  EXPECT_THAT(parsed.results(0).error(), HasSubstr("absent.obj"));
  EXPECT_EQ(parsed.results(2).name(), source_);
  EXPECT_EQ(formats::read_png(scratch_ / "out/hair.png").width, 2 * 200);
}

}  // namespace
}  // namespace sinew::test
