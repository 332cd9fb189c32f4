#include "client/cli/commands.h"
#include "client/cli/outputs.h"
#include "client/examples/jobs.h"

namespace sinew::cli {
namespace {

const std::map<std::string, job::Setup (*)()>& makers() {
  static const std::map<std::string, job::Setup (*)()> by_name = {
      {"wig", examples::wig_job}, {"profile", examples::profile_job}, {"blob", examples::blob_job}};
  return by_name;
}

}  // namespace

std::vector<std::string> example_names() {
  std::vector<std::string> names;
  for (const auto& [name, make] : makers()) names.push_back(name);
  return names;
}

ExitCode example(const std::string& name, const std::string& folder) {
  write_setup(makers().at(name)(), folder);
  return ExitCode::kDone;
}

}  // namespace sinew::cli
