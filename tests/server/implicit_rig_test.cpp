#include <numbers>

#include "client/examples/bust.h"
#include "client/examples/jobs.h"
#include "client/formats/formats.h"
#include "core/geometry/point_values.h"
#include "core/spatial/closest_point.h"
#include "core/spatial/nearest_points.h"
#include "tests/support/checks.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"
#include "tests/support/solids.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using client::input;
using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using Words = std::vector<std::string>;

TEST(BlobExample, SplitsAndMergesWithItsCircuitsInside) {
  const Service service;
  std::vector<int> pieces;
  service.client.bake(examples::blob_job().rig, {{1, 24, 48}, {"body", "circuits"}},
                      [&](const client::Frame& frame) {
                        const Geometry& body = frame.geometry("body");
                        const Geometry& circuits = frame.geometry("circuits");
                        EXPECT_TRUE(is_closed(body));
                        EXPECT_THAT(failed_figures(frame), IsEmpty());
                        EXPECT_THAT(frame.warnings, IsEmpty());
                        for (const char* name : {"eyes", "mouth", "specular"})
                          EXPECT_FLOAT_EQ(point_values(body, name, 1).maxCoeff(), 1) << name;
                        pieces.push_back(piece_count(body));
                        const ClosestPointQuery surface(fan_triangles(body));
                        EXPECT_GT(circuits.element_count(), 200);
                        for (int v = 0; v < circuits.point_count(); ++v)
                          ASSERT_LT(surface.closest(circuits.position(v)).distance, 0);
                      });
  EXPECT_THAT(pieces, testing::ElementsAre(1, 4, 1));
}

TEST(BlobExample, HasCircuitsThatDoNotJump) {
  client::Rig rig = examples::blob_job().rig;
  rig.node("dollop").mutable_shape_rig()->set_voxel_size(0.012);
  rig.node("circuits").mutable_circuits()->set_carve(1);
  Points before;
  Service().client.bake(rig, {{11, 11.1, 11.2, 11.3}, {"circuits"}},
                        [&](const client::Frame& frame) {
                          const Points now = frame.geometry("circuits").positions().cast<float>();
                          const NearestPoints<3> tree(now);
                          // The fastest drop moves 0.006 in a tenth of a frame, and points are
                          // 0.015 apart.
                          for (const auto& point : before.colwise())
                            ASSERT_LT(tree.nearest(point).distance, 0.02) << frame.time;
                          before = now;
                        });
}

TEST(BlobExample, GivesAFrameTheSameBytesAloneOrInSequenceOnAnyThreads) {
  client::Rig rig = examples::blob_job().rig;
  rig.node("dollop").mutable_shape_rig()->set_voxel_size(0.015);
  const auto bytes = [&](int threads, const std::vector<double>& frames) {
    wire::Blobs blobs;
    Service({.threads = threads})
        .client.bake(rig, {frames, {"body", "circuits", "limbs", "volume"}},
                     [&](const client::Frame& frame) {
                       blobs.clear();
                       for (const auto& [name, value] : frame.outputs)
                         std::ignore = wire::encode(value, blobs);
                     });
    Words hashes;
    for (const auto& [hash, blob] : blobs) hashes.push_back(hash);
    return hashes;
  };
  EXPECT_EQ(bytes(1, {20}), bytes(4, {30, 20}));
}

TEST(ShapeRig, GivesVelocitiesPerSecondAtAnyFrameRate) {
  client::Rig rig;
  v1::Shape& ball = *rig.node("rig").mutable_shape_rig()->add_shapes();
  ball.set_name("ball");
  ball.mutable_sphere()->set_radius(1);
  job::add_track(rig.node("rig"), "shapes.ball.translate.x", {{1, 0}, {11, 1}},
                 v1::Track::INTERPOLATION_LINEAR);
  *rig.node("mesh").mutable_mesh_field()->mutable_field() = input("rig");
  rig.add_output("body", input("mesh"));
  const Service service;
  for (const double rate : {24.0, 48.0}) {
    rig.message.set_frames_per_second(rate);
    for (const double time : {1.0, 5.5, 11.0}) {
      const client::Frame frame = service.client.solve(rig, {{time}});
      const Positions velocities =
          point_values(frame.geometry("body"), "velocity", 3).cast<double>();
      EXPECT_LT((velocities.colwise() - Vec3(rate / 10, 0, 0)).cwiseAbs().maxCoeff(), 1e-3) << time;
    }
  }
}

