#include "client/formats/usd.h"

#include <fmt/format.h>

#include "core/creature/skinning.h"
#include "tests/support/checks.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace sinew::formats {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;

class Usd : public testing::Test {
 protected:
  using Ints = std::vector<std::int32_t>;
  using Floats = std::vector<float>;

  /// A triangle's attributes. It faces +Z.
  static constexpr const char* kTriangle = R"(
    point3f[] points = [(0,0,0), (1,0,0), (0,1,0)]
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    uniform token subdivisionScheme = "none"
  )";

  /// TRIANGLE in the text stands for those attributes.
  std::string stage(std::string text) {
    for (auto at = text.find("TRIANGLE"); at != std::string::npos; at = text.find("TRIANGLE"))
      text.replace(at, 8, kTriangle);
    return scratch_.write("stage.usda", "#usda 1.0\n" + text + "\n");
  }
  Geometry read(const std::string& path, const UsdQuery& query = {}) {
    return read_usd(path, query, warnings_).samples.at(0);
  }
  template <class Value>
  std::string written(const Value& value, const std::string& name = "out.usdc") {
    UsdWriter writer(name, {});
    if constexpr (std::is_same_v<Value, Character>) {
      writer.add("it", value);
    } else {
      writer.add(1, "it", value);
    }
    return scratch_.write(name, writer.finish(warnings_));
  }

  static const Attribute& attribute(const Geometry& geometry, const std::string& name) {
    const Attribute* found = geometry.find_attribute(name);
    if (found == nullptr) throw std::runtime_error("no attribute " + name);
    return *found;
  }
  static Floats floats(const Geometry& geometry, const std::string& name) {
    return std::get<Floats>(attribute(geometry, name).values);
  }
  static std::vector<std::string> labels(const Geometry& geometry, const std::string& name) {
    const Attribute& found = attribute(geometry, name);
    const auto& values = std::get<Ints>(found.values);
    std::vector<std::string> texts(values.size());
    std::ranges::transform(values, texts.begin(), [&](int i) { return found.labels.at(i); });
    return texts;
  }
  static void expect_kept(const Geometry& given, const Geometry& back) {
    EXPECT_EQ(back.kind, given.kind);
    EXPECT_EQ(back.basis, given.basis);
    EXPECT_EQ(back.axes.rotation(), given.axes.rotation());
    EXPECT_EQ(back.offsets, given.offsets);
    EXPECT_EQ(back.corners, given.corners);
    ASSERT_EQ(back.point_count(), given.point_count());
    EXPECT_EQ(back.positions(), given.positions());
    for (const Attribute& own : given.attributes) {
      const Attribute& other = attribute(back, own.name);
      EXPECT_TRUE(std::tie(own.domain, own.width, own.values, own.labels) ==
                  std::tie(other.domain, other.width, other.values, other.labels))
          << own.name;
    }
  }

  test::Scratch scratch_;
  Warnings warnings_;
};

class UsdWithData : public Usd {
 protected:
  void SetUp() override {
    if (!test::has_data()) GTEST_SKIP() << "No test data: set SINEW_TEST_DATA.";
  }
  static std::string sample(const std::string& name) { return test::data("formats/usd/" + name); }
};

