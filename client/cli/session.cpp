#include "client/cli/session.h"

#include <malloc.h>

#include "client/formats/files.h"
#include "server/machine.h"
#include "server/memory/heap.h"

namespace sinew::cli {
namespace {

/// Each frame or target frees what the next one needs. Handed back to the kernel, it would be
/// cleared and faulted in again page by page.
void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);  // The most that glibc allows.
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_TOP_PAD, 64 << 20);  // Else a thread's spare heap is unmapped as soon as it is empty.
}

std::unique_ptr<server::Server> embed(int threads) {
  // Results are unpacked and written outside the server's solves, but in the same memory.
  constexpr std::int64_t kBytesBesideHeap = 64 << 20;
  server::heap::limit_large_blocks(static_cast<std::int64_t>(server::this_machine().memory_bytes) -
                                   kBytesBesideHeap);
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
                                                  client_options(arguments.server))) {
  keep_freed_memory();
}

}  // namespace sinew::cli
