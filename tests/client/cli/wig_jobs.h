#pragma once

#include <gmock/gmock.h>

#include "client/examples/bust.h"
#include "client/formats/formats.h"
#include "tests/support/programs.h"

namespace sinew::test {

using testing::HasSubstr;
using Words = std::vector<std::string>;

class WigJobs : public testing::Test {
 protected:
  Geometry read(const std::string& name, Kind kind = Kind::kCurves) const {
    formats::Warnings ignored;
    return formats::read_geometry(scratch_ / name, kind, ignored);
  }
  std::string save(const std::string& name, const Geometry& geometry) const {
    formats::Warnings ignored;
    return scratch_.write(name, formats::encode_geometry(geometry, name, ignored));
  }
  Outcome wig(const std::string& command, const std::string& output, const Words& more = {}) const {
    Words words = {"wig", command,    "--source", source_, "--hair",
                   hair_, "--target", target_,    "-o",    scratch_ / output};
    words.insert(words.end(), more.begin(), more.end());
    return run_sinew(words);
  }
  Outcome run(const std::string& output, const Words& more = {}) const {
    Words words = {"run", scratch_ / "job/job.json", "-o", scratch_ / output};
    words.insert(words.end(), more.begin(), more.end());
    return run_sinew(words);
  }
  void expect_refusal(const Words& more, const Words& words) const {
    const Outcome outcome = run("refused.obj", more);
    EXPECT_EQ(outcome.exit_code, 3) << outcome.output;
    for (const std::string& word : words) EXPECT_THAT(outcome.output, HasSubstr(word));
    EXPECT_FALSE(std::filesystem::exists(scratch_ / "refused.obj"));
  }

  Scratch scratch_;
  std::string source_ = save("source.obj", examples::bust());
  std::string hair_ = save("hair.obj", examples::bob(120));
  std::string target_ = save("target.obj", examples::bust({{1.2, 1, 1.1}, 1, 1, 70, 60}));
};

}  // namespace sinew::test