TEST_F(Usd, ReadsPrimvarsHolesSubsetsAndLeftHandedFaces) {
  const Geometry mesh = read(stage(R"((upAxis = "Z")
    def Mesh "m" {
      point3f[] points = [(0,0,0), (1,0,0), (1,1,0), (0,1,0)]
      int[] faceVertexCounts = [3, 3, 0, 3]
      int[] faceVertexIndices = [0,1,2, 1,2,3, 0,2,3]
      int[] holeIndices = [1]
      uniform token orientation = "leftHanded"
      texCoord2f[] primvars:UVMap = [(0,0), (1,2)] (interpolation = "faceVarying")
      int[] primvars:UVMap:indices = [0,1,0, 0,0,0, 1,1,0]
      double[] primvars:heat = [1, 2, 3, 4] (interpolation = "uniform")
      half[] primvars:short = [1, 2] (interpolation = "vertex")
      def GeomSubset "skin" {
        uniform token familyName = "materialBind"
        int[] indices = [3]
      }
    })"));
  EXPECT_THAT(mesh.corners, ElementsAre(0, 2, 1, 0, 3, 2));
  EXPECT_THAT(floats(mesh, "uv"), ElementsAre(0, 0, 0, 0, 1, 2, 1, 2, 0, 0, 1, 2));
  EXPECT_THAT(floats(mesh, "heat"), ElementsAre(1, 4));
  EXPECT_THAT(labels(mesh, "material"), ElementsAre("default", "skin"));
  EXPECT_THAT(floats(mesh, "meters_per_unit"), ElementsAre(0.01F));
  EXPECT_EQ(mesh.axes.up, Vec3::UnitZ());
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("/m.primvars:short has 2 values, but needs 4")));
}

TEST_F(Usd, KeepsFacesOutwardThroughAMirror) {
  const Geometry mesh = read(stage(R"(def Xform "a" {
      float3 xformOp:scale = (2, 2, -2)
      double3 xformOp:translate = (1e7, 0, 0)
      uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"]
      def Mesh "m" { TRIANGLE
        normal3f[] normals = [(0,0,1)] (interpolation = "uniform")
        vector3f[] velocities = [(0,0,1), (1,0,0), (0,0,0)]
      }
    })"));
  EXPECT_EQ(mesh.position(1), Vec3(1e7 + 2, 0, 0));
  EXPECT_THAT(mesh.corners, ElementsAre(0, 2, 1));
  EXPECT_THAT(floats(mesh, "normal"), ElementsAre(0, 0, -1));
  EXPECT_THAT(floats(mesh, "velocity"), ElementsAre(0, 0, -2, 2, 0, 0, 0, 0, 0));
}

