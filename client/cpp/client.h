#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "client/cpp/rig.h"
#include "core/geometry/remedy.h"
#include "sinew/v1/service.pb.h"
#include "wire/transport.h"

namespace grpc {
class Channel;
}

namespace sinew::client {

/// The server is busy, cannot be reached, or ran past a deadline. The same call may succeed later.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Frame {
  double time = 0;
  std::map<std::string, Value> outputs;
  std::vector<v1::Figure> figures;
  std::vector<std::string> warnings;
  std::string version;                     ///< Of the server that solved it.
  std::map<std::string, Remedy> remedies;  ///< By the text of the warning or the advice.

  [[nodiscard]] const Geometry& geometry(const std::string& output) const {
    return std::get<Geometry>(outputs.at(output));
  }
};

struct BakeOptions {
  std::vector<double> frames;        ///< None means frame 1 alone.
  std::vector<std::string> outputs;  ///< None means all of the rig's.
  /// Gets the share done, from 0 to 1, and the node that is about to run.
  std::function<void(double, const std::string&)> on_progress;
  std::stop_token stop;  ///< Makes the bake throw Cancelled.
  /// Gets what the bake waits for, whenever the server says that it cannot run yet.
  std::function<void(const std::string&)> on_waiting;
};

struct ClientOptions {
  wire::Tls tls;
  /// How long a bake keeps trying a server that is busy or gone, since the last frame that came.
  std::chrono::milliseconds retry_time{10'000};
  std::optional<std::chrono::system_clock::time_point> deadline;  ///< For all calls but previews.
};

/// Calls a Sinew server. Every call throws InputError, SolveError or Unavailable when it fails.
/// Safe to use from many threads.
class Client {
 public:
  /// The channel has its own credentials, so those of `options` are not used.
  explicit Client(std::shared_ptr<grpc::Channel> channel,
                  ClientOptions options = {.retry_time = {}})
      : channel_(std::move(channel)), options_(std::move(options)) {}

  /// `address` is HOST:PORT, unix:PATH, or replicas as in ipv4:A:PORT,B:PORT. Nothing is sent until
  /// the first call.
  static Client connect(const std::string& address, const ClientOptions& options = {});

  [[nodiscard]] const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

  [[nodiscard]] v1::GetCapabilitiesResponse capabilities() const;

  /// Has the server check the rig's nodes, parameters and connections, and solves nothing.
  void validate(const Rig& rig) const;

  /// Passes each frame to `on_frame` once, as it arrives. If that throws, the bake is cancelled. A
  /// bake that loses its server, or finds it full, goes on from the next frame on another replica.
  /// It throws Unavailable if that is of another version, whose results might differ.
  void bake(const Rig& rig, const BakeOptions& options,
            const std::function<void(Frame)>& on_frame) const;

  /// For a single frame: bakes it, and returns it.
  [[nodiscard]] Frame solve(const Rig& rig, const BakeOptions& options = {}) const;

 private:
  std::shared_ptr<grpc::Channel> channel_;
  ClientOptions options_;
  std::string address_;  // Empty if the channel was given.
};

}  // namespace sinew::client
