#include <bit>
#include <cmath>

#include "client/formats/codecs.h"
#include "client/formats/formats.h"
#include "tests/support/checks.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using PlyData = WithData;

constexpr const char* kTriangleHeader =
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
    "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

void add_floats(Geometry& geometry, const std::string& name, Domain domain, int width) {
  std::vector<float> values(1L * width * geometry.count(domain));
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = std::sin(static_cast<float>(k + 1));
  geometry.set_attribute({name, domain, width, std::move(values)});
}

/// With floats of several widths, and labelled integers, on each domain that it has.
Geometry decorated(Geometry geometry) {
  for (const Domain domain :
       {Domain::kCorner, Domain::kConstant, Domain::kElement, Domain::kPoint}) {
    if (geometry.kind == Kind::kPoints && (domain == Domain::kCorner || domain == Domain::kElement))
      continue;
    const std::string tag = std::to_string(static_cast<int>(domain));
    for (const int width : {1, 2, 3, 5})
      add_floats(geometry, "a" + tag + std::to_string(width), domain, width);
    std::vector<std::int32_t> values(geometry.count(domain));
    for (int k = 0; k < std::ssize(values); ++k) values[k] = k % 3;
    geometry.set_attribute({"part" + tag, domain, 1, values, {"", "left arm", "100% café #1\\"}});
  }
  return geometry;
}

class Ply : public testing::Test {
 protected:
  Geometry read(const std::string& bytes, Kind preferred = Kind::kMesh) {
    return formats::read_geometry(scratch_.write("a.ply", bytes), preferred, warnings_);
  }
  auto reading(const std::string& bytes) {
    return [this, bytes] { return read(bytes); };
  }
  std::string encode(const Geometry& geometry, bool as_text = false) {
    return formats::encode_geometry(geometry, "a.ply", warnings_, {.as_text = as_text});
  }

  void expect_round_trip(const Geometry& given) {
    for (const bool as_text : {false, true}) {
      const Geometry back = read(encode(given, as_text));
      EXPECT_EQ(back.kind, given.kind);
      EXPECT_EQ(back.basis, given.basis);
      EXPECT_EQ(back.axes.rotation(), given.axes.rotation());
      EXPECT_EQ(back.offsets, given.offsets);
      EXPECT_EQ(back.corners, given.corners);
      ASSERT_EQ(back.point_count(), given.point_count());
      EXPECT_EQ(back.positions(), given.positions());
      ASSERT_EQ(back.attributes.size(), given.attributes.size());
      for (std::size_t k = 0; k < given.attributes.size(); ++k) {
        const auto fields = [](const Attribute& a) {
          return std::tie(a.name, a.domain, a.width, a.values, a.labels);
        };
        EXPECT_TRUE(fields(back.attributes[k]) == fields(given.attributes[k]))
            << given.attributes[k].name;
      }
    }
    EXPECT_THAT(warnings_, IsEmpty());
  }

  Scratch scratch_;
  formats::Warnings warnings_;
};

