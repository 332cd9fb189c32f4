#pragma once

#include <gmock/gmock.h>
#include <google/protobuf/util/json_util.h>

#include <regex>

#include "client/examples/bust.h"
#include "client/formats/formats.h"
#include "sinew/v1/inspection.pb.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace sinew::test {

using testing::HasSubstr;
using Words = std::vector<std::string>;

inline Vec3 z_up_in_centimetres(const Vec3& p) { return 100 * Vec3(p.x(), -p.z(), p.y()); }

class CommandLine : public testing::Test {
 protected:
  std::string save(const std::string& name, const Geometry& geometry) const {
    formats::Warnings ignored;
    return scratch_.write(name, formats::encode_geometry(geometry, name, ignored));
  }

  Geometry open(const std::string& name, Kind kind = Kind::kCurves) const {
    formats::Warnings ignored;
    return formats::read_geometry(scratch_ / name, kind, ignored);
  }

  static std::string succeed(const Words& words) {
    const Outcome outcome = run_sinew(words);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.output;
    return outcome.output;
  }

  Words refit(const std::string& source, const std::string& hair, const std::string& target,
              const std::string& output) const {
    return {"wig", "refit",    "--source", source, "--hair",
            hair,  "--target", target,     "-o",   scratch_ / output};
  }

  /// The refusal must name the cause, and its options must give what the sound groom gives.
  void expect_cure(const std::string& head, const std::string& wrong, const std::string& sound,
                   const std::string& cause, double tolerance) const {
    Words words = refit(head, wrong, head, "cured.ply");
    const Outcome refusal = run_sinew(words);
    ASSERT_EQ(refusal.exit_code, 3) << refusal.output;
    EXPECT_THAT(refusal.output, HasSubstr(cause));
    const std::regex option(R"(--hair-\S+)");
    words.insert(words.end(),
                 std::sregex_token_iterator(refusal.output.begin(), refusal.output.end(), option),
                 {});
    succeed(words);
    succeed(refit(head, sound, head, "sound.ply"));
    EXPECT_LT(largest_gap(open("cured.ply"), open("sound.ply")), tolerance) << refusal.output;
  }

  static v1::Inspection inspect(const std::string& file) {
    v1::Inspection found;
    EXPECT_TRUE(
        google::protobuf::util::JsonStringToMessage(succeed({"check", "--json", file}), &found)
            .ok());
    return found;
  }

  Scratch scratch_;
  Geometry bob_ = examples::bob(100);
};

}  // namespace sinew::test
