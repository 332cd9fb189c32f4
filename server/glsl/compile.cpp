#include "server/glsl/compile.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <memory>
#include <system_error>

#include "core/geometry/errors.h"
#include "core/implicit/glsl/refusal.h"
#include "server/glsl/exchange.h"
#include "server/helpers.h"

namespace sinew::server {
namespace {

using implicit::glsl::Diagnostic;

constexpr const char* kHelperName = "sinew-glsl";
constexpr std::size_t kMostTextBytes = std::size_t{256} << 10;
// Longer than the helper's cap on CPU time, so that a busy machine refuses nothing.
constexpr std::chrono::seconds kWallTime{10};
constexpr int kPollMilliseconds = 20;

constinit std::atomic<const char*> helper_folder = nullptr;

std::string helper_path() {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path beside = fs::read_symlink("/proc/self/exe", error).replace_filename(kHelperName);
  if (!error && fs::exists(beside, error)) return beside;
  const char* folder = helper_folder;
  if (folder != nullptr && fs::exists(fs::path(folder) / kHelperName, error))
    return fs::path(folder) / kHelperName;
  return kHelperName;
}

/// Of a system call that gives -1 when it fails.
template <class Result>
Result checked(Result result) {
  if (result >= 0) return result;
  throw std::system_error(errno, std::generic_category(), "The GLSL compiler cannot be started");
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// One run of the helper, which is killed when this goes.
class Helper {
 public:
  explicit Helper(std::string_view text) {
    // Unlike a pipe, a file in memory neither blocks this side nor raises SIGPIPE.
    const Descriptor input(checked(memfd_create("glsl", MFD_CLOEXEC)));
    for (std::size_t done = 0; done < text.size();)
      done += checked(
          pwrite(input.number(), &text[done], text.size() - done, static_cast<off_t>(done)));
    std::array<int, 2> ends{};
    checked(pipe2(ends.data(), O_CLOEXEC));
    output_ = std::make_unique<Descriptor>(ends[0]);
    spawn(input, Descriptor(ends[1]));
  }
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  ~Helper() {
    if (waitpid(id_, nullptr, WNOHANG) != 0) return;
    kill(id_, SIGKILL);
    while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
  }

  /// False if the helper ends, or its time does, before that many bytes have come.
  bool receive(void* bytes, std::size_t size, const std::stop_token& stop) {
    for (std::size_t done = 0; done < size;) {
      throw_if_stopped(stop);
      if (std::chrono::steady_clock::now() > deadline_) return false;
      pollfd request{output_->number(), POLLIN, 0};
      if (poll(&request, 1, kPollMilliseconds) <= 0) continue;
      const ssize_t count = read(request.fd, static_cast<char*>(bytes) + done, size - done);
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return false;
      done += count;
    }
    return true;
  }

  [[noreturn]] void blame_installation(std::string_view cause) const {
    throw SolveError(fmt::format(
        "GLSL needs the program {:?}, which the server could not run ({}). Install it beside the "
        "server's own program, from the same build. The GLSL is not at fault.",
        path_, cause));
  }

 private:
  void spawn(const Descriptor& input, const Descriptor& output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const std::array<char*, 2> arguments = {path_.data(), nullptr};
    int error = posix_spawn_file_actions_adddup2(&actions, input.number(), STDIN_FILENO);
    if (error == 0)
      error = posix_spawn_file_actions_adddup2(&actions, output.number(), STDOUT_FILENO);
    if (error == 0) error = posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO);
    if (error == 0)
      error = posix_spawnp(&id_, path_.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error == EAGAIN || error == ENOMEM)
      throw std::system_error(error, std::generic_category(), "No process for the GLSL compiler");
    if (error != 0) blame_installation(std::generic_category().message(error));
  }

  std::string path_ = helper_path();
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + kWallTime;
  std::unique_ptr<Descriptor> output_;
  pid_t id_ = 0;
};

std::vector<std::uint32_t> spirv_from_helper(std::string_view text, const std::stop_token& stop) {
  if (text.size() > kMostTextBytes) {
    throw Diagnostic{0, fmt::format("{} bytes of GLSL, but the limit is {} KiB. Shorten it.",
                                    text.size(), kMostTextBytes >> 10)};
  }
  throw_if_stopped(stop);
  Helper helper(text);
  char greeting = 0;
  if (!helper.receive(&greeting, 1, stop) || greeting != glsl_exchange::kGreeting)
    helper.blame_installation("it did not answer");

  const auto receive = [&](void* bytes, std::size_t size) {
    if (helper.receive(bytes, size, stop)) return;
    throw Diagnostic{0,
                     "the compiler ran out of time, memory or stack. Look for macros that expand "
                     "without bound, huge arrays and very deep nesting."};
  };
  glsl_exchange::Answer answer{};
  receive(&answer, sizeof answer);
  if (answer.is_refusal != 0) {
    std::string reason(answer.bytes, ' ');
    receive(reason.data(), reason.size());
    throw Diagnostic{answer.line, reason};
  }
  std::vector<std::uint32_t> words(answer.bytes / sizeof(std::uint32_t));
  receive(words.data(), words.size() * sizeof words[0]);
  return words;
}

}  // namespace

void find_helpers_in(const char* folder) noexcept { helper_folder = folder; }

implicit::GlslProgram compile_glsl(std::string_view text, const std::string& source,
                                   const std::stop_token& stop) {
  return implicit::GlslProgram::load([&] { return spirv_from_helper(text, stop); }, source);
}

}  // namespace sinew::server