TEST(CarriedByANest, SpinsWithItsAnchorThoughABallHidesTheTurn) {
  client::Rig rig;
  v1::Shape& ball = *rig.node("rig").mutable_shape_rig()->add_shapes();
  ball.set_name("ball");
  ball.mutable_sphere()->set_radius(1);
  job::add_track(rig.node("rig"), "shapes.ball.rotate.z", {{1, 0}, {25, 90}},
                 v1::Track::INTERPOLATION_LINEAR);
  v1::MeshField& mesh = *rig.node("mesh").mutable_mesh_field();
  *mesh.mutable_field() = input("rig");
  mesh.set_voxel_size(0.1);
  v1::Circuits& circuits = *rig.node("circuits").mutable_circuits();
  *circuits.mutable_body() = input("mesh");
  *circuits.mutable_proxies() = input("rig", "proxies");
  for (int k = 0; k < 2; ++k) {
    v1::Circuits::Nest& nest = *circuits.add_nests();
    *nest.mutable_surface() = input("mesh");
    nest.set_anchor("ball");
    nest.set_count(2);
  }
  rig.add_output("mesh", input("mesh"));
  rig.add_output("carried", input("circuits", "carried"));
  const Service service;
  const auto carried = [&] { return service.client.solve(rig, {{17}}).geometry("carried"); };
  const auto expect_spun = [](const Geometry& result, const Geometry& rest) {
    const Mat3 turn(Eigen::AngleAxisd(std::numbers::pi / 3, Vec3::UnitZ()));
    const Geometry truth = mapped(rest, Similarity{turn});
    const auto velocity = [](const Vec3& p) {
      return Vec3(Vec3(0, 0, std::numbers::pi / 2).cross(p));
    };
    ASSERT_EQ(result.corners, rest.corners);
    EXPECT_LT(largest_gap(result, truth), 0.03);  // A third of a voxel.
    EXPECT_LT(largest_gap(point_values(result, "velocity", 3).cast<double>(),
                          mapped(truth, velocity).positions()),
              0.05);
  };

  const Geometry rest = service.client.solve(rig).geometry("mesh");
  const Geometry both = carried();
  expect_spun(both, merged(rest, rest));
  EXPECT_LT(largest_gap(point_values(both, "normal", 3).cast<double>(), both.positions()), 0.03);

  Geometry wires = polylines({{{0, 0, 0}, {0.5, 0, 0}}, {{0, 0.3, 0.6}, {0, -0.7, 0}}});
  wires.set_attribute({"id", Domain::kElement, 1, std::vector<std::int32_t>{7, 8}});
  *circuits.mutable_nests(1)->mutable_carried() = rig.upload("wires", wires);
  const Geometry own = carried();
  expect_spun(own, wires);
  EXPECT_THAT(std::get<1>(own.find_attribute("id")->values), testing::ElementsAre(7, 8));
  EXPECT_THAT(std::get<1>(own.find_attribute("nest")->values), testing::ElementsAre(1, 1));

  *circuits.mutable_nests(0)->mutable_carried() = input("mesh");
  EXPECT_THAT(carried, testing::ThrowsMessage<std::exception>(HasSubstr("another kind")));
}

TEST(WrapNode, BringsLengthsAndVelocitiesIntoTheTargetsUnitsAndAxes) {
  Geometry source = examples::bust({{1, 1, 1}, 1, 1, 30, 24});
  const Mat3 turn = Axes{Vec3::UnitZ(), -Vec3::UnitY()}.rotation();
  Geometry target = mapped(source, Similarity{turn, 100});
  target.axes = {Vec3::UnitZ(), -Vec3::UnitY()};
  target.set_attribute(constant_attribute("meters_per_unit", 0.01));
  source.set_attribute(constant_attribute("meters_per_unit", 1));
  source.set_attribute(constant_attribute("thickness", 0.5));
  source.set_attribute({"velocity", Domain::kConstant, 3, std::vector{0.0F, 1.0F, 0.0F}});
  client::Rig rig;
  v1::Wrap& wrap = *rig.node("wrap").mutable_wrap();
  *wrap.mutable_source() = rig.upload("source", source);
  *wrap.mutable_target() = rig.upload("target", target);
  wrap.set_mode(v1::Wrap::MODE_AFFINE);
  rig.add_output("mesh", input("wrap"));
  const Geometry result = Service().client.solve(rig).geometry("mesh");
  EXPECT_EQ(constant_value(result, "thickness"), 50);
  EXPECT_EQ(constant_value(result, "meters_per_unit"), 0.01F);
  EXPECT_LT(largest_gap(point_values(result, "velocity", 3, Domain::kConstant).cast<double>(),
                        Positions(Vec3(0, 0, 100))),
            0.5);
}

