#include <fmt/format.h>

#include "client/cli/output/console.h"
#include "client/cli/output/outputs.h"
#include "client/job/arrays.h"
#include "client/job/job.h"
#include "client/job/spaces.h"

namespace sinew::cli {

ExitCode pack(const std::string& job_file, const std::string& folder) {
  const std::filesystem::path packed = std::filesystem::path(folder) / "job.json";
  v1::Job job = job::read_job(job_file);
  Guard guard;
  guard.protect(Guard::Paths{job_file});
  guard.protect(job.rig());
  client::Rig rig = job::with_arrays(job.rig(), job_file);
  formats::Warnings warnings;
  job.set_units(job::units_name(job::upload_files(rig, {}, warnings, job.units()).meters_per_unit));
  *job.mutable_rig() = rig.message;
  std::vector<formats::OutputFile> files = job::array_files(rig, folder);
  files.push_back({packed, job::to_json(job)});
  guard.claim_setup({files.back()});
  guard.store(std::move(files));
  print_warnings(warnings);
  print_result(fmt::format("wrote {} and its arrays", formats::printable(packed.string())));
  return ExitCode::kDone;
}

}  // namespace sinew::cli
