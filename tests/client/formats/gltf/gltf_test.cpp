#include "client/formats/gltf.h"

#include <fmt/format.h>

#include <map>
#include <numbers>
#include <random>

#include "client/examples/arm.h"
#include "client/job/timing.h"
#include "core/creature/skinning.h"
#include "core/geometry/point_values.h"
#include "tests/support/checks.h"
#include "tests/support/programs.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Builds a file by hand. In its JSON, $name is the number of an accessor and of its view.
class Gltf : public testing::Test {
 protected:
  Gltf() {
    add<float>("triangle", "VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0});
    add<float>("second", "SCALAR", {0, 1});
    add<float>("rise", "VEC3", {0, 0, 0, 0, 0, 2});
    add<std::uint8_t>("slots", "VEC4", {0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0});
    add<float>("shares", "VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 0.1F, 0.3F, 0, 0});
  }

  template <class Number>
  void add(const std::string& name, const std::string& type, const std::vector<Number>& numbers,
           const std::string& more = "", int stride = 0) {
    const int width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type[3] - '0';
    const int code = std::is_same_v<Number, float> ? 5126 : sizeof(Number) == 1 ? 5121 : 5123;
    const std::size_t size = numbers.size() * sizeof(Number);
    views_.push_back(
        fmt::format(R"({{"buffer":0,"byteOffset":{},"byteLength":{},"byteStride":{}}})",
                    buffer_.size(), size, stride));
    buffer_.append(reinterpret_cast<const char*>(numbers.data()), size);
    add_accessor(name, fmt::format(R"("bufferView":{},"componentType":{},"type":"{}","count":{}{})",
                                   accessors_.size(), code, type,
                                   stride > 0 ? size / stride : numbers.size() / width, more));
  }

  void add_accessor(const std::string& name, const std::string& fields) {
    numbers_["$" + name] = std::to_string(accessors_.size());
    accessors_.push_back("{" + fields + "}");
    views_.resize(accessors_.size(), views_.front());
  }

  /// Inverse bind matrices of joints that stand at these places along X.
  void add_binds(const std::string& name, const std::vector<float>& places) {
    std::vector<float> numbers;
    for (const float x : places)
      numbers.insert(numbers.end(), {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, 0, 0, 1});
    add(name, "MAT4", numbers);
  }

  std::string write(const std::string& body, const std::string& uri = "a%20b.bin") {
    std::string json = fmt::format(
        R"({{"asset":{{"version":"2.0"}},"buffers":[{{"uri":"{}","byteLength":{}}}],
            "bufferViews":[{}],"accessors":[{}],{}}})",
        uri, buffer_.size(), fmt::join(views_, ","), fmt::join(accessors_, ","), body);
    for (const auto& [name, number] : numbers_) {
      for (std::size_t at = 0; (at = json.find(name)) != std::string::npos;)
        json.replace(at, name.size(), number);
    }
    scratch_.write("a b.bin", buffer_);
    return scratch_.write("a.gltf", json);
  }

  Character character(const std::string& body, const std::string& clip = "") {
    return formats::read_character(write(body), clip, warnings_);
  }

  Geometry primitives(const std::string& list, Kind kind = Kind::kMesh) {
    return formats::read_geometry(
        write(R"("nodes":[{"mesh":0}],"meshes":[{"primitives":[)" + list + "]}]"), kind, warnings_);
  }

  Geometry rewritten(const Geometry& geometry, const std::string& name) {
    const std::string bytes = formats::encode_geometry(geometry, name, warnings_);
    return formats::read_geometry(scratch_.write(name, bytes), geometry.kind, warnings_);
  }

  Character rewritten(const Character& source) {
    return formats::read_character(scratch_.write("c.glb", formats::encode_character(source)), "",
                                   warnings_);
  }

  const std::string rigid_ =
      R"("meshes":[{"primitives":[{"attributes":{"POSITION":$triangle}}]}],)";
  const std::string skinned_ = R"("meshes":[{"primitives":[{"attributes":
      {"POSITION":$triangle,"JOINTS_0":$slots,"WEIGHTS_0":$shares}}]}],)";
  const std::string node_0_rises_ = R"("animations":[{"samplers":[{"input":$second,"output":$rise}],
      "channels":[{"sampler":0,"target":{"node":0,"path":"translation"}}]}],)";
  formats::Warnings warnings_;
  Scratch scratch_;

 private:
  std::string buffer_;
  std::vector<std::string> views_;
  std::vector<std::string> accessors_;
  std::map<std::string, std::string> numbers_;
};

