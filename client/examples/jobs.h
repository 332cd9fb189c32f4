#pragma once

#include "client/job/setup.h"

// Self-contained jobs, each over frames 1 to 48 at least.
namespace sinew::examples {

/// A bob goes to a wider head, and its ends flare out and back.
[[nodiscard]] job::Setup wig_job();

/// An elbow bends and straightens.
[[nodiscard]] job::Setup profile_job();

/// Dollop, a jelly who waves, and juggles drops of itself.
[[nodiscard]] job::Setup blob_job();

}  // namespace sinew::examples
