#include "client/cli/commands.h"
#include "client/cli/output/outputs.h"
#include "client/cli/session.h"
#include "client/examples/arm.h"
#include "client/examples/jobs.h"

namespace sinew::cli {
namespace {

using Folder = std::filesystem::path;

template <job::Setup (*kMake)()>
void write_example(const Folder& folder) {
  Guard guard;
  write_setup(guard, kMake(), folder);
}

void write_skin_example(const Folder& folder) {
  formats::Warnings warnings;
  const std::vector files = {encode(examples::arm(), folder / "arm.glb", warnings)};
  Guard guard;
  guard.claim_setup(files);
  guard.store(files);
  skin_init({.character = files[0].path, .output = folder}, {});
}

void write_creature_example(const Folder& folder) {
  Guard guard;
  write_setup(guard, examples::creature_job(Session(SolveArguments()).client()), folder);
}

const std::map<std::string, void (*)(const Folder&)>& example_writers() {
  static const std::map<std::string, void (*)(const Folder&)> by_name = {
      {"wig", write_example<examples::wig_job>},
      {"profile", write_example<examples::profile_job>},
      {"blob", write_example<examples::blob_job>},
      {"creature", write_creature_example},
      {"skin", write_skin_example},
      {"tail", write_example<examples::peacock_job>}};
  return by_name;
}

}  // namespace

std::vector<std::string> example_names() {
  std::vector<std::string> names;
  for (const auto& [name, writer] : example_writers()) names.push_back(name);
  return names;
}

ExitCode example(const std::string& name, const std::string& folder) {
  example_writers().at(name)(folder);
  return ExitCode::kDone;
}

}  // namespace sinew::cli
