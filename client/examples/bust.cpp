#include "client/examples/bust.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/base/scalar.h"

namespace sinew::examples {
namespace {

using std::numbers::pi;

constexpr double kCrown = 0.1;
constexpr double kChest = -0.27;

/// An ellipse at height y: its half width, and how far it reaches to the front and to the back.
struct Section {
  double y, half_width, front, back;
};

/// Below the widest part of the skull.
constexpr std::array<Section, 9> kSections = {{{0.0, 0.076, 0.092, 0.100},
                                               {-0.04, 0.072, 0.090, 0.090},
                                               {-0.08, 0.064, 0.090, 0.062},
                                               {-0.115, 0.052, 0.086, 0.056},
                                               {-0.14, 0.047, 0.040, 0.060},
                                               {-0.18, 0.052, 0.034, 0.070},
                                               {-0.21, 0.120, 0.048, 0.085},
                                               {-0.24, 0.185, 0.072, 0.098},
                                               {kChest, 0.200, 0.088, 0.102}}};

Section section_at(double y) {
  const Section& widest = kSections.front();
  if (y >= 0) {
    const double dome = std::sqrt(std::max(0.0, 1 - square(y / kCrown)));
    return {y, dome * widest.half_width, dome * widest.front, dome * widest.back};
  }
  Section blend{y, 0, 0, 0};
  double total = 0;
  for (const Section& section : kSections) {
    // The first weight grows without bound at the top, where the dome must be met exactly.
    const double weight =
        std::exp(-square((y - section.y) / 0.024)) * (section.y == 0 ? 1 - 0.002 / y : 1);
    blend.half_width += weight * section.half_width;
    blend.front += weight * section.front;
    blend.back += weight * section.back;
    total += weight;
  }
  return {y, blend.half_width / total, blend.front / total, blend.back / total};
}

/// `azimuth` is 0 at the front.
Vec3 plain_skin(double y, double azimuth) {
  const Section s = section_at(y);
  return {s.half_width * std::sin(azimuth), y,
          (s.front - s.back) / 2 + (s.front + s.back) / 2 * std::cos(azimuth)};
}

Vec3 skin(double y, double azimuth, const BustShape& shape) {
  const double side = std::abs(std::remainder(azimuth, 2 * pi));
  const auto bump = [&](double at_y, double at_side, double tall, double wide) {
    return std::exp(-square((y - at_y) / tall) - square((side - at_side) / wide));
  };
  Vec3 point = plain_skin(y, azimuth);
  point.z() += 0.020 * bump(-0.052, 0, 0.012, 0.17) + 0.011 * bump(-0.032, 0, 0.018, 0.11) -
               0.011 * bump(-0.018, 0.43, 0.011, 0.22) + 0.006 * bump(-0.077, 0, 0.005, 0.3) +
               0.005 * bump(-0.088, 0, 0.005, 0.26);
  point.x() += std::copysign(0.016 * shape.ears * bump(-0.028, 1.68, 0.02, 0.13), point.x());
  point.x() *= 1 + (shape.jaw - 1) * std::exp(-square((y + 0.08) / 0.05));
  return point.cwiseProduct(shape.proportions);
}

/// The height at a share of the way down, in even steps over the dome.
double height_at(double share) {
  constexpr double kDomeShare = 0.3;
  return share < kDomeShare ? kCrown * std::cos(share / kDomeShare * pi / 2)
                            : kChest * (share - kDomeShare) / (1 - kDomeShare);
}

/// The share of the way down at which hair stops growing.
double hairline(double azimuth) {
  return 0.42 - 0.11 * fade_out((std::abs(azimuth) - 0.6) / 0.9) -
         0.14 * fade_out((std::abs(azimuth) - 1.9) / 0.6);
}

double noise(int strand, double seed) { return std::fmod(strand * seed, 1.0); }

}  // namespace

Geometry bust(const BustShape& shape) {
  Geometry mesh{.source = "a generated bust", .kind = Kind::kMesh};
  Positions points(3, 1 + shape.rings * shape.sides);
  points.col(0) = skin(kCrown, 0, shape);
  const auto at = [&](int ring, int side) { return 1 + ring * shape.sides + side % shape.sides; };
  for (int ring = 0; ring < shape.rings; ++ring) {
    for (int side = 0; side < shape.sides; ++side) {
      points.col(at(ring, side)) =
          skin(height_at((ring + 1.0) / shape.rings), 2 * pi * side / shape.sides, shape);
      if (ring == 0) {
        mesh.add_element(std::array{0, at(0, side), at(0, side + 1)});
      } else {
        mesh.add_element(std::array{at(ring - 1, side), at(ring, side), at(ring, side + 1),
                                    at(ring - 1, side + 1)});
      }
    }
  }
  mesh.set_positions(points);
  std::vector<float> uvs;
  for (int face = 0; face < mesh.element_count(); ++face) {
    const double middle = std::fmod((face % shape.sides + 0.5) / shape.sides + 0.5, 1.0);
    for (const int point : mesh.element(face)) {
      const auto [ring, side] = std::div(point - 1 + shape.sides, shape.sides);
      const double u = point == 0
                           ? middle
                           : middle + std::remainder(1.0 * side / shape.sides + 0.5 - middle, 1.0);
      uvs.insert(uvs.end(),
                 {static_cast<float>(u), static_cast<float>(1 - 1.0 * ring / shape.rings)});
    }
  }
  mesh.set_attribute({"uv", Domain::kCorner, 2, std::move(uvs)});
  return mesh;
}

Image bob_density() {
  constexpr int kSize = 256;
  Image map{"a generated density map", kSize, kSize, 1};
  for (int y = 0; y < kSize; ++y) {
    for (int x = 0; x < kSize; ++x) {
      const double past = (y + 0.5) / kSize - hairline(2 * pi * ((x + 0.5) / kSize - 0.5));
      map.pixels.push_back(std::lround(255 * fade_out(past / 0.02 + 1)));
    }
  }
  return map;
}

Geometry bob(int strands, int points_per_strand) {
  Geometry hair{.source = "a generated bob", .kind = Kind::kCurves};
  Positions points(3, strands * points_per_strand);
  std::vector<std::int32_t> indices(points_per_strand);
  for (int strand = 0; strand < strands; ++strand) {
    const double azimuth = 2 * pi * (noise(strand, std::numbers::phi) - 0.5);
    const double is_fringe = fade_out((std::abs(azimuth) - 0.8) / 0.12);

    const double depth =
        std::pow((strand + 0.5) / strands, 0.8);  // 0 at the crown, 1 at the hairline.
    const double start = depth * hairline(azimuth);
    const double end =
        std::lerp(0.58, 0.285, is_fringe) + 0.012 * noise(strand, std::numbers::sqrt2);
    for (int k = 0; k < points_per_strand; ++k) {
      const double t = k / (points_per_strand - 1.0);
      const double y = height_at(std::lerp(start, end, t));
      // It hangs straight from the widest part of the head, and turns under at the ends.
      Vec3 point = plain_skin(std::max(y, std::min(height_at(start), 0.0)), azimuth);
      const Vec3 outward =
          point.cwiseQuotient(Vec3(square(0.076), square(kCrown), square(0.096))).normalized();
      const double lift = std::lerp(0.016, 0.006, is_fringe) + 0.012 * (1 - depth);
      point.y() = y;
      point += lift * (1 - std::exp(-4 * t)) * (1 - 0.5 * std::pow(t, 6)) * outward;
      points.col(strand * points_per_strand + k) = point;
    }
    std::iota(indices.begin(), indices.end(), strand * points_per_strand);
    hair.add_element(indices);
  }
  hair.set_positions(points);
  return hair;
}

}  // namespace sinew::examples