class BlobMesh : public testing::Test {
 protected:
  Outcome mesh(const std::string& glsl, const std::string& output,
               const Words& more = {"--voxel", "0.05"}) const {
    Words words = {"blob",           "mesh", scratch_.write("my blob.frag", glsl),
                   "--bounds",       "1.5",  "-o",
                   scratch_ / output};
    words.insert(words.end(), more.begin(), more.end());
    return run_sinew(words);
  }
  Geometry read(const std::string& name) const {
    formats::Warnings ignored;
    return formats::read_geometry(scratch_ / name, Kind::kMesh, ignored);
  }

  Scratch scratch_;
};

TEST_F(BlobMesh, WritesFramesWithUniformsPartsAndVelocities) {
  const std::string glsl =
      "\xEF\xBB\xBFuniform vec2 size;\r\n"
      "float sdf_ball(vec3 p) { return length(p - vec3(time, 0, 0)) - size.y; }\r\n"
      "float sdf(vec3 p) { return sdf_ball(p); }\r\n";
  const Outcome outcome = mesh(glsl, "b.##.PLY",
                               {"--uniform", "size=9,0.5", "--frames", "1,13", "--preview",
                                scratch_ / "b.png", "--preview-attribute", "velocity"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.output;
  const Geometry body = read("b.13.PLY");
  EXPECT_NEAR(volume_of(body) / (std::numbers::pi / 6), 1, 0.01);
  EXPECT_NEAR(bounds(body.positions()).center().x(), 0.5, 1e-3);
  EXPECT_NEAR(point_values(body, "velocity", 3).row(0).mean(), 1, 1e-3);
  EXPECT_FLOAT_EQ(point_values(body, "ball", 1).minCoeff(), 1);
  EXPECT_GT(formats::read_png(scratch_ / "b.png").width, 0);
}

TEST_F(BlobMesh, WritesAnEmptyFrameWithAWarning) {
  const Outcome outcome =
      mesh("float sdf(vec3 p) { return 1.; }", "b.ply", {"--preview", scratch_ / "b.png"});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.output, HasSubstr("empty"));
  EXPECT_THAT(contents(scratch_ / "b.ply"), HasSubstr("element vertex 0"));
}

TEST_F(BlobMesh, NamesTheFrameAtWhichAWarningStarts) {
  const Outcome outcome = mesh("float sdf(vec3 p) { return length(p) - .8 + time; }", "b.##.ply",
                               {"--frames", "1,25,26", "--voxel", "0.1"});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.output, HasSubstr("its mesh is empty. (First in frame 25.)"));
  EXPECT_THAT(outcome.output, testing::Not(HasSubstr("First in frame 26")));
}

TEST_F(BlobMesh, NamesTheFileAndLineOfAnErrorAndWritesNothing) {
  const Outcome outcome = mesh("float sdf(vec3 p) {\n  return lenght(p);\n}", "b.obj");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.output, AllOf(HasSubstr("my blob.frag:2"), HasSubstr("lenght")));
  EXPECT_EQ(mesh("float sdf(vec3 p) { return length(p) - 1.; }", "b.obj",
                 {"--preview", scratch_ / "b.png", "--preview-attribute", "none"})
                .exit_code,
            3);
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "b.obj"));
}

TEST(WrapCommand, KeepsTheSourcesFacesAndTakesTheTargetsShape) {
  const Scratch scratch;
  formats::Warnings ignored;
  const Geometry source = sphere(16, 0.2);
  const Geometry truth = mapped(source, [](const Vec3& x) {
    return Vec3(1.2 * x.x() + 5, x.y() + 0.1 * x.x(), 0.9 * x.z());
  });
  const Words words = {
      "wrap",
      "--source",
      scratch.write("a.obj", formats::encode_geometry(source, "a.obj", ignored)),
      "--target",
      scratch.write("b.ply", formats::encode_geometry(triangle_soup(truth), "b.ply", ignored)),
      "--affine",
      "-o",
      scratch / "c.obj"};
  const Outcome outcome = run_sinew(words);
  ASSERT_EQ(outcome.exit_code, 0) << outcome.output;
  const Geometry result = formats::read_geometry(scratch / "c.obj", Kind::kMesh, ignored);
  EXPECT_EQ(result.corners, source.corners);
  EXPECT_LT(largest_gap(result, truth), 0.01);
}

}  // namespace
}  // namespace sinew::test
