#include "core/wrap/affine_carrier.h"

#include <array>

#include "core/base/scalar.h"

namespace sinew {

AffineCarrier::AffineCarrier(Positions rest, const Positions& moved)
    : rest_(std::move(rest)),
      moves_(moved - rest_),
      centre_(rest_.rowwise().mean()),
      size_(bounds(rest_).diagonal().norm()),
      nearest_(((rest_.colwise() - centre_) / size_).cast<float>()) {}

Positions AffineCarrier::carry(const Positions& piece) const {
  constexpr Eigen::Index kMostProbes = 500;
  const Vec3 middle = piece.rowwise().mean();
  const Positions offsets = (piece.colwise() - middle) / size_;
  Eigen::Matrix4d moments = Eigen::Matrix4d::Zero();
  Eigen::Matrix<double, 3, 4> response = Eigen::Matrix<double, 3, 4>::Zero();
  double squared_gaps = 0;
  std::array<NearestPoints<3>::Match, 12> matches{};
  for (Eigen::Index probe = 0; probe < piece.cols(); probe += piece.cols() / kMostProbes + 1) {
    const int found =
        nearest_.nearest(((piece.col(probe) - centre_) / size_).cast<float>(), matches);
    for (int k = 0; k < found; ++k) {
      const auto [vertex, gap] = matches[k];
      const double weight = 1 / (square(gap) + 1e-6);
      const Eigen::Vector4d place = ((rest_.col(vertex) - middle) / size_).homogeneous();
      moments += weight * place * place.transpose();
      response += weight * moves_.col(vertex) * place.transpose();
      squared_gaps += weight * square(gap);
    }
  }
  // Skin that is thin or far away, for the piece's size, says little about how to stretch it.
  const double spread = offsets.colwise().squaredNorm().mean() + 1e-8;
  moments.diagonal().head<3>().array() += squared_gaps + 0.05 * spread * moments(3, 3);
  const Eigen::Matrix<double, 3, 4> map = response * moments.inverse();
  return (piece + map.leftCols<3>() * offsets).colwise() + map.col(3);
}

}  // namespace sinew
