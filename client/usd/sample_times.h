#pragma once

#include <set>

#include "client/usd/openusd.h"

namespace sinew::usd {

/// Adds the times at which its place in the stage has a sample. A spline counts as sampled in every
/// frame.
void add_transform_times(const UsdPrim& prim, std::set<double>& times);
/// Adds those, and the times of all its own attributes and of what it inherits.
void add_sample_times(const UsdPrim& prim, std::set<double>& times);
/// Adds every whole frame between the first time and the last, for motion that is not linear.
/// Throws InputError if they are too many.
void add_whole_frames(std::set<double>& times);

}  // namespace sinew::usd
