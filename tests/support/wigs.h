#pragma once

#include <string>

#include "client/cpp/client.h"
#include "server/server.h"

namespace sinew::test {

/// A server in this process, and a client of it.
struct Service {
  explicit Service(const server::ServerOptions& options = {})
      : server(options), client(server.in_process_channel()) {}

  server::Server server;
  client::Client client;
};

/// A file of the real test data.
Geometry load(const std::string& name, Kind preferred = Kind::kMesh);

/// Its output is "hair".
client::Rig wig_rig(const Geometry& source, const Geometry& hair, const Geometry& target);

/// A small generated wig, going to a wider head.
client::Rig generated_wig_rig();

/// The value of the first figure of that name.
double figure(const client::Frame& frame, const std::string& name);

/// The names of the figures that are over their limits.
std::vector<std::string> failed_figures(const client::Frame& frame);

}  // namespace sinew::test