/// 1e-5 allows for floats, on shapes a few units wide.
void expect_points(const Geometry& geometry, const std::vector<Vec3>& expected) {
  ASSERT_EQ(geometry.point_count(), expected.size());
  for (int i = 0; i < geometry.point_count(); ++i)
    EXPECT_LT((geometry.position(i) - expected[i]).norm(), 1e-5)
        << i << ": " << geometry.position(i).transpose();
}

const std::vector<float>& gltf_floats(const Geometry& geometry, const char* name) {
  return std::get<std::vector<float>>(geometry.find_attribute(name)->values);
}

TEST_F(Gltf, PlacesTheDefaultSceneByMatricesMirrorsAndShears) {
  const std::string path = write(rigid_ + R"("scene":1,"scenes":[{"nodes":[3]},{"nodes":[0,2]}],
      "nodes":[{"translation":[0,0,5],"rotation":[0,0,1,1],"children":[1]},
               {"mesh":0,"name":"a","scale":[-2,1,1]},
               {"mesh":0,"name":"a","matrix":[1,0,0,0, 3,1,0,0, 0,0,1,0, 7,0,0,1]}, {"mesh":0}])");
  const Geometry mesh = formats::read_geometry(path, Kind::kMesh, warnings_);
  expect_points(mesh, {{0, 0, 5}, {0, -2, 5}, {-1, 0, 5}, {7, 0, 0}, {8, 0, 0}, {10, 1, 0}});
  EXPECT_THAT(mesh.corners, ElementsAre(0, 2, 1, 3, 4, 5));
  EXPECT_THAT(mesh.find_attribute("object")->labels, ElementsAre("a", "a_2"));
  EXPECT_FALSE(formats::read_character(path, "", warnings_).is_skinned());
}

TEST_F(Gltf, ReadsStripsFansLinesAndPoints) {
  add<float>("square", "VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0});
  add<std::uint16_t>("edges", "SCALAR", {0, 1, 1, 3});
  const auto in_mode = [](int mode) {
    return fmt::format(R"({{"attributes":{{"POSITION":$square}},"mode":{}}})", mode);
  };
  EXPECT_THAT(primitives(in_mode(5)).corners, ElementsAre(0, 1, 2, 1, 3, 2));
  EXPECT_THAT(primitives(in_mode(6)).corners, ElementsAre(1, 2, 0, 2, 3, 0));
  EXPECT_THAT(primitives(in_mode(2)).corners, ElementsAre(0, 1, 2, 3, 0));
  EXPECT_THAT(
      primitives(R"({"attributes":{"POSITION":$square},"mode":1,"indices":$edges})").corners,
      ElementsAre(0, 1, 3));
  EXPECT_EQ(primitives(in_mode(0)).kind, Kind::kPoints);
  EXPECT_THAT(warnings_, IsEmpty());
  EXPECT_EQ(primitives(in_mode(5) + "," + in_mode(3), Kind::kCurves).kind, Kind::kCurves);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("Only its lines")));
  EXPECT_EQ(primitives(in_mode(5) + "," + in_mode(6)).point_count(), 4) << "They share points.";
}

