#include "client/formats/usd/call.h"

#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "client/formats/programs.h"
#include "core/geometry/errors.h"

namespace sinew::formats {
namespace {

std::string usd_program() {
  std::error_code error;
  const auto beside =
      std::filesystem::read_symlink("/proc/self/exe", error).replace_filename("sinew-usd");
  return !error && std::filesystem::exists(beside, error) ? beside.string() : "sinew-usd";
}

}  // namespace

UsdCall::UsdCall(std::string command, const std::filesystem::path& path)
    : command_(std::move(command)),
      name_(printable(path.string())),
      output_(folder_ / ("stage" + extension_of(path))),
      request_(request_path()) {
  request_(path.string());
}

void UsdCall::run_to_its_end() {
  request_.flush();
  int status = 0;
  try {
    status =
        run_program({usd_program(), command_, request_path(), folder_ / "reply"}, folder_ / "log");
  } catch (const std::system_error& error) {
    throw InputError(fmt::format(
        "{}: USD needs the program sinew-usd, beside sinew or on PATH ({}). To add it, install "
        "micromamba and run scripts/build. The other formats work without it.",
        name_, error.code().message()));
  }
  if (status != 0) fail(status);
}

void UsdCall::fail(int status) const {
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
    throw UsdKilled(
        name_ + ": sinew-usd was killed, most likely for lack of memory. Try again, with more.");
  }
  std::string log;
  std::getline(std::ifstream(folder_ / "log"), log, '\0');
  log = printable(log.substr(0, std::min<std::size_t>(log.find_last_not_of('\n') + 1, 2000)));
  if (WIFEXITED(status) && WEXITSTATUS(status) == exchange::kRefused)
    throw InputError(fmt::format("{}: {}", name_, log));
  if (WIFSIGNALED(status)) log = strsignal(WTERMSIG(status));
  const std::string message = fmt::format("{}: sinew-usd stopped ({}).", name_, log);
  if (command_.starts_with("write") || command_ == "copy" || command_ == "stitch" ||
      command_ == "extend")
    throw WriteError(message);
  throw InputError(message + (WIFSIGNALED(status)
                                  ? " The file may be damaged: export it again."
                                  : " Build or install it again, with the same version of sinew."));
}

}  // namespace sinew::formats
