#pragma once

#include <functional>
#include <span>
#include <stop_token>

#include "core/geometry/geometry.h"
#include "core/implicit/batch.h"

namespace sinew::implicit {

/// Runs a tape at scattered points. It gathers those that lie together into batches, and gives each
/// batch only the part of the tape that matters around it.
///
/// `visit` gets a batch with its positions filled in, and the points' indices. It runs the batch
/// itself, and may move the positions by up to `voxel_size`. It is called from many threads.
void probe(const Tape& tape, const Points& points, double voxel_size,
           const std::function<void(Batch&, std::span<const int>)>& visit,
           const std::stop_token& stop = {});

/// A batch's row, for arithmetic on all its lanes at once.
using Lanes = Eigen::Array<float, Batch::kLanes, 1>;

inline auto lanes(Batch::Row& row) { return Lanes::Map(row.data()); }
inline auto lanes(const Batch::Row& row) { return Lanes::Map(row.data()); }

}  // namespace sinew::implicit
