#include "core/wig/lattice.h"

#include <array>

#include "core/base/parallel.h"

namespace sinew {
namespace {

/// The nodes added along each axis, so that the B-splines cover the whole box.
constexpr int kLatticePadding = 4;
/// The most nodes of a lattice.
constexpr double kMostLatticeNodes = 1e6;
/// The factor by which cells grow until the nodes are few enough.
constexpr double kLatticeCellGrowth = 1.25;
/// From the first node to the box, in cells. Uneven margins keep nodes off the planes that
/// modelled shells have faces in.
constexpr std::array kLatticeMargin = {0.7318, 0.6829, 0.8147};

}  // namespace

Lattice::Lattice(const Eigen::AlignedBox3f& box, double cell) {
  const Eigen::Array3d sizes = box.sizes().cast<double>();
  while ((sizes / cell + kLatticePadding).prod() > kMostLatticeNodes) cell *= kLatticeCellGrowth;
  const Vec3 margin(kLatticeMargin.data());
  Eigen::Vector3f::Map(grid_.origin.data()) = box.min() - (cell * margin).cast<float>();
  grid_.inverse_cell = static_cast<float>(1 / cell);
  Eigen::Array3i::Map(grid_.size.data()) = (sizes / cell).cast<int>() + kLatticePadding;
}

Lattice::Field Lattice::zero_field() const {
  return Field::Zero(4, Eigen::Array3i(grid_.size.data()).prod());
}

Vec3 Lattice::node_position(int node) const {
  const int row = node / grid_.size[0];
  const Eigen::Vector3i index(node % grid_.size[0], row % grid_.size[1], row / grid_.size[1]);
  return Eigen::Vector3f(grid_.origin.data()).cast<double>() +
         index.cast<double>() / grid_.inverse_cell;
}

Points Lattice::interpolate(const Field& field, const Points& points) const {
  Points results(3, points.cols());
  parallel_blocks(static_cast<int>(points.cols()), 1024, [&](int begin, int end) {
    kernels::interpolate(grid_, field.data(), points.col(begin).data(), end - begin,
                         results.col(begin).data());
  });
  return results;
}

Lattice::Field Lattice::spread(const Eigen::Matrix4Xf& values, const Points& points) const {
  // Each part needs a field of its own, so there are only two.
  const int count = static_cast<int>(points.cols());
  std::array<Field, 2> halves = {zero_field(), zero_field()};
  parallel_blocks(count, count / 2 + 1, [&](int begin, int end) {
    kernels::spread(grid_, values.col(begin).data(), points.col(begin).data(), end - begin,
                    halves[begin == 0 ? 0 : 1].data());
  });
  return halves[0] + halves[1];
}

Eigen::AlignedBox3f used_bounds(const Geometry& geometry) {
  Eigen::AlignedBox3f box;
  for (const int point : geometry.corners) box.extend(Eigen::Vector3f(geometry.points.col(point)));
  return box;
}

}  // namespace sinew
