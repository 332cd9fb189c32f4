#include "core/implicit/glsl/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <string_view>
#include <system_error>

#include "core/geometry/errors.h"

namespace sinew::implicit::glsl {
namespace {

constexpr rlim_t kCpuSeconds = 3;
constexpr std::chrono::seconds kWallTime{10};  // Longer, so that a busy machine refuses nothing.
constexpr rlim_t kExtraBytes = rlim_t{1} << 30;
constexpr int kPollMilliseconds = 20;

// The child starts with all of the parent's mappings, so its cap is counted from there.
rlim_t mapped_bytes() {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE));
}

void cap(int resource, rlim_t value) {
  const rlimit limit{value, value};
  setrlimit(resource, &limit);  // Fails only under a cap that is tighter already.
}

void close_all_but(int kept) {
  if (dup2(kept, 0) < 0) _exit(1);
  closefrom(1);
}

void send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(0, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) _exit(1);
    if (count > 0) bytes.remove_prefix(count);
  }
}

[[noreturn]] void serve(const std::function<std::string()>& work, int pipe_end, rlim_t mapped) {
  close_all_but(pipe_end);
  for (const int number : {SIGSEGV, SIGBUS, SIGABRT, SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
  // If the machine or the cgroup runs out of memory, the kernel ends this process and not its
  // parent.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  cap(RLIMIT_CORE, 0);
  cap(RLIMIT_CPU, kCpuSeconds);
  if (mapped > 0) cap(RLIMIT_AS, mapped + kExtraBytes);
  try {
    const std::string answer = work();
    const std::size_t size = answer.size();
    send({reinterpret_cast<const char*>(&size), sizeof size});
    send(answer);
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

// Whether the length in front is that of the rest.
bool is_whole(const std::string& received) {
  std::size_t size = 0;
  if (received.size() < sizeof size) return false;
  std::memcpy(&size, received.data(), sizeof size);
  return received.size() - sizeof size == size;
}

struct Child {
  Child(pid_t process, int pipe_end) : id(process), output(pipe_end) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    close(output);
    if (id < 0 || waitpid(id, nullptr, WNOHANG) != 0) return;
    kill(id, SIGKILL);
    while (waitpid(id, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  pid_t id;
  int output;
};

}  // namespace

std::optional<std::string> run_in_child(const std::function<std::string()>& work,
                                        const std::stop_token& stop) {
  throw_if_stopped(stop);
  const rlim_t mapped = mapped_bytes();
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "No pipe for the GLSL compiler");
  }
  const Child child(fork(), ends[0]);
  const int fork_error = errno;
  if (child.id == 0) serve(work, ends[1], mapped);
  close(ends[1]);
  if (child.id < 0) {
    throw std::system_error(fork_error, std::generic_category(),
                            "No process for the GLSL compiler");
  }

  const auto deadline = std::chrono::steady_clock::now() + kWallTime;
  std::string received;
  std::array<char, 16384> buffer{};
  while (!is_whole(received)) {
    throw_if_stopped(stop);
    if (std::chrono::steady_clock::now() > deadline) return std::nullopt;
    pollfd request{child.output, POLLIN, 0};
    if (poll(&request, 1, kPollMilliseconds) <= 0) continue;
    const ssize_t count = read(child.output, buffer.data(), buffer.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return std::nullopt;
    received.append(buffer.data(), count);
  }
  return received.substr(sizeof(std::size_t));
}

}  // namespace sinew::implicit::glsl
