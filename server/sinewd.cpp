#include <CLI/CLI.hpp>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>

#include "server/server.h"

namespace {

int serve(int argc, char** argv) {
  sinew::server::ServerOptions options{.listen = "127.0.0.1:7469"};
  std::size_t cache_megabytes = options.cache_bytes >> 20;
  CLI::App app("Serves Sinew's solvers over gRPC, until SIGTERM or SIGINT.", "sinewd");
  app.option_defaults()->always_capture_default();
  app.set_version_flag("--version", SINEW_VERSION);
  app.add_option("--listen", options.listen, "HOST:PORT or unix:PATH; port 0 picks a free one");
  app.add_flag("--insecure", options.allow_insecure,
               "Allow an address beyond loopback, with no encryption or authentication");
  app.add_option("--threads", options.threads, "Threads per bake; 0 means one per core")
      ->check(CLI::Range(0, 1024));
  app.add_option("--workers", options.workers, "Bakes that run at once")
      ->check(CLI::Range(1, 1024));
  app.add_option("--queue", options.queue_length, "Bakes that may wait")
      ->check(CLI::Range(0, 100'000));
  app.add_option("--cache-mb", cache_megabytes, "Memory for uploads and bindings")
      ->check(CLI::Range(0, 1 << 24));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  options.cache_bytes = cache_megabytes << 20;

  // Blocked before any thread starts, so that only the wait below receives them.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  const sinew::server::Server server(options);
  const std::string host = options.listen.substr(0, options.listen.rfind(':'));
  spdlog::info("listening on {}", options.listen.ends_with(":0")
                                      ? fmt::format("{}:{}", host, server.port())
                                      : options.listen);
  int signal = 0;
  sigwait(&signals, &signal);
  spdlog::info("stopping");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    spdlog::set_default_logger(spdlog::stderr_color_mt("sinewd"));
    return serve(argc, argv);
  } catch (const std::invalid_argument& error) {
    spdlog::error("{}", error.what());
    return 2;
  } catch (const std::exception& error) {
    spdlog::error("{}", error.what());
    return 1;
  }
}
