#pragma once

#include "client/cpp/client.h"
#include "client/job/setup.h"
#include "core/parameters/tail.h"

// Self-contained jobs, each over frames 1 to 48 at least.
namespace sinew::examples {

/// A bob goes to a wider head, and its ends flare out and back.
[[nodiscard]] job::Setup wig_job();

/// An elbow bends and straightens.
[[nodiscard]] job::Setup profile_job();

/// Dollop, a jelly who waves, and juggles drops of itself.
[[nodiscard]] job::Setup blob_job();

/// One character through every system. Implicit shapes model it, its skeleton drives its muscles
/// and its tail, and its skin carries a wig and holds circuits. `service` makes the first set-up.
[[nodiscard]] job::Setup creature_job(const client::Client& service);

struct TailChoices {
  int count = static_cast<int>(parameters::Tail::kCount.default_value);
  int layers = parameters::Tail::kLayerCount.default_value;
  double length = 1;  ///< Of the feather that the node "tail" will be given.
};

/// A tail that moves through a peacock's stunts over 120 frames, above the ground y = 0.
[[nodiscard]] job::Setup tail_job(const TailChoices& choices);
/// Of its hub.
[[nodiscard]] job::Keys tail_heights(double length);

/// The same, with the bird.
[[nodiscard]] job::Setup peacock_job();

}  // namespace sinew::examples