TEST_F(Gltf, ReadsStridedAndNormalisedAttributes) {
  add<std::uint16_t>("uv", "VEC2", {0, 0, 9, 9, 65535, 0, 9, 9, 0, 65535, 9, 9},
                     R"(,"normalized":true)", 8);
  add<std::uint8_t>("rgba", "VEC4", {255, 0, 0, 9, 0, 255, 0, 9, 0, 0, 255, 9},
                    R"(,"normalized":true)");
  add<float>("fat", "SCALAR", {3, 4, 5});
  const Geometry mesh = primitives(R"({"attributes":{"POSITION":$triangle,"TEXCOORD_0":$uv,
      "COLOR_0":$rgba,"_FAT":$fat}}, {"attributes":{"POSITION":$triangle}})");
  EXPECT_THAT(gltf_floats(mesh, "uv"), ElementsAre(0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0));
  EXPECT_THAT(gltf_floats(mesh, "fat"), ElementsAre(3, 4, 5, 0, 0, 0));
  EXPECT_TRUE(point_values(mesh, "color", 3).leftCols(3).isIdentity());
  EXPECT_TRUE(point_values(mesh, "color", 3).rightCols(3).isOnes());
}

TEST_F(Gltf, SkinsWithJointsInAnyOrderAndIgnoresTheMeshNode) {
  add_binds("binds", {0, 1});
  const Character read = character(skinned_ + node_0_rises_ + R"(
      "skins":[{"joints":[1,0],"inverseBindMatrices":$binds}],
      "nodes":[{"name":"bone","translation":[1,0,0]}, {"name":"bone","children":[0]},
               {"children":[1],"rotation":[0,0,1,0]}, {"mesh":0,"skin":0,"translation":[50,0,0]}])");
  EXPECT_TRUE(read.is_skinned());
  EXPECT_EQ(read.joints[read.joint_index("bone_2")].parent, read.joint_index("bone"));
  expect_points(read.mesh, {{0, 0, 0}, {-1, 0, 0}, {0, -1, 0}});
  expect_points(skinned_mesh(read, 1), {{0, 0, 0}, {0, 0, 2}, {0.75, -1, 1.5}});
}

TEST_F(Gltf, GivesEachSkinItsOwnBindsOfASharedJoint) {
  add_binds("binds", {0, 1});
  const Character read = character(skinned_ + node_0_rises_ + R"(
      "skins":[{"joints":[1,0],"inverseBindMatrices":$binds}, {"joints":[1,0]}],
      "nodes":[{"translation":[1,0,0]}, {"children":[0]}, {"mesh":0,"skin":0}, {"mesh":0,"skin":1}])");
  EXPECT_EQ(read.joints.size(), 3);
  expect_points(skinned_mesh(read, 1),
                {{0, 0, 0}, {0, 0, 2}, {-0.75, 1, 1.5}, {0, 0, 0}, {1, 0, 2}, {0, 1, 1.5}});
}

TEST_F(Gltf, ReadsEightWeightsAndPointsWithNone) {
  add<std::uint8_t>("low", "VEC4", {0, 0, 0, 0, 0, 0, 0, 0, 51, 0, 0, 0}, R"(,"normalized":true)");
  add<std::uint8_t>("high", "VEC4", {0, 0, 0, 0, 0, 0, 0, 0, 0, 204, 0, 0},
                    R"(,"normalized":true)");
  const Character read = character(node_0_rises_ + R"("meshes":[{"primitives":[{"attributes":
      {"POSITION":$triangle,"JOINTS_0":$slots,"WEIGHTS_0":$low,"JOINTS_1":$slots,"WEIGHTS_1":$high}}]}],
      "skins":[{"joints":[1,0]}],"nodes":[{}, {"children":[0]}, {"mesh":0,"skin":0}])");
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("2 points have no weight")));
  for (const Character& each : {read, rewritten(read)})
    expect_points(skinned_mesh(each, 1), {{0, 0, 0}, {1, 0, 2}, {0, 1, 1.6}});
}

