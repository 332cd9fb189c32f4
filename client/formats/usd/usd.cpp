#include "client/formats/usd.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "client/formats/drafts.h"
#include "client/formats/files.h"
#include "client/formats/input_limits.h"
#include "client/formats/programs.h"
#include "client/formats/usd/exchange.h"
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

/// One run of sinew-usd, about the user's file at `path`.
class UsdCall {
 public:
  UsdCall(std::string command, const std::filesystem::path& path)
      : command_(std::move(command)),
        name_(printable(path.string())),
        output_(folder_ / ("stage" + extension_of(path))),
        request_(folder_ / "request") {
    request_(path.string());
  }

  [[nodiscard]] exchange::Writer& request() { return request_; }
  /// Where a file is made.
  [[nodiscard]] const std::string& output() const { return output_; }

  template <class... Results>
  void run(Warnings& warnings, Results&... results) {
    request_.flush();
    const int status = wait_for_program();
    if (status != 0) fail(status);
    exchange::Reader reply(folder_ / "reply");
    reply(results...);
    for (const std::string& warning : reply.next<Warnings>())
      warnings.push_back(fmt::format("{}: {}", name_, printable(warning)));
  }

 private:
  int wait_for_program() {
    try {
      return run_program({usd_program(), command_, folder_ / "request", folder_ / "reply"},
                         folder_ / "log");
    } catch (const std::system_error& error) {
      throw InputError(fmt::format(
          "{}: USD needs the program sinew-usd, beside sinew or on PATH ({}). To add it, install "
          "micromamba and run scripts/build. The other formats work without it.",
          name_, error.code().message()));
    }
  }

  [[noreturn]] void fail(int status) const {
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
    if (command_ == "write" || command_ == "stitch" || command_ == "extend")
      throw WriteError(message);
    throw InputError(message +
                     (WIFSIGNALED(status)
                          ? " The file may be damaged: export it again."
                          : " Build or install it again, with the same version of sinew."));
  }

  ScratchFolder folder_;
  std::string command_;
  std::string name_;
  std::string output_;
  exchange::Writer request_;
};

bool is_usd(const std::filesystem::path& path) { return format_of(path).name == "USD"; }

UsdSamples read_usd(const std::filesystem::path& path, const UsdQuery& query, Warnings& warnings) {
  require_size_within(path, kMostInputBytes, "any file");
  UsdCall call("read", path);
  call.request()(query);
  UsdSamples result;
  call.run(warnings, result);
  for (Geometry& sample : result.samples) {
    sample.source = printable(path.string());
    validate(sample);
  }
  return result;
}

UsdCharacter read_usd_character(const std::filesystem::path& path, const std::string& prim,
                                Warnings& warnings) {
  require_size_within(path, kMostInputBytes, "any file");
  UsdCall call("character", path);
  call.request()(prim);
  UsdCharacter result;
  Character& character = result.character;
  call.run(warnings, result);
  character.source = character.mesh.source = printable(path.string());
  validate(character);
  return result;
}

Asset read_usd_asset(const Source& source, Warnings& warnings) {
  require_size_within(source.path, kMostInputBytes, "any file");
  UsdCall call("asset", source.path);
  call.request()(source.prim);
  Asset asset;
  call.run(warnings, asset);
  if (asset.rig) {
    Character& character = asset.rig->character;
    character.source = character.mesh.source = printable(source.path.string());
  }
  return asset;
}

UsdNurbs read_usd_nurbs(const std::filesystem::path& path, const std::string& prim,
                        Warnings& warnings) {
  require_size_within(path, kMostInputBytes, "any file");
  UsdCall call("nurbs", path);
  call.request()(prim);
  UsdNurbs result;
  call.run(warnings, result.nurbs, result.meters_per_unit, result.moves);
  result.nurbs.source = printable(path.string());
  validate(result.nurbs);
  return result;
}

struct UsdWriter::State : UsdCall {
  using UsdCall::UsdCall;
};

UsdWriter::UsdWriter(const std::filesystem::path& path, const UsdStage& stage)
    : state_(std::make_unique<State>("write", path)) {
  state_->request()(state_->output(), stage);
}

UsdWriter::~UsdWriter() = default;

void UsdWriter::add(double time, const std::string& name, const Geometry& geometry) {
  validate(geometry);
  state_->request()(exchange::Record::kGeometry, time, name, geometry);
}

void UsdWriter::add(double time, const std::string& name, const Nurbs& nurbs) {
  validate(nurbs);
  state_->request()(exchange::Record::kNurbs, time, name, nurbs);
}

void UsdWriter::add(const std::string& name, const Character& character, double start_frame) {
  validate(character);
  state_->request()(exchange::Record::kCharacter, start_frame, name, character);
}

std::string UsdWriter::finish(Warnings& warnings) {
  state_->request()(exchange::Record::kEnd);
  state_->run(warnings);
  return read_file(state_->output());
}

std::string stitch_usd(const std::filesystem::path& path,
                       const std::vector<std::filesystem::path>& frames) {
  UsdCall call("stitch", path);
  call.request()(call.output(), std::vector<std::string>(frames.begin(), frames.end()));
  Warnings warnings;
  call.run(warnings);
  return read_file(call.output());
}

std::vector<std::filesystem::path> usd_dependencies(
    const std::vector<std::filesystem::path>& stages) {
  UsdCall call("dependencies", stages.front());
  call.request()(std::vector<std::string>(stages.begin(), stages.end()));
  std::vector<std::string> named;
  Warnings ignored;
  call.run(ignored, named);
  return {named.begin(), named.end()};
}

UsdShot read_usd_shot(const std::filesystem::path& path) {
  UsdCall call("shot", path);
  UsdShot shot;
  Warnings ignored;
  call.run(ignored, shot.times, shot.clips);
  return shot;
}

std::string extend_usd(const UsdPart& shot, const UsdPart& added) {
  UsdCall call("extend", shot.path);
  call.request()(shot, added, call.output());
  Warnings ignored;
  call.run(ignored);
  return read_file(call.output());
}

}  // namespace sinew::formats
