#include "client/formats/assimp/import.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "client/formats/drafts.h"
#include "client/formats/programs.h"
#include "core/geometry/errors.h"

namespace sinew::formats::assimp {
namespace {

constexpr const char* kProgram = "sinew-assimp";

std::string program_path() {
  std::error_code error;
  const auto beside =
      std::filesystem::read_symlink("/proc/self/exe", error).replace_filename(kProgram);
  return !error && std::filesystem::exists(beside, error) ? beside.string() : kProgram;
}

[[noreturn]] void explain_failure(int status, const std::string& log_path,
                                  const std::string& name) {
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
    throw std::runtime_error(
        fmt::format("{}: {} was killed, most likely for lack of memory. Try again, with more.",
                    name, kProgram));
  }
  std::string log;
  std::getline(std::ifstream(log_path), log);
  log = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : printable(log.substr(0, 500));
  if (WIFSIGNALED(status) || WEXITSTATUS(status) == kRefused) {
    throw InputError(fmt::format(
        "{}: it is damaged, and assimp cannot read it ({}). Copy or export it again.", name, log));
  }
  throw std::runtime_error(fmt::format("{}: {} failed ({}).", name, kProgram, log));
}

}  // namespace

Scene import_scene(std::string_view bytes, const std::string& extension, const std::string& name) {
  const ScratchFolder folder;
  if (!(std::ofstream(folder / "file", std::ios::binary) << bytes << std::flush))
    throw WriteError(name + ": a temporary file failed. Make room in TMPDIR, or set it.");
  int status = 0;
  try {
    status =
        run_program({program_path(), extension, folder / "file", folder / "reply"}, folder / "log");
  } catch (const std::system_error& error) {
    throw InputError(fmt::format(
        "{}: FBX and STL need the program {}, beside sinew or on PATH ({}). It is built "
        "and installed with sinew: copy it too.",
        name, kProgram, error.code().message()));
  }
  if (status != 0) explain_failure(status, folder / "log", name);
  Scene scene;
  if (Reply<true>(folder / "reply").transfer(scene)) return scene;
  throw std::runtime_error(
      fmt::format("{}: sinew and {} are from different builds. Build both again.", name, kProgram));
}

}  // namespace sinew::formats::assimp
