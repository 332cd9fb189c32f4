#include "tests/support/programs.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <regex>
#include <sstream>
#include <thread>
#include <utility>

namespace sinew::test {

Scratch::Scratch() {
  std::string pattern = (std::filesystem::temp_directory_path() / "sinew-test-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("No scratch folder.");
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(folder_ / name, std::ios::binary) << bytes;
  return *this / name;
}

std::string contents(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

Process::Process(const std::string& program, const std::vector<std::string>& arguments) {
  std::vector<std::string> words = {std::string(SINEW_PROGRAMS) + "/" + program};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv(words.size() + 1, nullptr);
  for (std::size_t k = 0; k < words.size(); ++k) argv[k] = words[k].data();
  const std::string log = scratch_ / "output";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  const int error = posix_spawn(&pid_, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("Cannot start " + words[0]);
}

Process::~Process() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

Outcome Process::wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          contents(scratch_ / "output")};
}

Outcome Process::terminate() {
  kill(pid_, SIGTERM);
  return wait();
}

std::string Process::address() const {
  for (int attempt = 0; attempt < 3000; ++attempt) {
    const std::string log = contents(scratch_ / "output");
    if (std::smatch match;
        std::regex_search(log, match, std::regex(R"re(listening address="(.+)")re")))
      return match[1];
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw std::runtime_error("The server did not start: " + contents(scratch_ / "output"));
}

}  // namespace sinew::test
