#include <gmock/gmock.h>

#include <random>

#include "core/implicit/meshing/mesher.h"
#include "core/implicit/shapes/shapes.h"
#include "tests/core/implicit/fields.h"
#include "tests/support/solids.h"

namespace sinew::implicit::field_tests {
namespace {

using test::is_closed;
using test::piece_count;
using test::volume_of;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> faults_in_mesh_of(const Field& field, double voxel_size) {
  Report report;
  std::ignore = mesh_field(field, {.voxel_size = voxel_size}, report);
  std::vector<std::string> names;
  for (const Figure& figure : report.figures) {
    if (!figure.is_within_limit()) names.push_back(figure.name);
  }
  return names;
}

TEST(LostFeatures, ABodyThatTheBoundsCutOrMissIsPoor) {
  const Geometry half = mesh_of(field_of(sdf("p.y")), 0.07);
  EXPECT_TRUE(is_closed(half));
  EXPECT_NEAR(volume_of(half), 13.5, 0.05);
  for (const char* body : {"p.y", "length(p - 40.) - 1.", "length(max(abs(p) - .5, 0.))"})
    EXPECT_THAT(faults_in_mesh_of(field_of(sdf(body)), 0.07), ElementsAre("cut_by_bounds")) << body;
}

TEST(LostFeatures, AnAbsentBodyOnlyWarns) {
  Report report;
  EXPECT_EQ(mesh_field(field_of(sdf("length(p) + 1.")), {}, report).point_count(), 0);
  EXPECT_THAT(report.warnings, ElementsAre(HasSubstr("empty")));
  EXPECT_TRUE(std::ranges::all_of(report.figures, &Figure::is_within_limit));
}

TEST(LostFeatures, AShellThatBreaksUpIsPoorUntilItHasTheVoxelsThatAreAdvised) {
  const Field shell = field_of(sdf("abs(length(p) - .3) - .008"));
  Report report;
  EXPECT_NE(piece_count(mesh_field(shell, {.voxel_size = 0.04}, report)), 2);
  EXPECT_FALSE(report.figures.at(0).is_within_limit());
  const std::string& advice = report.figures.at(0).advice;
  const double advised = std::stod(advice.substr(advice.find("size of ") + 8));
  ASSERT_GT(advised, 0.008);
  EXPECT_EQ(piece_count(mesh_of(shell, advised)), 2);  // Its outside and its inside.
  EXPECT_THAT(faults_in_mesh_of(shell, advised), ElementsAre());
}

TEST(LostFeatures, ADropletIsMeshedOrElseCountedAsLost) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  std::uniform_real_distribution<double> within(0.9, 1.3);
  int lost = 0;
  for (int trial = 0; trial < 20; ++trial) {
    const Vec3 place{within(random), within(random), within(random)};
    const Field field = field_of({{"ball", Sphere{0.8}}, {"drop", Sphere{0.015}, place}});
    const bool is_meshed = piece_count(mesh_of(field, 0.05)) == 2;
    EXPECT_EQ(faults_in_mesh_of(field, 0.05),
              is_meshed ? std::vector<std::string>{} : std::vector<std::string>{"lost_pieces"})
        << place.transpose();
    lost += is_meshed ? 0 : 1;
  }
  EXPECT_GT(lost, 10);
}

TEST(LostFeatures, AStillBallThatWouldSpinWithItsArmIsPoor) {
  const auto faults = [](const std::string& body) {
    return faults_in_mesh_of(
        field_of(
            "float box(vec3 p) { p = abs(p) - vec3(.7, .1, .2); return max(p.x, max(p.y, p.z)); }\n"
            "vec3 turned(vec3 p) { float c = cos(time), s = sin(time);\n"
            "  return vec3(c * p.x + s * p.y, c * p.y - s * p.x, p.z); }\n" +
                sdf(body),
            {.seconds = 0.3}),
        0.03);
  };
  EXPECT_THAT(faults("min(length(p) - .4, box(turned(p)))"), ElementsAre("doubtful_motion_share"));
  EXPECT_THAT(faults("box(turned(p))"), ElementsAre());
  EXPECT_THAT(faults("box(p - vec3(time, 0, 0))"), ElementsAre());
}

TEST(LostFeatures, SharpEdgesAndTipsAreNoLoss) {
  for (const char* body : {"max(max(abs(p.x + .3 * p.y), abs(p.y - .4 * p.z)), abs(p.z)) - .6",
                           "max(length(p.xz) - .25 * (1.2 - p.y), -1. - p.y)",
                           "max(length(p) - 1., .9 - length(p - vec3(.6, .1, 0)))"})
    EXPECT_THAT(faults_in_mesh_of(field_of(sdf(body)), 0.03), ElementsAre()) << body;
}

}  // namespace
}  // namespace sinew::implicit::field_tests
