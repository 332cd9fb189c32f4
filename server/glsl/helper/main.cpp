// sinew-glsl compiles one text to SPIR-V, under caps on its time and memory.

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

#include "core/implicit/glsl/dialect.h"
#include "core/implicit/glsl/refusal.h"
#include "server/glsl/exchange.h"
#include "server/glsl/helper/compiler.h"

namespace {

namespace exchange = sinew::server::glsl_exchange;
namespace glsl = sinew::implicit::glsl;

constexpr rlim_t kCpuSeconds = 3;
constexpr rlim_t kMostBytes = rlim_t{1} << 30;

void cap(int resource, rlim_t value) {
  const rlimit limit{value, value};
  setrlimit(resource, &limit);  // Fails only under a cap that is tighter already.
}

void cap_this_process() {
  // If the machine or the cgroup runs out of memory, the kernel ends this process and not the
  // server.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  cap(RLIMIT_CORE, 0);
  cap(RLIMIT_CPU, kCpuSeconds);
  // Counted from what is mapped already, which is vast under a sanitiser.
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  cap(RLIMIT_AS, pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE)) + kMostBytes);
}

void send(const exchange::Answer& answer, const void* bytes) {
  std::cout.write(reinterpret_cast<const char*>(&answer), sizeof answer)
      .write(static_cast<const char*>(bytes), static_cast<std::streamsize>(answer.bytes))
      .flush();
}

void answer_input() {
  try {
    const std::vector<std::uint32_t> words =
        glsl::compile_to_spirv(std::string(std::istreambuf_iterator<char>(std::cin), {}));
    send({.bytes = words.size() * sizeof words[0]}, words.data());
  } catch (const glsl::Diagnostic& refusal) {
    const std::string reason = glsl::Dialect::original(refusal.reason);
    send({1, refusal.line, reason.size()}, reason.data());
  }
}

}  // namespace

int main(int argc, char** /*argv*/) {
  if (argc > 1 || isatty(STDIN_FILENO) != 0) {
    std::cerr << "sinew and sinewd run this program to compile GLSL. Try: sinew blob mesh --help\n";
    return 2;
  }
  std::ios::sync_with_stdio(false);
  cap_this_process();
  std::cout.put(exchange::kGreeting).flush();
  try {
    answer_input();
  } catch (...) {
    _exit(1);  // Memory ran out.
  }
  _exit(0);  // Taking glslang's tables apart would only cost time.
}
