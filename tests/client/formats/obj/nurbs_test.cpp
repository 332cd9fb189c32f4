#include "client/formats/obj/nurbs.h"

#include <regex>

#include "core/creature/muscles.h"
#include "core/creature/tessellation.h"
#include "tests/support/checks.h"

namespace sinew::formats {
namespace {

using test::is_refused;
using testing::ElementsAre;

/// A quarter of the unit cylinder about z, 2 long, with u going round.
constexpr const char* kQuarterPipe =
    "g pipe\n"
    "v 1 0 0 1\nv 1 1 0 0.7071067811865476\nv 0 1 0\n"
    "v 1 0 2 1\nv 1 1 2 0.7071067811865476\nv 0 1 2\n"
    "cstype rat bspline\ndeg 2 1\n"
    "surf 0 1 0 4 1 2 3 4 5 6\n"
    "parm u 0 0 0 1 1 1\nparm v 0 0 4 4\nend\n";

std::string pipe_with(const std::string& pattern, const std::string& replacement) {
  return std::regex_replace(kQuarterPipe, std::regex(pattern), replacement);
}

Nurbs parsed_surfaces(const std::string& text) {
  return parse_nurbs(text, "in.obj").value_or(Nurbs{});
}

void expect_same_surfaces(const Nurbs& a, const Nurbs& b) {
  ASSERT_EQ(a.surfaces.size(), b.surfaces.size());
  for (std::size_t k = 0; k < a.surfaces.size(); ++k) {
    EXPECT_EQ(a.surfaces[k].name, b.surfaces[k].name);
    EXPECT_EQ(a.surfaces[k].u_order, b.surfaces[k].u_order);
    ASSERT_EQ(a.surfaces[k].u_knots, b.surfaces[k].u_knots);
    ASSERT_EQ(a.surfaces[k].v_knots, b.surfaces[k].v_knots);
    EXPECT_EQ(a.surfaces[k].points, b.surfaces[k].points);
  }
}

void expect_on_unit_cylinder(const Positions& points) {
  ASSERT_GT(points.cols(), 0);
  EXPECT_LT((points.topRows(2).colwise().norm().array() - 1).abs().maxCoeff(), 1e-6);
}

TEST(ObjNurbs, MusclesComeBackBitForBit) {
  const Nurbs muscles = Muscles({{.name = "left biceps", .path = {{{0.1, 0, 0}}, {{1, 2, 3}}}},
                                 {.name = "far", .path = {{{1e6, 0, 0}}, {{1e6, 1e-3, 0}}}}})
                            .rest();
  expect_same_surfaces(parsed_surfaces(encode_nurbs(muscles)), muscles);
}

TEST(ObjNurbs, NamesStayHarmless) {
  Nurbs nurbs = parsed_surfaces(kQuarterPipe);
  nurbs.surfaces.at(0).name = "#a\nv 9 9 9\\";
  const Nurbs back = parsed_surfaces(encode_nurbs(nurbs));
  nurbs.surfaces[0].name = "_a_v 9 9 9_";
  expect_same_surfaces(back, nurbs);
}

TEST(ObjNurbs, WeightsAreNotMultipliedIn) {
  expect_on_unit_cylinder(tessellate(parsed_surfaces(kQuarterPipe)).positions());
  EXPECT_TRUE(parsed_surfaces(pipe_with("rat ", "")).surfaces.at(0).points.row(3).isOnes());
}

TEST(ObjNurbs, PolygonsAloneAreNotNurbs) {
  EXPECT_FALSE(parse_nurbs("# surf\no surf\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "in.obj"));
  std::vector<std::string> warnings;
  EXPECT_TRUE(parse_nurbs(std::string(kQuarterPipe) + "f 1 2 3\n", "in.obj", &warnings));
  EXPECT_THAT(warnings, ElementsAre(testing::HasSubstr("1 polygons are left out")));
}

TEST(ObjNurbs, DialectsGiveTheSameSurface) {
  const std::string border =
      "vp 0 0\nvp 1 0\nvp 1 4\nvp 0 4\ncstype bspline\ndeg 1\ncurv2 1 2 3\nparm u 0 0 1 2 2\nend\n"
      "curv2 -2 -1 1\nparm u 0 0 1 2 2\nend\n";
  for (const std::string& text :
       {pipe_with("\n", "\r\n"), pipe_with("1 2 3 4 5 6", "-6 -5 -4 \\\r\n -3 -2\\\n-1"),
        pipe_with("1 2 3 4 5 6", "1/1/1 2//2 3/3 4 5 6 # points"),
        "\xEF\xBB\xBF" + std::string(kQuarterPipe),
        pipe_with("bspline([^]*)parm u[^]*", "bezier$1parm u 0 1\nparm v 0 4\nend"),
        pipe_with("surf 0 1", "surf 0.000001 0.999999"),
        border + pipe_with("end", "trim 0 2 1 0 2 -1\nend")}) {
    SCOPED_TRACE(text);
    expect_same_surfaces(parsed_surfaces(text), parsed_surfaces(kQuarterPipe));
  }
}

TEST(ObjNurbs, BezierPatchesJoin) {
  const Nurbs nurbs = parsed_surfaces(
      "v 0 0 0\nv 1 0 0\ncstype bezier\ndeg 2 1\nsurf 0 2 0 1 1 2 1 2 1 2 1 2 1 2\n"
      "parm u 0 1 2\nparm v 0 1\nend\n");
  EXPECT_THAT(nurbs.surfaces.at(0).u_knots, ElementsAre(0, 0, 0, 1, 1, 2, 2, 2));
}

TEST(ObjNurbs, KeepsOnlyTheStatedRange) {
  const Positions points =
      tessellate(parsed_surfaces(pipe_with("surf 0 1 0 4", "surf 0.5 1 1 3"))).positions();
  expect_on_unit_cylinder(points);
  EXPECT_TRUE(points.rowwise().minCoeff().isApprox(Vec3(0, std::sqrt(0.5), 0.5), 1e-6));
  EXPECT_TRUE(points.rowwise().maxCoeff().isApprox(Vec3(std::sqrt(0.5), 1, 1.5), 1e-6));
}

TEST(ObjNurbs, NamesWhatItCannotRead) {
  const auto reading = [](const std::string& text) { return [=] { parsed_surfaces(text); }; };
  const std::string corner = "vp 0 0\nvp 1 0\nvp 1 4\ncurv2 1 2 3 1\nend\n";
  EXPECT_THAT(reading(corner + pipe_with("end", "trim 0 3 1\nend")), is_refused("pipe", "trimmed"));
  EXPECT_THAT(reading(corner + pipe_with("end", "hole 0 3 1\nend")), is_refused("pipe", "trimmed"));
  EXPECT_THAT(reading(pipe_with("bspline", "taylor")), is_refused("in.obj", "line 10", "taylor"));
  EXPECT_THAT(reading(pipe_with("5 6", "5 7")), is_refused("vertex 7"));
  EXPECT_THAT(reading(pipe_with("5 6", "5")), is_refused("pipe", "5 control points"));
  EXPECT_THAT(reading(pipe_with("deg 2 1", "deg 2")), is_refused("deg"));
  EXPECT_THAT(reading(pipe_with("v 0 1 2", "v 0 nan 2")), is_refused("line 7", "nan"));
  EXPECT_THAT(reading(pipe_with("v 0 1 2", "v 0 1 2 0")), is_refused("weight 0"));
  EXPECT_THAT(reading(pipe_with("0 0 4 4", "0 4 0 4")), is_refused("along v", "fall"));
}

TEST(ObjNurbs, RefusesAFileCutOffAnywhereInASurface) {
  const std::string whole = kQuarterPipe;
  for (std::size_t size = whole.find("surf") + 4; size + 1 < whole.size(); ++size)
    EXPECT_THROW(parsed_surfaces(whole.substr(0, size)), InputError) << size;
}

}  // namespace
}  // namespace sinew::formats
