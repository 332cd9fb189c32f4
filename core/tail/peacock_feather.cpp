#include "core/base/hashed.h"
#include "core/geometry/point_values.h"
#include "core/tail/feather.h"
#include "core/tail/rotations.h"

namespace sinew::tail {
namespace {

constexpr int kShaftRows = 40;
constexpr int kEyeRows = 24;
constexpr int kVaneColumns = 15;
constexpr double kEyeStart = 0.8;
constexpr double kEyeCentre = 0.905;
constexpr double kEyeHalfWidth = 0.062;

double vane_half_width(double along) {
  const double stem = 0.003 + 0.03 * fade_in(along / 0.5);
  const double width =
      std::lerp(stem, kEyeHalfWidth, fade_in((along - 0.68) / (kEyeCentre - 0.68)));
  return width * std::sqrt(1.002 - square(std::max(along - kEyeCentre, 0.0) / (1 - kEyeCentre)));
}

Vec3 plume_colour(double along, double across, int row) {
  const double barb =
      hashed(row + static_cast<int>(-4 * std::abs(across) + 8), across < 0 ? 0 : 1, 0);
  Vec3 colour = Vec3(0.08, 0.4, 0.24) + barb * Vec3(0.13, 0.15, 0.02) +
                0.12 * fade_in((along - 0.6) / 0.4) * Vec3(0.6, 1, 0.3);
  const auto lay = [&](const Vec3& paint, double share) { colour += share * (paint - colour); };
  if (across == 0) lay({0.85, 0.82, 0.6}, fade_out((along - 0.55) / 0.25));
  const auto ring = [&](const Vec3& paint, double radius, double sink) {
    const double distance =
        std::hypot(across * vane_half_width(along), (along - kEyeCentre + sink) / 1.35) /
        kEyeHalfWidth;
    lay(paint, fade_out((distance - radius) / 0.1 + 0.5));
  };
  ring({0.62, 0.78, 0.2}, 0.84, 0);
  ring({0.74, 0.45, 0.17}, 0.7, 0);
  ring({0.05, 0.74, 0.76}, 0.48, 0.012);
  ring({0.04, 0.07, 0.42}, 0.29, 0.016);
  return colour;
}

}  // namespace

Geometry peacock_feather() {
  constexpr int kCount = (kShaftRows + kEyeRows + 1) * kVaneColumns;
  Geometry feather{
      .source = "the peacock feather", .kind = Kind::kMesh, .points = Points(3, kCount)};
  Eigen::Matrix2Xd uvs(2, kCount);
  Positions colours(3, kCount);
  for (int p = 0; p < kCount; ++p) {
    const int row = p / kVaneColumns;
    const double along =
        row < kShaftRows ? kEyeStart * row / kShaftRows
                         : std::lerp(kEyeStart, 1,
                                     std::sin(1.1 * (row - kShaftRows) / kEyeRows) / std::sin(1.1));
    const double across = 2.0 * (p % kVaneColumns) / (kVaneColumns - 1) - 1;
    const double x = across * vane_half_width(along);
    feather.points.col(p) = Vec3(x, along, -0.2 * x * x / kEyeHalfWidth).cast<float>();
    uvs.col(p) << 0.5 + x / (2.01 * kEyeHalfWidth), along;
    colours.col(p) = plume_colour(along, across, row);
    if (row > 0 && p % kVaneColumns > 0)
      feather.add_element(std::array{p - kVaneColumns - 1, p - kVaneColumns, p, p - 1});
  }
  feather.attributes = {point_attribute("uv", uvs), point_attribute("color", colours)};
  return feather;
}

}  // namespace sinew::tail
