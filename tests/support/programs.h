#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace sinew::test {

/// A new folder that is removed with the object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] std::string operator/(const std::string& name) const {
    return (folder_ / name).string();
  }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& bytes) const;

 private:
  std::filesystem::path folder_;
};

/// Empty if there is no such file.
std::string contents(const std::string& path);

struct Outcome {
  int exit_code;  ///< Negative for a signal.
  std::string output;
};

/// One of Sinew's programs, run with no shell. It is killed with the object.
class Process {
 public:
  Process(const std::string& program, const std::vector<std::string>& arguments);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  Outcome wait();
  /// Sends SIGTERM, and waits.
  Outcome terminate();
  /// The address that a sinewd reports once it listens.
  [[nodiscard]] std::string address() const;

 private:
  Scratch scratch_;
  pid_t pid_ = 0;
};

inline Outcome run_sinew(const std::vector<std::string>& arguments) {
  return Process("sinew", arguments).wait();
}

}  // namespace sinew::test