TEST_F(Gltf, KeepsAPropWithItsJointInTheBindPose) {
  add_binds("binds", {0, 1});
  const Character read = character(R"("meshes":[{"primitives":[{"attributes":
      {"POSITION":$triangle,"JOINTS_0":$slots,"WEIGHTS_0":$shares}}]}, {"primitives":[{"attributes":{"POSITION":$triangle}}]}],
      "skins":[{"joints":[0,1],"inverseBindMatrices":$binds}],
      "nodes":[{"children":[1]}, {"translation":[1,4,0],"children":[2]}, {"mesh":1}, {"mesh":0,"skin":0}])");
  expect_points(read.mesh, {{1, 0, 0}, {2, 0, 0}, {1, 1, 0}, {0, 0, 0}, {1, 0, 0}, {0, 1, 0}});
  expect_points(skinned_mesh(read, 0),
                {{1, 4, 0}, {2, 4, 0}, {1, 5, 0}, {0, 0, 0}, {1, 4, 0}, {0, 4, 0}});
}

TEST_F(Gltf, GrowsANodeFromNothing) {
  add<float>("grow", "VEC3", {0, 0, 0, 2, 2, 2});
  const Character read = character(rigid_ + R"("nodes":[{"mesh":0,"scale":[0,0,0]}],
      "animations":[{"samplers":[{"input":$second,"output":$grow,"interpolation":"STEP"}],
                     "channels":[{"sampler":0,"target":{"node":0,"path":"scale"}}]}])");
  expect_points(skinned_mesh(read, 0.9), {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}});
  expect_points(skinned_mesh(read, 1), {{0, 0, 0}, {2, 0, 0}, {0, 2, 0}});
}

TEST_F(Gltf, AnimatesDenseAndSparseMorphs) {
  add<std::uint8_t>("which", "SCALAR", {0, 2});
  add_accessor("sparse", R"("componentType":5126,"type":"VEC3","count":3,"sparse":{"count":2,
      "indices":{"bufferView":$which,"componentType":5121},"values":{"bufferView":$rise}})");
  add<float>("keys", "SCALAR", {0, 0, 0, 0, 4, 0, 0, 0, 0, 1, 0, 0});
  const std::string path = write(R"("nodes":[{"mesh":0,"scale":[1,1,3]}],
      "meshes":[{"weights":[1,0],"extras":{"targetNames":["wide","tall"]},"primitives":[{
        "attributes":{"POSITION":$triangle},"targets":[{"POSITION":$triangle},{"POSITION":$sparse}]}]}],
      "animations":[{"samplers":[{"input":$second,"output":$keys,"interpolation":"CUBICSPLINE"}],
                     "channels":[{"sampler":0,"target":{"node":0,"path":"weights"}}]}])");
  const Character read = formats::read_character(path, "", warnings_);
  EXPECT_EQ(read.morphs.at(1).name, "tall");
  expect_points(skinned_mesh(read, 0.5), {{0, 0, 0}, {1.5, 0, 0}, {0, 1.5, 3}});
  expect_points(formats::read_geometry(path, Kind::kMesh, warnings_),
                {{0, 0, 0}, {2, 0, 0}, {0, 2, 0}});
}

