#pragma once

#include <memory>

#include "client/cli/commands.h"
#include "client/cpp/client.h"
#include "server/server.h"

namespace sinew::cli {

/// A client of the server that the user named, or else of the same service inside this process.
class Session {
 public:
  explicit Session(const SolveArguments& arguments);

  [[nodiscard]] const client::Client& client() const { return client_; }

 private:
  std::unique_ptr<server::Server> embedded_;
  client::Client client_;
};

}  // namespace sinew::cli
