#include "core/wig/lattice.h"

#include "core/base/parallel.h"

namespace sinew {

Lattice::Lattice(const Eigen::AlignedBox3f& box, double cell) {
  const Eigen::Array3d sizes = box.sizes().cast<double>();
  while ((sizes / cell + 4).prod() > 1e6) cell *= 1.25;
  // Uneven margins keep nodes off the planes that modelled shells have faces in.
  const Vec3 margin(0.7318, 0.6829, 0.8147);
  Eigen::Vector3f::Map(grid_.origin.data()) = box.min() - (cell * margin).cast<float>();
  grid_.inverse_cell = static_cast<float>(1 / cell);
  Eigen::Array3i::Map(grid_.size.data()) = (sizes / cell).cast<int>() + 4;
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