TEST_F(Gltf, NamesWhatIsDamaged) {
  const auto expect_refused = [&](const std::string& body, const char* words) {
    EXPECT_THAT([&] { character(body); }, is_refused("a.gltf", words)) << body.substr(0, 300);
  };
  expect_refused(R"("nodes":[{"children":[1]},{"children":[0]}])", "cycle");
  expect_refused(R"("nodes":[{"children":[2]},{"children":[2]},{}])", "two parents");
  expect_refused(R"("nodes":[{"children":[4]}])", "node 4");
  expect_refused(R"("nodes":[{"mesh":3}])", "mesh 3");
  expect_refused(R"("nodes":[{"scale":[1,1]}])", "scale of node 0");
  expect_refused(R"("nodes":[])", "no skeleton");
  expect_refused(R"("extras":)" + std::string(99999, '[') + std::string(99999, ']'), "too deeply");
  const std::string nodes = R"("nodes":[{},{},{"mesh":0,"skin":0}],)";
  expect_refused(skinned_ + nodes + R"("skins":[{"joints":[0]}])", "point 1 follows joint 1");
  add("flat", "MAT4", std::vector<float>(32));
  expect_refused(skinned_ + nodes + R"("skins":[{"joints":[0,1],"inverseBindMatrices":$flat}])",
                 "cannot be inverted");

  add<float>("nan", "VEC3", {0, 0, 0, 1, NAN, 0, 0, 1, 0});
  add<std::uint8_t>("beyond", "SCALAR", {0, 1, 3});
  add_accessor("long",
               R"("bufferView":0,"componentType":5126,"type":"VEC3","count":4611686018427387904)");
  add_accessor("hollow", R"("componentType":5126,"type":"VEC3","count":2000000000)");
  for (const auto& [fields, words] : {std::pair{"$nan}", "element 1 of"},
                                      {"$long}", "past the end"},
                                      {"$hollow}", "no data"},
                                      {"$second}", "not 3"},
                                      {"99}", "accessor 99"},
                                      {R"($triangle},"indices":$beyond)", "point 3"},
                                      {R"($triangle,"NORMAL":$rise})", "2 elements, not 3"}}) {
    expect_refused(R"("nodes":[{"mesh":0}],"meshes":[{"primitives":[{"attributes":{"POSITION":)" +
                       std::string(fields) + "}]}]",
                   words);
  }
}

TEST_F(Gltf, ReadsBuffersOnlyFromItsOwnFolderAndNoImages) {
  const std::string body =
      rigid_ + R"("nodes":[{"mesh":0}],"images":[{"uri":"empty.png"},{"bufferView":0}])";
  scratch_.write("empty.png", "");
  EXPECT_EQ(character(body).mesh.point_count(), 3);
  std::filesystem::create_directory(scratch_ / "c++ bin");
  for (const char* name : {"hair+cap.bin", "c++ bin/a.bin"}) {
    std::filesystem::copy_file(scratch_ / "a b.bin", scratch_ / name);
    EXPECT_EQ(formats::read_geometry(write(body, name), Kind::kMesh, warnings_).point_count(), 3);
  }
  const std::string folder = std::filesystem::path(scratch_ / "a").parent_path().filename();
  for (const std::string& uri :
       {scratch_ / "a b.bin", "../" + folder + "/a b.bin", std::string("gone.bin")}) {
    EXPECT_THAT([&] { return formats::read_geometry(write(body, uri), Kind::kMesh, warnings_); },
                is_refused(uri, "same folder"));
  }
}

TEST_F(Gltf, GivesQuantisedUvsTheRangeOfEachMaterial) {
  add<std::uint16_t>("packed", "VEC2", {0, 0, 4095, 0, 0, 2048}, R"(,"normalized":true)");
  const std::string primitive = R"({"attributes":{"POSITION":$triangle,"TEXCOORD_0":$packed})";
  const Geometry mesh = formats::read_geometry(
      write(R"("extensionsRequired":["KHR_mesh_quantization"],"nodes":[{"mesh":0}],"materials":[
        {"normalTexture":{"index":0,"extensions":{"KHR_texture_transform":
            {"offset":[2,0.25],"scale":[16.0037,16.0037]}}}},{}],"meshes":[{"primitives":[)" +
            primitive + R"(,"material":0},)" + primitive + R"(,"material":1}]}])"),
      Kind::kMesh, warnings_);
  EXPECT_THAT(gltf_floats(mesh, "uv"),
              testing::Pointwise(
                  testing::FloatNear(1.0F / 4095),
                  std::vector<float>{2, 0.75, 3, 0.75, 2, 0.25, 0, 1, 0.0625, 1, 0, 0.96875}));
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(Gltf, HeedsOrNamesExtensionsThatChangeGeometry) {
  const auto read = [&](const std::string& body) {
    return formats::read_geometry(write(rigid_ + body), Kind::kMesh, warnings_);
  };
  expect_points(read(R"("nodes":[{"mesh":0,"extensions":
      {"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":$rise}}}}])"),
                {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 2}, {1, 0, 2}, {0, 1, 2}});
  expect_points(read(R"("extensionsRequired":["KHR_node_visibility","KHR_materials_unlit"],
      "nodes":[{"children":[1],"extensions":{"KHR_node_visibility":{"visible":false}}},{"mesh":0},
               {"mesh":0,"translation":[0,0,5],"extensions":{"KHR_node_visibility":{"visible":true}}}])"),
                {{0, 0, 5}, {1, 0, 5}, {0, 1, 5}});
  EXPECT_THAT(warnings_, IsEmpty());
  EXPECT_THAT([&] { read(R"("extensionsRequired":["EXT_made_up"],"nodes":[{"mesh":0}])"); },
              is_refused("a.gltf", "requires EXT_made_up"));
  const Character pointed = character(rigid_ + R"("nodes":[{"mesh":0}],"animations":[{
      "samplers":[{"input":$second,"output":$rise}],"channels":[{"sampler":0,"target":{"path":"pointer",
        "extensions":{"KHR_animation_pointer":{"pointer":"/nodes/0/translation"}}}}]}])");
  expect_points(skinned_mesh(pointed, 1), {{0, 0, 2}, {1, 0, 2}, {0, 1, 2}});
}

