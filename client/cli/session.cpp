#include "client/cli/session.h"

#include <spdlog/spdlog.h>

namespace sinew::cli {
namespace {

std::unique_ptr<server::Server> embed(int threads) {
  spdlog::set_level(spdlog::level::off);  // The command reports for itself.
  return std::make_unique<server::Server>(server::ServerOptions{.threads = threads, .workers = 1});
}

}  // namespace

Session::Session(const SolveArguments& arguments)
    : embedded_(arguments.server.empty() ? embed(arguments.threads) : nullptr),
      client_(embedded_ ? client::Client(embedded_->in_process_channel())
                        : client::Client::connect(arguments.server)) {}

}  // namespace sinew::cli