TEST_F(Ply, MeshesCurvesAndPointsComeBackWithEveryAttribute) {
  Geometry mesh = decorated(sphere(4, 0.2));
  mesh.axes = {Vec3::UnitZ(), -Vec3::UnitY()};
  expect_round_trip(mesh);
  // A closed curve, one of a single point, and one too long for a byte to count.
  Geometry curves = polylines({{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, std::vector(300, Vec3(1, 2, 3))});
  curves.add_element(std::vector{2, 1, 0, 2});
  curves.add_element(std::vector{1});
  curves.basis = Basis::kBSpline;
  expect_round_trip(decorated(curves));
  expect_round_trip(decorated({.points = random_points(9, 1).cast<float>()}));
}

TEST_F(Ply, EmptyAndFarGeometryComeBack) {
  for (const Kind kind : {Kind::kMesh, Kind::kCurves, Kind::kPoints})
    expect_round_trip(decorated({.kind = kind}));
  Geometry far = sheet(4);
  far.origin = {1e9, 0.125, -3e8};
  EXPECT_THAT(encode(far), HasSubstr("property double x\n"));
  expect_round_trip(far);
}

TEST_F(Ply, UsesTheNamesThatOtherProgramsKnow) {
  Geometry mesh = sheet(1);
  for (const char* name : {"normal", "velocity", "flow"}) add_floats(mesh, name, Domain::kPoint, 3);
  mesh.set_attribute({"color", Domain::kPoint, 3, std::vector(12, 0.5F)});
  add_floats(mesh, "uv", Domain::kCorner, 2);
  add_floats(mesh, "heat", Domain::kElement, 1);
  const std::string bytes = encode(mesh);
  for (const char* line : {"float nx\n", "float vz\n", "float flow_y\n", "uchar red\n",
                           "list uchar float texcoord\nproperty float heat\n"}) {
    EXPECT_THAT(bytes, HasSubstr(line));
  }
  // Those names alone are enough, once another program has dropped the comments.
  const Geometry back = read(replaced(bytes, "comment sinew", "comment"));
  for (const Attribute& given : mesh.attributes) {
    const Attribute* found = back.find_attribute(given.name);
    ASSERT_NE(found, nullptr) << given.name;
    EXPECT_EQ(found->domain, given.domain);
    EXPECT_EQ(std::get<0>(found->values),
              given.name == "color" ? std::vector(12, 128 / 255.0F) : std::get<0>(given.values));
  }
}

TEST_F(Ply, EdgesAloneJoinIntoCurves) {
  const Geometry curves = polylines({{{0, 0, 0}, {1, 0, 0}, {2, 1, 0}}, {{0, 0, 1}, {0, 0, 2}}});
  const Geometry back = read(replaced(encode(curves), "element curve", "element other"));
  EXPECT_EQ(back.kind, Kind::kCurves);
  EXPECT_EQ(back.offsets, curves.offsets);
  EXPECT_EQ(back.corners, curves.corners);
}

TEST_F(Ply, AnyNameIsHarmlessInTheHeader) {
  Geometry mesh = sheet(1);
  for (const char* name : {"x", "red", "a b", "a_b", "", "\nend_header\n", "vertex_indices", "é"})
    add_floats(mesh, name, Domain::kPoint, 1);
  add_floats(mesh, "color", Domain::kPoint, 3);  // Partly negative, so not bytes.
  mesh.set_attribute({"note", Domain::kConstant, 1, std::vector{0}, {"\r\nelement face 9"}});
  expect_round_trip(mesh);
  const std::string text = encode(mesh, true);
  EXPECT_EQ(text.find("end_header"), text.rfind("end_header"));
  EXPECT_THAT(text, Not(HasSubstr("face 9")));
}

TEST_F(Ply, ReadsAlikeHoweverItWasSaved) {
  const std::string text = std::string(kTriangleHeader) + "0 0 0\n+1.5 0 0\n\n0 2e0 0 \n3 0 1 2";
  std::string big_endian =
      "ply\r\nformat binary_big_endian 1.0\r\nobj_info C:\\\r\nelement extra 1\r\n"
      "property list uint8 int16 k\r\nelement vertex 3\r\nproperty float32 x\r\n"
      "property ushort y\r\nproperty int8 z\r\nelement face 1\r\n"
      "property list char uint32 vertex_index\r\nend_header\r\n";
  const auto put = [&](std::uint32_t number, int size) {
    while (size-- > 0) big_endian += static_cast<char>(number >> (8 * size));
  };
  put(0x010007, 3);
  for (const auto& [x, y] : {std::pair{0.0F, 0}, {1.5F, 0}, {0.0F, 2}}) {
    put(std::bit_cast<std::uint32_t>(x), 4);
    put(y, 2);
    put(0, 1);
  }
  put(3, 1);
  for (const int index : {0, 1, 2}) put(index, 4);
  for (const std::string& bytes : {text, replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"),
                                   "\xEF\xBB\xBF" + replaced(text, " ", "\t"), big_endian}) {
    const Geometry mesh = read(bytes);
    EXPECT_THAT(mesh.positions().reshaped().eval(), ElementsAre(0, 0, 0, 1.5, 0, 0, 0, 2, 0));
    EXPECT_THAT(mesh.corners, ElementsAre(0, 1, 2));
  }
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(Ply, FaultsAreNamed) {
  const std::string head = std::string(kTriangleHeader) + "0 0 0\n1 0 0\n";
  EXPECT_THAT(reading(head + "0 1 0\n3 0 1 7\n"), is_refused("a.ply", "face 0", "vertex 7"));
  EXPECT_THAT(reading(head + "0 1,5 0\n3 0 1 2\n"), is_refused("line 12", "\"1,5\""));
  EXPECT_THAT(reading(head + "0 nan 0\n3 0 1 2\n"), is_refused("point 2", "finite"));
  EXPECT_THAT(reading(head + "0 1 0\n3 0 1"), is_refused("cut off", "face"));
  EXPECT_THAT(reading(replaced(head, "vertex 3", "vertex 2000000000")), is_refused("2000000000"));
  EXPECT_THAT(reading(replaced(head, "float y", "real y")), is_refused("line 5", "\"real\""));
  EXPECT_THAT(reading("solid cube\n"), is_refused("not a PLY file"));
  const std::string whole = encode(sheet(1));
  for (std::size_t size = 3; size < whole.size(); ++size)
    EXPECT_THAT(reading(whole.substr(0, size)), is_refused("a.ply", "cut off")) << size;
}

TEST_F(Ply, OtherFormatsDropDerivedConstantsSilently) {
  Geometry mesh = sheet(1);
  for (const char* name : {"voxel_size", "rest_thickness", "mass"})
    add_floats(mesh, name, Domain::kConstant, 1);
  EXPECT_THAT(formats::encode_geometry(mesh, "a.obj", warnings_), Not(IsEmpty()));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("attributes mass.")));
}

TEST_F(PlyData, FilesOfOtherProgramsHaveTheirKnownCounts) {
  for (const auto& [file, points, faces, attributes] : {std::tuple{"cube", 8, 6, 0},
                                                        {"cube_uv", 24, 6, 2},
                                                        {"points", 4, 0, 2},
                                                        {"cube_binary", 8, 12, 0},
                                                        {"suzanne_blender_binary", 556, 500, 2}}) {
    formats::Warnings warnings;
    const Geometry geometry = formats::read_geometry(
        data(std::string("formats/ply/") + file + ".ply"), Kind::kMesh, warnings);
    EXPECT_EQ(geometry.point_count(), points) << file;
    EXPECT_EQ(geometry.element_count(), faces) << file;
    EXPECT_EQ(std::ssize(geometry.attributes), attributes) << file;
    EXPECT_THAT(warnings, IsEmpty()) << file;
  }
}

TEST(PlyStrips, AreNotTakenForAPointCloud) {
  formats::Warnings warnings;
  const Geometry mesh = formats::parse_ply(
      "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
      "property float z\nelement tristrips 1\nproperty list int int vertex_indices\n"
      "end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n",
      "a.ply", Kind::kMesh, warnings);
  EXPECT_EQ(mesh.kind, Kind::kMesh);
  EXPECT_THAT(mesh.corners, ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace sinew::test
