#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/helpers.h"
#include "wire/transport.h"

namespace grpc {
class Channel;
}
namespace prometheus {
class Collectable;
}

namespace sinew::server {

/// Calls are logged only if the program has registered an spdlog logger of this name.
constexpr const char* kLoggerName = "sinewd";

struct ServerOptions {
  /// Each is HOST:PORT or unix:PATH. Port 0 picks a free one. None serves this process alone.
  std::vector<std::string> listen;
  wire::Tls tls;                ///< For every HOST:PORT.
  bool allow_insecure = false;  ///< Permits an address that other machines can reach, with no TLS.
  int threads = 0;              ///< For each call; 0 means one per core that the process may use.
  int workers = 2;              ///< Bakes that run at once, and as many previews.
  int queue_length = 128;       ///< Further bakes that may be open.
  int previews = 64;            ///< That may be open.
  /// For the whole process. 0 means all that the host, the cgroup and ulimit -v allow. Only sinew
  /// and sinewd meter their heaps: in another program, uploads and solvers' estimates count against
  /// it.
  std::uint64_t memory_bytes = 0;
  /// For uploads and bindings together. By default a quarter of the memory, up to 2 GiB.
  std::optional<std::size_t> cache_bytes;
  std::chrono::milliseconds drain_time{25'000};   ///< For open bakes to end in, when it stops.
  std::chrono::milliseconds stall_time{600'000};  ///< That a client may stall an upload or a read.
};

/// The Sinew service. It serves from construction until destruction, which drains it.
class Server {
 public:
  /// Throws std::invalid_argument for an address that is not allowed, std::runtime_error for one
  /// that cannot be bound, and InputError if the process may have too little address space.
  explicit Server(const ServerOptions& options = {});
  ~Server();

  /// The TCP port of one of its addresses.
  [[nodiscard]] int port(int address = 0) const;

  /// The budget that it keeps to.
  [[nodiscard]] std::uint64_t memory_bytes() const;

  /// Reaches this server with no socket.
  [[nodiscard]] std::shared_ptr<grpc::Channel> in_process_channel();

  [[nodiscard]] std::shared_ptr<prometheus::Collectable> metrics() const;

  /// How many bindings have been computed, as against found in the cache.
  [[nodiscard]] std::uint64_t binds_computed() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::server
