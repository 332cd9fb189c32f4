#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace grpc {
class Channel;
}

namespace sinew::server {

struct ServerOptions {
  /// HOST:PORT or unix:PATH. Port 0 picks a free one. Empty serves this process alone.
  std::string listen;
  bool allow_insecure = false;  ///< Permits an address that other machines can reach.
  int threads = 0;              ///< For each bake; 0 means one per available core.
  int workers = 2;              ///< Bakes that run at once.
  int queue_length = 128;       ///< Bakes that may wait for a worker.
  std::size_t cache_bytes = std::size_t{2} << 30;  ///< For uploads and bindings together.
};

/// The Sinew service. It serves from construction until destruction, which gives running bakes a
/// few seconds to end.
class Server {
 public:
  /// Throws std::invalid_argument for an address that is not allowed, and std::runtime_error for
  /// one that cannot be bound.
  explicit Server(const ServerOptions& options = {});
  ~Server();

  /// The TCP port that it listens on.
  [[nodiscard]] int port() const;

  /// Reaches this server with no socket.
  [[nodiscard]] std::shared_ptr<grpc::Channel> in_process_channel();

  /// How many bindings have been computed, as against found in the cache.
  [[nodiscard]] std::uint64_t binds_computed() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::server
