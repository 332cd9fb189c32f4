#include "client/examples/bust.h"
#include "tests/client/cli/command_line.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

using TransformDiagnosis = CommandLine;

TEST_F(TransformDiagnosis, NamesTheOptionsThatCureAScaledAndTurnedGroom) {
  expect_cure(save("head.ply", examples::bust()),
              save("wrong.ply", mapped(bob_, z_up_in_centimetres)), save("hair.ply", bob_),
              "Z up, and at 100 times", 1e-3);
}

TEST_F(TransformDiagnosis, CuresRealGroomsInCentimetresAndMirrored) {
  if (!has_data()) GTEST_SKIP();
  // The offset is found from roots that lie a millimetre or two off the skin.
  expect_cure(data("grooms/sintel/head.obj"), data("grooms/sintel/guides_cm.tfx"),
              data("grooms/sintel/guides.obj"), "100 times", 0.005);
  for (const std::string layer : {"front_top", "back"}) {
    expect_cure(data("grooms/ponytail/head.obj"),
                data("grooms/ponytail/original/" + layer + ".tfx"),
                data("grooms/ponytail/" + layer + ".hair"), "mirrored", 0.01);
  }
}

}  // namespace
}  // namespace sinew::test
