#include "core/picture/picture.h"

#include "core/geometry/point_values.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew {
namespace {

using Rgb = Eigen::Array3i;

constexpr int kSize = 96;
constexpr int kRow = 52;  // Through the middle of a body.

Image front(const Panel& panel) { return draw_picture({panel}, {{View::kFront}, kSize}); }

Rgb pixel(const Image& image, int x, int y) {
  const std::uint8_t* rgb = &image.pixels[3 * (1L * y * image.width + x)];
  return {rgb[0], rgb[1], rgb[2]};
}

/// The box around all pixels that differ from those of `before`.
Eigen::AlignedBox2i changes(const Image& image, const Image& before = front({})) {
  Eigen::AlignedBox2i box;
  for (int y = 0; y < kSize; ++y) {
    for (int x = 0; x < kSize; ++x) {
      if ((pixel(image, x, y) != pixel(before, x, y)).any()) box.extend(Eigen::Vector2i(x, y));
    }
  }
  return box;
}

/// Red left of x = 0 and blue right of it, or all red if constant.
Geometry painted(Geometry geometry, Domain domain) {
  Points colours = Eigen::Vector3f::UnitX().replicate(1, geometry.count(domain));
  for (int element = 0; element < geometry.element_count(); ++element) {
    for (int corner = geometry.offsets[element]; corner < geometry.offsets[element + 1]; ++corner) {
      if (domain != Domain::kConstant && geometry.position(geometry.corners[corner]).x() > 0)
        colours.col(geometry.value_index(domain, element, corner)) = Eigen::Vector3f::UnitZ();
    }
  }
  geometry.attributes = {point_attribute("color", colours)};
  geometry.attributes[0].domain = domain;
  return geometry;
}

TEST(Picture, BodiesShowTheirColourFromAnyDomain) {
  for (const Domain domain :
       {Domain::kConstant, Domain::kElement, Domain::kPoint, Domain::kCorner}) {
    const Geometry body = painted(test::sheet(8), domain);
    const Image image = front({.bodies = {&body}});
    EXPECT_GT(pixel(image, 20, kRow)[0], pixel(image, 20, kRow)[2] + 100);
    const Rgb right = pixel(image, 76, kRow);
    EXPECT_GT(right[domain == Domain::kConstant ? 0 : 2], right[1] + 100);
  }
}

TEST(Picture, CurvesAndPointsShowANamedAttribute) {
  Geometry curves = painted(test::polylines({{{-1, 0, 0}, {1, 0, 0}}}), Domain::kPoint);
  curves.attributes[0].name = "velocity";
  Geometry points = curves;
  points.kind = Kind::kPoints;
  points.offsets = {0};
  points.corners.clear();
  for (const Panel& panel : {Panel{.hair = {&curves}}, Panel{.interior = {&curves}},
                             Panel{.bodies = {&points}}, Panel{.faults = {&points}}}) {
    const auto bluest = [&](const std::string& attribute) {
      Panel named = panel;
      named.attribute = attribute;
      const Image image = draw_picture({named}, {{View::kFront}, 400});
      int most = 0;
      for (std::size_t k = 0; k < image.pixels.size(); k += 3)
        most = std::max(most, image.pixels[k + 2] - image.pixels[k]);
      return most;
    };
    EXPECT_GT(bluest("velocity"), 50);
    EXPECT_LT(bluest(""), 10);
  }
}

TEST(Picture, NumbersLightenAlongARampAndTheCaptionGivesTheirRange) {
  Geometry body = test::sheet(8);
  body.set_attribute(point_attribute("heat", body.points.row(0)));
  const Image image = front({.bodies = {&body}, .attribute = "heat"});
  for (int x = 12; x < 76; x += 8)
    EXPECT_LT(pixel(image, x, kRow)[1], pixel(image, x + 8, kRow)[1]);
  body.set_attribute(point_attribute("heat", 4 * body.points.row(0)));
  const auto changed = changes(front({.bodies = {&body}, .attribute = "heat"}), image);
  EXPECT_FALSE(changed.isEmpty());
  EXPECT_LT(changed.max().y(), 16);
}

TEST(Picture, WholeNumbersGetDistinctHues) {
  Geometry body = test::sheet(2);
  body.set_attribute({"part", Domain::kElement, 1, std::vector{0, 1, 2, 3}});
  const Image image = front({.bodies = {&body}, .attribute = "part"});
  const std::vector<Rgb> quarters = {pixel(image, 28, 32), pixel(image, 68, 32),
                                     pixel(image, 28, 72), pixel(image, 68, 72)};
  for (int a = 0; a < 4; ++a) {
    for (int b = 0; b < a; ++b) EXPECT_GT((quarters[a] - quarters[b]).abs().maxCoeff(), 30);
  }
}

TEST(Picture, AMissingAttributeIsRefusedUnlessTheFrameIsEmpty) {
  const Geometry body = painted(test::sheet(2), Domain::kPoint);
  EXPECT_THAT([&] { return front({.bodies = {&body}, .attribute = "heat"}); },
              test::is_refused("\"heat\"", "color"));
  const Geometry no_mesh{.kind = Kind::kMesh};
  const Geometry no_curves{.kind = Kind::kCurves};
  EXPECT_NO_THROW(front({.bodies = {&body}, .interior = {&no_curves}, .attribute = "heat"}));
  EXPECT_NO_THROW(front({.bodies = {&no_mesh}, .attribute = "heat"}));
  EXPECT_TRUE(changes(front({.bodies = {&no_mesh}, .interior = {&no_curves}})).isEmpty());
  EXPECT_FALSE(changes(front({.bodies = {&body}, .hair = {&no_curves}})).isEmpty());
}

TEST(Picture, InteriorCurvesGlowThroughAsThickAsTheirWidth) {
  const Geometry body = test::sphere(16);
  Geometry curves = test::polylines({{{-0.5, 0, 0}, {0.5, 0, 0}}});
  const auto with_width = [&](double width) {
    curves.set_attribute(constant_attribute("width", width));
    return front({.bodies = {&body}, .interior = {&curves}});
  };
  const Image dark = with_width(0);
  EXPECT_GT(pixel(with_width(0.1), 48, kRow)[0], pixel(dark, 48, kRow)[0] + 50);
  // The sphere's diameter of 2 takes 81 pixels, so 0.4 more takes 16.
  EXPECT_NEAR(
      changes(with_width(0.5), dark).sizes().y() - changes(with_width(0.1), dark).sizes().y(), 16,
      2);
}

TEST(Picture, BodiesUseTheirOwnNormals) {
  Geometry body = test::sheet(2);
  const auto brightness = [&](float x) {
    body.set_attribute({"normal", Domain::kConstant, 3, std::vector{x, 0.0F, 1.0F}});
    return pixel(front({.bodies = {&body}}), 48, kRow)[0];
  };
  EXPECT_GT(brightness(-1), brightness(1) + 40);
}

TEST(Picture, ABodyOfAnyProportionsFillsItsTileAndStaysInside) {
  for (const Vec3& sides : {Vec3(9, 1, 1), Vec3(1, 9, 1), Vec3(1, 1, 9), Vec3(1e-6, 1e-6, 1e-6)}) {
    const Geometry body = test::mapped(
        test::sphere(16), [&](const Vec3& p) -> Vec3 { return p.cwiseProduct(sides); });
    const auto box = changes(front({.bodies = {&body}}));
    EXPECT_GT(box.min().minCoeff(), 0);
    EXPECT_LT(box.max().maxCoeff(), kSize - 1);
    EXPECT_GT(box.sizes().maxCoeff(), 0.75 * kSize);
  }
}

}  // namespace
}  // namespace sinew
