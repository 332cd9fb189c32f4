#include "core/geometry/surface_maps.h"

#include <Eigen/Geometry>

#include <bit>
#include <cmath>

namespace sinew {
namespace {

/// For each of `count` keys, the number of the first key that equals it.
template <class KeyOf>
std::vector<int> first_equal_keys(int count, const KeyOf& key_of) {
  const std::size_t mask = std::bit_ceil(2 * static_cast<std::size_t>(count)) - 1;
  std::vector<int> table(mask + 1, -1);
  std::vector<int> firsts(count);
  for (int k = 0; k < count; ++k) {
    const auto key = key_of(k);
    std::uint64_t hash = 0;
    for (const float number : key)  // Adding zero makes -0 into 0.
      hash =
          (std::rotl(hash, 23) ^ std::bit_cast<std::uint32_t>(number + 0.F)) * 0x9E3779B97F4A7C15;
    std::size_t slot = (hash >> 32) & mask;
    while (table[slot] >= 0 && key_of(table[slot]) != key) slot = (slot + 1) & mask;
    if (table[slot] < 0) table[slot] = k;
    firsts[k] = table[slot];
  }
  return firsts;
}

/// Two edges of a triangle and its unit normal, as the columns of `frame`.
struct TriangleFrame {
  Mat3 frame;
  double twice_area = 0;
  double squared_size = 0;

  TriangleFrame(const Geometry& mesh, const std::array<int, 3>& corners) {
    const auto point = [&](int k) -> Vec3 {
      return mesh.points.col(mesh.corners[corners[k]]).cast<double>();
    };
    const Vec3 first = point(1) - point(0);
    const Vec3 second = point(2) - point(0);
    const Vec3 area = first.cross(second);
    twice_area = area.norm();
    squared_size = first.squaredNorm() + second.squaredNorm();
    frame.col(0) = first;
    frame.col(1) = second;
    frame.col(2) = twice_area > 0 ? Vec3(area / twice_area) : area;
  }
};

/// Calls `visit` with a face, and one triangle of it before and after, if both have an area.
template <class Visit>
void for_each_triangle_pair(const Geometry& rest, const Geometry& moved, const Visit& visit) {
  for (int face = 0; face < rest.element_count(); ++face) {
    for (int corner = rest.offsets[face] + 2; corner < rest.offsets[face + 1]; ++corner) {
      const std::array corners = {rest.offsets[face], corner - 1, corner};
      const TriangleFrame before(rest, corners);
      const TriangleFrame after(moved, corners);
      if (before.twice_area > 0 && after.twice_area > 0) visit(face, before, after);
    }
  }
}

}  // namespace

void turn_normals(const Geometry& rest, const Geometry& moved, Attribute& normals) {
  auto* numbers = std::get_if<std::vector<float>>(&normals.values);
  const Domain domain = normals.domain;
  if (numbers == nullptr || normals.width != 3 || domain == Domain::kConstant) return;
  const int count = rest.count(domain);
  Eigen::Map<Points> values(numbers->data(), 3, count);

  // Normals transform by the cofactors of the gradient, which here are weighted by area. Written
  // with no inverse, they stay bounded on slivers.
  std::vector<Mat3> turns(rest.element_count(), Mat3::Zero());
  Positions areas = Positions::Zero(3, rest.element_count());
  for_each_triangle_pair(rest, moved, [&](int face, const auto& before, const auto& after) {
    const double growth = std::sqrt(after.squared_size / before.squared_size);
    Mat3 cofactors;
    cofactors.col(0) = growth * Vec3(after.frame.col(1)).cross(Vec3(after.frame.col(2)));
    cofactors.col(1) = growth * Vec3(after.frame.col(2)).cross(Vec3(after.frame.col(0)));
    cofactors.col(2) = after.twice_area * after.frame.col(2);
    turns[face] += cofactors * before.frame.transpose();
    areas.col(face) += cofactors.col(2);
  });

  // Equal normals at one place are turned as one, so that shading stays smooth where it was.
  const std::vector<int> firsts = first_equal_keys(count, [&](int k) {
    if (domain == Domain::kElement)
      return std::array{
          static_cast<float>(k >> 16), static_cast<float>(k & 0xFFFF), 0.F, 0.F, 0.F, 0.F};
    const auto place = rest.points.col(domain == Domain::kPoint ? k : rest.corners[k]);
    return std::array{place[0], place[1], place[2], values(0, k), values(1, k), values(2, k)};
  });
  Positions sums = Positions::Zero(3, count);
  for (int face = 0; face < rest.element_count(); ++face) {
    for (int corner = rest.offsets[face]; corner < rest.offsets[face + 1]; ++corner) {
      const int k = rest.value_index(domain, face, corner);
      const Vec3 normal = values.col(k).cast<double>();
      sums.col(firsts[k]) += normal.isZero(0) ? Vec3(areas.col(face)) : Vec3(turns[face] * normal);
    }
  }
  for (int k = 0; k < count; ++k) {
    const Vec3 sum = sums.col(firsts[k]);
    if (sum.squaredNorm() > 0) values.col(k) = sum.normalized().cast<float>();
  }
}

std::vector<Mat3> deformation_gradients(const Geometry& rest, const Geometry& moved,
                                        const Mat3& elsewhere) {
  constexpr double kSliver = 1e-4;  // Twice the area, over the squared size.
  const std::vector<int> firsts = first_equal_keys(rest.point_count(), [&](int k) {
    return std::array{rest.points(0, k), rest.points(1, k), rest.points(2, k)};
  });
  std::vector<Mat3> sums(firsts.size(), Mat3::Zero());
  std::vector<double> areas(firsts.size());
  if (rest.kind == Kind::kMesh) {
    for_each_triangle_pair(rest, moved, [&](int face, const auto& before, const auto& after) {
      if (before.twice_area < kSliver * before.squared_size) return;
      Mat3 frame = after.frame;
      frame.col(2) *= std::sqrt(after.twice_area / before.twice_area);
      const Mat3 weighted = before.twice_area * frame * before.frame.inverse();
      for (const int point : rest.element(face)) {
        sums[firsts[point]] += weighted;
        areas[firsts[point]] += before.twice_area;
      }
    });
  }
  std::vector<Mat3> gradients;
  gradients.reserve(firsts.size());
  for (const int first : firsts)
    gradients.push_back(areas[first] > 0 ? Mat3(sums[first] / areas[first]) : elsewhere);
  return gradients;
}

}  // namespace sinew