TEST_F(Gltf, WritesNoTimeBelowZero) {
  Character early = character(rigid_ + node_0_rises_ + R"("nodes":[{"mesh":0}])");
  early.channels.at(0).times = {-0.5F, 0.25F};
  EXPECT_THAT(rewritten(early).channels.at(0).times, ElementsAre(0, 0.75F));
}

TEST_F(Gltf, KeepsFurtherUvAndColourSets) {
  add<float>("lightmap", "VEC2", {0, 0.25F, 1, 0, 0, 1});
  const Geometry mesh = primitives(R"({"attributes":{"POSITION":$triangle,"TEXCOORD_0":$lightmap,
      "TEXCOORD_1":$lightmap,"TEXCOORD_3":$lightmap,"COLOR_0":$triangle,"COLOR_1":$triangle}})");
  const Geometry back = rewritten(mesh, "sets.gltf");
  for (const char* name : {"uv", "uv_1", "uv_3"})
    EXPECT_THAT(gltf_floats(back, name), ElementsAre(0, 0.75F, 1, 1, 0, 0)) << name;
  for (const char* semantic : {"TEXCOORD_1", "COLOR_1", "_UV_3"})
    EXPECT_THAT(contents(scratch_ / "sets.gltf"), HasSubstr(semantic));
}

