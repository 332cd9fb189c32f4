#pragma once

#include <functional>
#include <stop_token>

#include "server/plan.h"

namespace sinew::server {

/// Solves each frame of `plan` and passes its messages to `send`, which may block.
void run_bake(const Plan& plan, const wire::Blobs& blobs, Cache& bindings,
              const std::stop_token& stop, const std::function<void(v1::BakeResponse)>& send);

}  // namespace sinew::server
