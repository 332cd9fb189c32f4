#include <CLI/CLI.hpp>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <prometheus/exposer.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "server/log.h"
#include "server/server.h"

namespace {

using sinew::server::ServerOptions;

void add_tls_options(CLI::App& app, sinew::wire::Tls& tls) {
  const auto add = [&](const char* name, std::string& text, const char* help) {
    const auto read = [&text](const std::string& path) {
      std::getline(std::ifstream(path), text, '\0');
    };
    return app.add_option_function<std::string>(name, read, help)->check(CLI::ExistingFile);
  };
  CLI::Option* authority =
      add("--tls-ca", tls.authority, "Clients need a certificate that it signed");
  CLI::Option* certificate = add("--tls-cert", tls.certificate, "This server's certificate chain");
  CLI::Option* key = add("--tls-key", tls.key, "Its private key");
  authority->needs(certificate);
  certificate->needs(key);
  key->needs(authority);
}

void add_size_options(CLI::App& app, ServerOptions& options) {
  app.add_option("--threads", options.threads, "Threads per call; 0 means one per core")
      ->check(CLI::Range(0, 1024));
  app.add_option("--workers", options.workers, "Bakes that run at once; more take turns")
      ->check(CLI::Range(1, 1024));
  app.add_option("--queue", options.queue_length, "Further bakes that may be open")
      ->check(CLI::Range(0, 100'000));
  app.add_option("--previews", options.previews, "Previews that may be open")
      ->check(CLI::Range(0, 100'000));
  const auto add = [&](const char* name, const std::function<void(std::uint64_t)>& set,
                       const char* help) {
    app.add_option_function<std::uint64_t>(name, set, help)->check(CLI::Range(0, 1 << 24));
  };
  add(
      "--memory-mb", [&](std::uint64_t n) { options.memory_bytes = n << 20; },
      "The whole process's budget; by default what the host, cgroup and ulimit -v allow");
  add(
      "--cache-mb", [&](std::uint64_t n) { options.cache_bytes = n << 20; },
      "For uploads and bindings; by default a quarter of the memory, up to 2048");
  add(
      "--drain-seconds", [&](std::uint64_t n) { options.drain_time = std::chrono::seconds(n); },
      "For open bakes to end in after SIGTERM; 25 by default");
}

/// Ends the process if it is still there a while after the drain, such as in a solve that is deep
/// in a long serial stretch. Its calls have been cancelled by then, and it keeps nothing on disk.
void set_last_deadline(std::chrono::milliseconds drain_time) {
  constexpr std::chrono::seconds kTimeToEnd(4);
  std::signal(SIGALRM, [](int) { _exit(0); });
  alarm(std::chrono::ceil<std::chrono::seconds>(drain_time + kTimeToEnd).count());
}

int serve(int argc, char** argv, const sigset_t& stop_signals) {
  ServerOptions options{.listen = {"127.0.0.1:7469"}};
  std::string metrics_address;
  bool ends_with_input = false;
  CLI::App app("Serves Sinew's solvers over gRPC, until SIGTERM or SIGINT.", "sinewd");
  app.option_defaults()->always_capture_default();
  app.set_version_flag("--version", SINEW_VERSION);
  app.add_option("--listen", options.listen,
                 "HOST:PORT or unix:PATH, or several; port 0 picks a free one");
  add_tls_options(app, options.tls);
  app.add_flag("--insecure", options.allow_insecure,
               "Allow an address beyond loopback, with no encryption or authentication");
  app.add_option("--metrics", metrics_address, "Serve Prometheus /metrics there, as plain HTTP")
      ->type_name("IP:PORT");
  app.add_flag(
      "--until-eof", ends_with_input,
      "Also stop when standard input ends, so as not to outlive the program that started it");
  add_size_options(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (app.count("--tls-key") > 0 && (options.tls.key.empty() || options.tls.authority.empty()))
    throw std::invalid_argument("A TLS file is empty or cannot be read. Check its permissions.");

  if (ends_with_input) {
    std::thread([] {
      for (char ignored = 0; read(STDIN_FILENO, &ignored, 1) > 0;) {
      }
      kill(getpid(), SIGTERM);
    }).detach();
  }

  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  std::optional<prometheus::Exposer> exposer;  // Outlives the server, to show the drain.
  if (!metrics_address.empty()) {
    if (metrics_address.find(':') == std::string::npos)
      throw std::invalid_argument("--metrics needs IP:PORT, such as 127.0.0.1:7470.");
    exposer.emplace(metrics_address);
    spdlog::info("event=metrics port={}", exposer->GetListeningPorts().front());
  }
  const sinew::server::Server server(options);
  if (exposer) exposer->RegisterCollectable(server.metrics());
  spdlog::info("event=budget memory_mb={}", server.memory_bytes() >> 20);
  for (int k = 0; k < std::ssize(options.listen); ++k) {
    const std::string& address = options.listen[k];
    spdlog::info("event=listening address={:?}",
                 address.ends_with(":0")
                     ? address.substr(0, address.size() - 1) + std::to_string(server.port(k))
                     : address);
  }
  int signal = 0;
  sigwait(&stop_signals, &signal);
  set_last_deadline(options.drain_time);
  spdlog::info("event=draining");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);  // Bakes go on if the reader of the log dies.
  // Blocked before any thread starts, so that only the wait for them receives them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  int exit_code = 0;
  try {
    sinew::server::start_log();
    exit_code = serve(argc, argv, stop_signals);
  } catch (const std::exception& error) {
    spdlog::error("event=failed message={:?}", error.what());
    exit_code = dynamic_cast<const std::invalid_argument*>(&error) != nullptr ? 2 : 1;
  }
  sinew::server::flush_log();
  return exit_code;
}
