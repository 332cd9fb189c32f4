#pragma once

#include <functional>
#include <stop_token>

#include "core/geometry/geometry.h"
#include "core/implicit/expression/batch.h"

namespace sinew::implicit {

/// Runs a tape at points, a batch at a time, and gives each batch only the part of the tape that
/// matters around it. That is little where points that follow each other lie together, as a
/// contour's do.
///
/// `visit` gets a batch with its positions filled in, its first point and their count. It runs the
/// batch itself, and may move the positions by up to `voxel_size`. It is called from many threads.
using BatchVisitor = std::function<void(Batch& batch, int first, int count)>;
void evaluate_in_batches(const Tape& tape, const Points& points, double voxel_size,
                         const BatchVisitor& visit, const std::stop_token& stop = {});

/// A batch's row, for arithmetic on all its lanes at once.
using Lanes = Eigen::Array<float, Batch::kLanes, 1>;

inline auto lanes(Batch::Row& row) { return Lanes::Map(row.data()); }
inline auto lanes(const Batch::Row& row) { return Lanes::Map(row.data()); }

}  // namespace sinew::implicit
