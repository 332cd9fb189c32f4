#pragma once

#include <grpcpp/support/server_callback.h>

#include "server/nodes/cache.h"
#include "server/worker_pool.h"
#include "sinew/v1/service.pb.h"

namespace sinew::server {

/// What all calls to one server share.
struct Resources {
  Cache blobs;
  Cache bindings;
  WorkerPool workers;  // Last, so that its jobs end before the caches go.
};

/// Serves one Bake call, and deletes itself when that is over.
[[nodiscard]] grpc::ServerBidiReactor<v1::BakeRequest, v1::BakeResponse>* start_bake_stream(
    Resources& resources);

}  // namespace sinew::server