TEST_F(Usd, TakesWhatARenderShowsOrTheChosenPrim) {
  const std::string path = stage(R"(
    class "model" {
      def Mesh "m" { TRIANGLE }
    }
    def Xform "copy" (instanceable = true; references = </model>) {
      double3 xformOp:translate = (0, 0, 5)
      uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def Mesh "hidden" { TRIANGLE
      token visibility = "invisible"
    }
    def Mesh "guide" { TRIANGLE
      uniform token purpose = "guide"
    }
    def PointInstancer "crowd" {
      rel prototypes = [</crowd/all/one>]
      int[] protoIndices = [0, 0, 0]
      point3f[] positions = [(10,0,0), (20,0,0), (30,0,0)]
      int64[] invisibleIds = [1]
      over "all" {
        def Mesh "one" { TRIANGLE }
      }
    })");
  const Geometry all = read(path);
  ASSERT_EQ(all.element_count(), 3);
  EXPECT_EQ(all.position(0), Vec3(0, 0, 5));
  EXPECT_EQ(all.position(3), Vec3(10, 0, 0));
  EXPECT_EQ(all.position(7), Vec3(31, 0, 0));
  EXPECT_EQ(labels(all, "object")[0], "m");
  EXPECT_EQ(read(path, {"/hidden"}).element_count(), 1);
  EXPECT_THAT([&] { read(path, {"/lost"}); }, test::is_refused("stage.usda", "/lost", "/copy/m"));
}

TEST_F(Usd, ReadsAndKeepsCurvesOfEachBasisAndWrap) {
  struct Case {
    std::string basis, wrap;
    int count;
    std::string varying;
    Floats widths;
  };
  for (const auto& [basis, wrap, count, varying, widths] :
       std::vector<Case>{{"bezier", "nonperiodic", 4, "3, 6", {3, 4, 5, 6}},
                         {"bezier", "periodic", 6, "3, 6", {3, 4, 5, 6, 5, 4}},
                         {"bspline", "nonperiodic", 5, "1, 2, 3", {1, 1, 2, 3, 3}},
                         {"bspline", "pinned", 4, "1, 2, 3, 4", {1, 2, 3, 4}},
                         {"bspline", "periodic", 4, "1, 2, 3, 4", {4, 1, 2, 3}},
                         {"catmullRom", "nonperiodic", 4, "1, 2", {1, 1, 2, 2}}}) {
    SCOPED_TRACE(fmt::format("{} {}", basis, wrap));
    std::string points = "(0,0,0)";
    for (int k = 1; k < count; ++k) points += fmt::format(", ({},{},0)", k, k % 2);
    const Geometry curves = read(stage(fmt::format(R"((metersPerUnit = 1)
      def BasisCurves "c" {{
        uniform token basis = "{}"
        uniform token wrap = "{}"
        int[] curveVertexCounts = [{}]
        point3f[] points = [{}]
        float[] widths = [{}] (interpolation = "varying")
      }})",
                                                   basis, wrap, count, points, varying)));
    EXPECT_EQ(curves.corners.back(), wrap == "periodic" ? 0 : count - 1);
    EXPECT_THAT(floats(curves, "width"), Pointwise(FloatNear(1e-6F), widths));
    const std::string path = written(curves, "out.usda");
    EXPECT_THAT(test::contents(path), HasSubstr(fmt::format("basis = \"{}\"", basis)));
    EXPECT_THAT(test::contents(path), HasSubstr(fmt::format("wrap = \"{}\"", wrap)));
    expect_kept(curves, read(path));
  }
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(Usd, RoundTripsLoseNothingAndRepeatTheirBytes) {
  Geometry mesh = test::sheet(2);
  mesh.origin = {1e6 + 0.125, 0, -3e6};
  mesh.axes = {Vec3::UnitZ(), Vec3::UnitX()};
  const auto add = [&](const std::string& name, Domain domain, int width) {
    Floats values(1UL * mesh.count(domain) * width);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::sin(static_cast<float>(i + 1));
    mesh.set_attribute({name, domain, width, values});
  };
  add("uv", Domain::kCorner, 2);
  add("st", Domain::kPoint, 2);
  add("normal", Domain::kCorner, 3);
  add("velocity", Domain::kPoint, 3);
  add("color", Domain::kConstant, 3);
  add("width", Domain::kElement, 1);
  add("rest_position", Domain::kPoint, 3);
  add("axes", Domain::kPoint, 9);
  add("list", Domain::kConstant, 7);
  add("d\u00e9j\u00e0 \"vu\"\n", Domain::kPoint, 4);
  mesh.set_attribute({"id", Domain::kElement, 1, Ints{7, -1, 2'000'000'001, 0}});
  mesh.set_attribute({"object", Domain::kElement, 1, Ints{2, 0, 0, 2}, {"a b", "unused", "@\""}});
  for (const char* name : {"a.usda", "\u00e9 b.USDC", "c.usd", "d.usdz"}) {
    SCOPED_TRACE(name);
    const std::string bytes = test::contents(written(mesh, name));
    EXPECT_EQ(test::contents(written(mesh, name)), bytes);
    const Geometry back = read(scratch_ / name);
    expect_kept(mesh, back);
    EXPECT_EQ(back.attributes.size(), mesh.attributes.size() + 1) << "Only the unit is new.";
  }
  Geometry points{.points = mesh.points};
  points.set_attribute({"width", Domain::kConstant, 1, Floats{2}});
  expect_kept(points, read(written(points)));
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(Usd, PlaysChangingTopologyFromOneFileOrFromClips) {
  const std::vector<double> times = {-1, 0.5, 2, 3};
  std::vector<Geometry> frames = {
      test::sheet(1), test::sheet(2), {.kind = Kind::kMesh}, test::sheet(2)};
  frames[1].set_attribute({"group", Domain::kElement, 1, Ints{0, 1, 1, 0}, {"a", "b"}});
  frames[3].origin = {1e6, 0, 0};
  const UsdStage options{.frames_per_second = 30, .meters_per_unit = 0.1, .is_animated = true};
  UsdWriter whole("all.usdc", options);
  std::vector<std::filesystem::path> clips(times.size());
  std::filesystem::create_directory(scratch_ / "the frames");
  for (std::size_t i = 0; i < times.size(); ++i) {
    whole.add(times[i], "body", frames[i]);
    UsdWriter one("one.usdc", options);
    one.add(times[i], "body", frames[i]);
    clips[i] = scratch_.write(fmt::format("the frames/{}.usdc", i), one.finish(warnings_));
  }
  for (const std::string& path :
       {scratch_.write("all.usdc", whole.finish(warnings_)),
        scratch_.write("clips.usda", stitch_usd(scratch_ / "clips.usda", clips))}) {
    SCOPED_TRACE(path);
    const UsdSamples back = read_usd(path, {.times = {-1, 0.5, 2, 3, 0}}, warnings_);
    EXPECT_EQ(back.authored_times, times);
    EXPECT_EQ(back.frames_per_second, 30);
    for (std::size_t i = 0; i < times.size(); ++i) expect_kept(frames[i], back.samples[i]);
    expect_kept(frames[0], back.samples[4]);
    EXPECT_EQ(back.samples[3].find_attribute("group"), nullptr);
    EXPECT_THAT(floats(back.samples[0], "meters_per_unit"), ElementsAre(0.1F));
  }
  EXPECT_THAT(warnings_, IsEmpty());
  std::filesystem::remove(clips[1]);
  EXPECT_THAT([&] { read(scratch_ / "clips.usda", {.times = {0.5}}); },
              test::is_refused("clips.usda"));
}

TEST_F(Usd, KeepsNurbs) {
  NurbsSurface surface{"left arm", 3, 2, {0, 0, 0, 2, 2, 2}, {0, 0, 1, 1}, Eigen::Matrix4Xd(4, 6)};
  for (int i = 0; i < 6; ++i) surface.points.col(i) << i % 3, i < 3 ? 0 : 1, i * i, 1 + i % 2;
  const auto [back, unit, moves] =
      read_usd_nurbs(written(Nurbs{.surfaces = {surface}}), "", warnings_);
  EXPECT_EQ(unit, 1);
  ASSERT_EQ(back.surfaces.size(), 1U);
  EXPECT_EQ(back.surfaces[0].name, surface.name);
  EXPECT_EQ(back.surfaces[0].u_knots, surface.u_knots);
  EXPECT_EQ(back.surfaces[0].v_order, surface.v_order);
  EXPECT_EQ(back.surfaces[0].points, surface.points);
}

TEST_F(Usd, KeepsACharacterWhateverItsChannels) {
  Character given{.joints = {{"hip: left"}, {"knee", 0, {1, 0, 0}}}, .mesh = test::sheet(1)};
  given.joints[1].bind.translation() = Vec3(1, 0, 0);
  given.influences = Eigen::Vector2i(0, 1).replicate(1, 4);
  given.weights = Eigen::Vector2f(0.25F, 0.75F).replicate(1, 4);
  given.morphs = {{"a smile", 0, {2}, Eigen::Vector3f(0, 0, 1)}};
  using enum Channel::Target;
  using enum Channel::Interpolation;
  given.channels = {{kRotation, 1, kLinear, {0, 1}, {0, 0, 0, 1, 0, 0.6F, 0, 0.8F}},
                    {kTranslation, 0, kStep, {0, 0.5F}, {0, 0, 0, 0, 2, 0}},
                    {kMorph, 0, kCubic, {0, 1}, {0, 0, 3, -1, 1, 0}}};
  const std::string path = written(given);
  const Character back = read_usd_character(path, "", warnings_).character;
  EXPECT_EQ(back.joints.at(0).name, "hip: left");
  EXPECT_EQ(back.morphs.at(0).name, "a smile");
  for (const double frame : {0, 5, 11, 12, 24}) {
    const Geometry expected = skinned_mesh(given, frame / 24);
    EXPECT_LT(test::largest_gap(skinned_mesh(back, frame / 24), expected), 1e-5) << frame;
    EXPECT_LT(test::largest_gap(read(path, {.times = {1 + frame}}), expected), 1e-5) << frame;
  }
}

TEST_F(Usd, ReadsAByteOrderMarkAndWindowsLineEnds) {
  stage("def Mesh \"m\" { TRIANGLE }");
  const std::string text = "\xEF\xBB\xBF#usda 1.0\r\n(\r\nsubLayers = [@stage.usda@]\r\n)\r\n";
  EXPECT_EQ(read(scratch_.write("top.USDA", text)).element_count(), 1);
}

TEST_F(Usd, PassesOverMaterialXAndNamesOtherFormats) {
  const auto referring_to = [&](const std::string& name) {
    scratch_.write(name, "<materialx/>");
    return stage("def Mesh \"m\" { TRIANGLE }\ndef Scope \"a\" (references = @./" + name +
                 "@</a>) {\n}");
  };
  EXPECT_EQ(read(referring_to("look.mtlx")).point_count(), 3);
  EXPECT_THAT(warnings_, IsEmpty());
  EXPECT_THAT([&] { read(referring_to("hair.abc")); }, test::is_refused("hair.abc", "Flatten it"));
}

TEST_F(Usd, PlacesMovingInstancesOfAStageWithNoStart) {
  const Geometry mesh = read(stage(R"(def PointInstancer "crowd" {
      rel prototypes = [</crowd/one>]
      int[] protoIndices.timeSamples = {1: [0]}
      point3f[] positions.timeSamples = {1: [(5,0,0)]}
      vector3f[] velocities.timeSamples = {1: [(1,0,0)]}
      def Mesh "one" { TRIANGLE }
    })"));
  EXPECT_EQ(mesh.position(0), Vec3(5, 0, 0));
}

TEST_F(Usd, RefusesDamagedFilesByName) {
  for (const char* name : {"cut.usda", "cut.usdc", "cut.usdz"}) {
    const std::string bytes = test::contents(written(test::sheet(8), name));
    for (const std::size_t size :
         {std::size_t{0}, std::size_t{9}, bytes.size() / 2, bytes.size() - 4}) {
      const std::string path = scratch_.write(name, bytes.substr(0, size));
      EXPECT_THAT([&] { read(path); }, test::is_refused(name)) << size;
    }
  }
  EXPECT_THAT([&] { read(scratch_ / "lost.usd"); }, test::is_refused("lost.usd", "No such file"));
  const auto expect_refused = [&](const std::string& text, const char* cause) {
    EXPECT_THAT([&] { read(stage(text)); }, test::is_refused("stage.usda", cause));
  };
  const auto mesh = [](const char* point, int count, int corner) {
    return fmt::format(R"(def Mesh "m" {{
      point3f[] points = [({}), (1,0,0), (0,1,0)]
      int[] faceVertexCounts = [{}]
      int[] faceVertexIndices = [0, 1, {}]
    }})",
                       point, count, corner);
  };
  expect_refused(mesh("nan,0,0", 3, 2), "/m: point 0");
  expect_refused(mesh("0,0,0", 2'000'000'000, 2), "add up to 2000000000");
  expect_refused(mesh("0,0,0", 3, 9), "refers to point 9");
  expect_refused("def \"a\" (references = @gone.usda@) {\n}", "gone.usda");
  expect_refused(R"(def PointInstancer "a" {
      rel prototypes = [</a>]
      int[] protoIndices = [0]
      point3f[] positions = [(0,0,0)]
    })",
                 "instances itself");
}

TEST_F(UsdWithData, OpensTheSamplesWithTheirCounts) {
  for (const auto& [path, kind, points, elements] :
       std::vector<std::tuple<std::string, Kind, int, int>>{
           {sample("basisCurves.usda"), Kind::kCurves, 70, 10},
           {sample("pinnedCurves.usda"), Kind::kCurves, 11, 4},
           {sample("twoBends.usda"), Kind::kMesh, 844, 880},
           {sample("blendshapes.usda"), Kind::kMesh, 242, 200},
           {sample("mixed.usda"), Kind::kMesh, 8, 11},
           {test::data("grooms/sintel/head_and_guides.usda"), Kind::kMesh, 3046, 5952},
           {test::data("grooms/sintel/head_and_guides.usdc"), Kind::kCurves, 228 * 32, 228}}) {
    const Geometry geometry = read(path, {.preferred = kind});
    EXPECT_EQ(geometry.point_count(), points) << path;
    EXPECT_EQ(geometry.element_count(), elements) << path;
  }
  const UsdSamples bunny = read_usd(sample("bunnyCurves.usda"), {}, warnings_);
  EXPECT_EQ(bunny.authored_times.size(), 5U);
  EXPECT_EQ(bunny.samples[0].element_count(), 6);
}

TEST_F(UsdWithData, SkinsTheArmAsItWasBaked) {
  const UsdQuery query{.times = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}};
  const UsdSamples baked = read_usd(sample("arm_baked.usda"), query, warnings_);
  const UsdSamples skinned = read_usd(sample("arm.usda"), query, warnings_);
  const Character arm = read_usd_character(sample("arm.usda"), "", warnings_).character;
  EXPECT_EQ(arm.joints.size(), 3U);
  EXPECT_TRUE(arm.is_skinned());
  EXPECT_THAT(skinned.authored_times, ElementsAre(1, 10));
  EXPECT_GT(test::largest_gap(baked.samples[0], baked.samples[9]), 2);
  for (int i = 0; i < 10; ++i) {
    // The file's last rotation is 0.7071 twice, which the bake did not make of unit length.
    EXPECT_LT(test::largest_gap(skinned.samples[i], baked.samples[i]), 1e-4) << i;
    EXPECT_LT(test::largest_gap(skinned_mesh(arm, i / 24.0), baked.samples[i]), 1e-4) << i;
  }
}

TEST_F(UsdWithData, BlendsShapesAndInBetweensToTheirGroundTruth) {
  const std::string path = sample("blendshapes.usda");
  const UsdSamples truth = read_usd(path, {"/GroundTruth", Kind::kMesh, {1, 2, 3}}, warnings_);
  const UsdSamples blended = read_usd(path, {"/TestPlane", Kind::kMesh, {1, 2, 3}}, warnings_);
  const Character plane = read_usd_character(path, "/TestPlane", warnings_).character;
  for (int i = 0; i < 3; ++i) {
    const Positions expected = truth.samples[i].positions().colwise() - Vec3(12, 0, 0);
    // The offsets in the file are off by up to 1e-4.
    EXPECT_LT(test::largest_gap(blended.samples[i].positions(), expected), 1e-3) << i;
    EXPECT_LT(test::largest_gap(skinned_mesh(plane, i / 24.0).positions(), expected), 1e-3) << i;
  }
}

TEST_F(UsdWithData, SkinsCharactersAsOpenUsdDoes) {
  for (const std::string& path : {test::data("bodies/CesiumMan.usdz"), sample("twoBends.usda")}) {
    const Character character = read_usd_character(path, "", warnings_).character;
    const Geometry expected = read(path);
    const Geometry posed = skinned_mesh(character, 0);
    const double size =
        (posed.points.rowwise().maxCoeff() - posed.points.rowwise().minCoeff()).norm();
    EXPECT_LT(test::largest_gap(posed, expected), 1e-4 * size) << path;
    EXPECT_EQ(posed.corners, expected.corners) << path;
    EXPECT_LT(test::largest_gap(read(written(character)), expected), 1e-3 * size) << path;
  }
}

}  // namespace
}  // namespace sinew::formats
