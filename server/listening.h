#pragma once

#include <grpcpp/server_builder.h>

#include <memory>
#include <vector>

#include "server/server.h"

namespace sinew::server {

/// Starts a server on the options' addresses, and fills in their `ports`. Only its owner can
/// connect to a Unix socket. Throws as Server's constructor does.
[[nodiscard]] std::unique_ptr<grpc::Server> start_listening(grpc::ServerBuilder& builder,
                                                            const ServerOptions& options,
                                                            std::vector<int>& ports);

}  // namespace sinew::server
