#include "client/cli/session.h"

#include <spdlog/spdlog.h>

#include "client/formats/files.h"

namespace sinew::cli {
namespace {

std::unique_ptr<server::Server> embed(int threads) {
  spdlog::set_level(spdlog::level::off);  // The command reports for itself.
  return std::make_unique<server::Server>(server::ServerOptions{.threads = threads, .workers = 1});
}

std::chrono::milliseconds as_milliseconds(double seconds) {
  return std::chrono::milliseconds(std::llround(1000 * seconds));
}

client::ClientOptions client_options(const ServerArguments& server) {
  client::ClientOptions options{.retry_time = as_milliseconds(server.retry_seconds)};
  if (server.timeout_seconds)
    options.deadline = std::chrono::system_clock::now() + as_milliseconds(*server.timeout_seconds);
  if (server.address.empty() || server.address.starts_with("unix:")) return options;
  const auto text = [](const std::string& path) {
    return path.empty() ? path : formats::read_file(path);
  };
  options.tls = {text(server.tls_authority), text(server.tls_certificate), text(server.tls_key)};
  return options;
}

}  // namespace

Session::Session(const SolveArguments& arguments)
    : embedded_(arguments.server.address.empty() ? embed(arguments.threads) : nullptr),
      client_(embedded_ ? client::Client(embedded_->in_process_channel(),
                                         client_options(arguments.server))
                        : client::Client::connect(arguments.server.address,
                                                  client_options(arguments.server))) {}

}  // namespace sinew::cli
