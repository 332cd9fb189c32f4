#include "core/wig/multilevel_field.h"

#include "core/base/parallel.h"

namespace sinew {
namespace {

/// Added to the weight at each node, so that the field fades smoothly where there are few moves.
constexpr float kFieldRegularisation = 0.1F;

}  // namespace

MultilevelField::MultilevelField(const Eigen::AlignedBox3f& box, std::span<const double> cells,
                                 double size) {
  for (const double cell : cells)
    fields_.push_back(lattices_.emplace_back(box, cell * size).zero_field());
}

Points MultilevelField::add(Eigen::Matrix4Xf moves, const Points& places, std::size_t levels) {
  const int count = static_cast<int>(moves.cols());
  Points total = Points::Zero(3, count);
  Eigen::Matrix4Xf weighted(4, count);
  for (std::size_t level = 0; level < levels; ++level) {
    parallel_for(count, 1024, [&](int k) {
      weighted.col(k) << moves.col(k).head<3>() * moves(3, k), moves(3, k);
    });
    Lattice::Field field = lattices_[level].spread(weighted, places);
    parallel_for(static_cast<int>(field.cols()), 4096, [&](int node) {
      field.col(node) *= 1 / (field(3, node) + kFieldRegularisation);
      fields_[level].col(node) += field.col(node);
    });
    const Points fitted = lattices_[level].interpolate(field, places);
    moves.topRows<3>() -= fitted;
    total += fitted;
  }
  return total;
}

void MultilevelField::displace(const Points& places, Points& points) const {
  for (std::size_t level = 0; level < lattices_.size(); ++level)
    points += lattices_[level].interpolate(fields_[level], places);
}

}  // namespace sinew