TEST_F(Gltf, AClipStepsOnTheVeryFrameWhereverItStarts) {
  Character stepper = character(rigid_ + node_0_rises_ + R"("nodes":[{"mesh":0}])");
  Channel& channel = stepper.channels.at(0);
  channel = {.interpolation = Channel::Interpolation::kStep};
  for (int k = 0; k < 200; ++k) {
    channel.times.push_back(static_cast<float>(k) / 30);
    channel.values.insert(channel.values.end(), {static_cast<float>(k), 0, 0});
  }
  for (const double start : {-7, 0, 1001, 108'000}) {
    Character moved = stepper;
    job::start_clip_at(moved, start, 30);
    for (int k = 0; k < 200; ++k)
      ASSERT_EQ(moved.channels[0].value_at((start + k - 1) / 30).x(), k) << start;
  }
  EXPECT_THAT([&] { job::start_clip_at(stepper, 1e7, 30); }, is_refused("a.gltf", "start_frame"));
}

TEST_F(Gltf, WritesPolygonsSeamsLinesAndPoints) {
  Geometry mesh{.kind = Kind::kMesh, .origin = {1e7, 0, 0}};
  mesh.points = Eigen::MatrixXf{{0, 1, 1, 0, 2}, {0, 0, 1, 1, 0}, {0, 0, 0, 0, 0}};
  mesh.add_element(std::array{0, 1, 2, 3});
  mesh.add_element(std::array{1, 4, 2});
  mesh.attributes = {
      {"uv", Domain::kCorner, 2, std::vector<float>{0, 0, 1, 0, 1, 1, 0, 1, 1, 0, 2, 0, 5, 5}},
      {"fat", Domain::kPoint, 1, std::vector<float>{1, 2, 3, 4, 5}},
      {"material", Domain::kElement, 1, std::vector{0, 1}, {"skin", "nail"}},
      constant_attribute("age", 3)};
  for (const char* name : {"m.glb", "m.gltf"}) {
    warnings_.clear();
    const Geometry back = rewritten(mesh, name);
    EXPECT_THAT(warnings_, ElementsAre(HasSubstr("attributes age.")));
    expect_points(back, {mesh.position(0), mesh.position(1), mesh.position(2), mesh.position(3),
                         mesh.position(4), mesh.position(2)});
    ASSERT_EQ(back.element_count(), 3);
    EXPECT_THAT(gltf_floats(back, "uv"), ElementsAre(0, 0, 1, 0, 1, 1, 0, 1, 2, 0, 5, 5));
    EXPECT_THAT(gltf_floats(back, "fat"), ElementsAre(1, 2, 3, 4, 5, 3));
    EXPECT_THAT(back.find_attribute("material")->labels, ElementsAre("skin", "nail"));
  }
  Geometry strands{.kind = Kind::kCurves,
                   .points = mesh.points,
                   .offsets = {0, 3, 5},
                   .corners = {0, 1, 2, 3, 4}};
  EXPECT_EQ(rewritten(strands, "s.glb").offsets, strands.offsets);
  EXPECT_EQ(rewritten(Geometry{.points = mesh.points}, "p.glb").points, mesh.points);
  strands.basis = Basis::kBSpline;
  const Vec3 middle = (strands.position(0) + 4 * strands.position(1) + strands.position(2)) / 6;
  EXPECT_LT((rewritten(strands, "s.glb").position(1) - middle).norm(), 1e-6);
}

TEST_F(Gltf, WritesMorphsThatAreKeyedDifferently) {
  using enum Channel::Interpolation;
  Character source = character(rigid_ + node_0_rises_ + R"("nodes":[{"mesh":0}])");
  for (int point = 0; point < 3; ++point)
    source.morphs.push_back({std::to_string(point), 0.5, {point}, Eigen::Vector3f::UnitZ()});
  for (const Channel& channel :
       {Channel{Channel::Target::kMorph, 0, kStep, {0.2F, 0.5F}, {1, 2}},
        {Channel::Target::kMorph, 1, kLinear, {0.1F, 0.7F}, {0, 1}},
        {Channel::Target::kMorph, 2, kCubic, {0.15F, 0.9F}, {9, 0, 3, -2, 1, 9}}}) {
    source.channels.push_back(channel);
    const Character back = rewritten(source);
    for (int step = 0; step <= 30; ++step)
      EXPECT_TRUE(
          skinned_mesh(back, step / 30.0).points.isApprox(skinned_mesh(source, step / 30.0).points))
          << step;
  }
}

TEST_F(Gltf, TheExampleArmIsClosedAndCurls) {
  const Character arm = examples::arm();
  std::map<std::pair<int, int>, int> edges;
  for (int face = 0; face < arm.mesh.element_count(); ++face) {
    const auto loop = arm.mesh.element(face);
    for (std::size_t k = 0; k < loop.size(); ++k) ++edges[{loop[k], loop[(k + 1) % loop.size()]}];
  }
  for (const auto& [edge, uses] : edges)
    ASSERT_TRUE(uses == 1 && edges.contains({edge.second, edge.first}));
  EXPECT_LT(point_values(arm.mesh, "normal", 3)(0, 0), -0.9)
      << "The shoulder's pole faces outward.";
  for (const int frame : {1, 3, 48})
    EXPECT_TRUE(skinned_mesh(arm, (frame - 1) / 24.0).points.isApprox(arm.mesh.points));
  const Character back = rewritten(arm);
  EXPECT_TRUE(skinned_mesh(back, 1)
                  .points.leftCols(arm.mesh.point_count())
                  .isApprox(skinned_mesh(arm, 1).points));
  const Points joints = skeleton_lines(back, 1).points;
  const float cosine = (joints.col(2) - joints.col(1))
                           .normalized()
                           .dot((joints.col(3) - joints.col(2)).normalized());
  EXPECT_NEAR(std::acos(cosine) * 180 / std::numbers::pi, 125, 0.01);
}

class RealGltf : public WithData {
 protected:
  Character read(const std::string& name, const std::string& clip = "") {
    return formats::read_character(data(name), clip, warnings_);
  }
  formats::Warnings warnings_;
};

TEST_F(RealGltf, KeepsCountsAndStandsUpright) {
  for (const auto& [name, points, faces] :
       {std::tuple{"bodies/CesiumMan.glb", 3273, 4672},
        {"bodies/RiggedFigure.glb", 370, 256},
        {"bodies/Fox.glb", 1728, 576},
        {"bodies/makehuman/elbow_flex.glb", 13380, 26756},
        {"formats/gltf/CesiumMan_unnormalised_weights.glb", 3273, 4672},
        {"formats/gltf/RiggedSimple.gltf", 96, 188},
        {"formats/gltf/RiggedSimple_embedded.gltf", 96, 188},
        {"formats/gltf/MorphStressTest.gltf", 1528, 2412},
        {"formats/gltf/Mesh_PrimitiveMode_11.gltf", 4, 2},
        {"formats/gltf/Mesh_PrimitiveMode_12.gltf", 4, 2}}) {
    const Character character = read(name);
    EXPECT_EQ(character.mesh.point_count(), points) << name;
    EXPECT_EQ(character.mesh.element_count(), faces) << name;
    EXPECT_TRUE(character.weights.colwise().sum().isOnes(1e-6F)) << name;
    // Each clip starts standing, though perhaps in mid-stride.
    const float top = character.mesh.points.row(1).maxCoeff();
    EXPECT_NEAR(skinned_mesh(character, 0).points.row(1).maxCoeff(), top, 0.1 * top) << name;
  }
}

TEST_F(RealGltf, ChoosesClips) {
  const double survey = read("bodies/Fox.glb").duration();
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("first was taken")));
  EXPECT_EQ(read("bodies/Fox.glb", "Survey").duration(), survey);
  EXPECT_NE(read("bodies/Fox.glb", "walk").duration(), survey);
  EXPECT_EQ(read("bodies/Fox.glb", "2").duration(), read("bodies/Fox.glb", "RUN").duration());
  EXPECT_THAT([&] { read("bodies/Fox.glb", "Trot"); }, is_refused("Fox.glb", "Trot", "1 \"Walk\""));
}

TEST_F(RealGltf, ReadsOrRefusesEveryDamagedCopy) {
  const Scratch scratch;
  const std::string whole = contents(data("bodies/RiggedSimple.glb"));
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  int refused = 0;
  for (int trial = 0; trial < 400; ++trial) {
    std::string bytes = whole;
    const std::size_t digit = bytes.find_first_of("0123456789", random() % 3000);
    if (trial % 4 == 0) bytes.resize(1 + random() % (bytes.size() - 1));
    if (trial % 4 == 1) bytes[random() % bytes.size()] = static_cast<char>(random());
    if (trial % 4 > 1) bytes.at(digit) = "0123456789-"[random() % 11];
    try {
      const Character character =
          formats::read_character(scratch.write("d.glb", bytes), "", warnings_);
      EXPECT_TRUE(skinned_positions(character, joint_motions(character, 1), 1).allFinite())
          << trial;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("d.glb"));
      ++refused;
    }
  }
  EXPECT_GE(refused, 100);
}

}  // namespace
}  // namespace sinew::test
