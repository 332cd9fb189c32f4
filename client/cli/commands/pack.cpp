#include <fmt/format.h>

#include "client/cli/output/console.h"
#include "client/cli/output/outputs.h"
#include "client/job/arrays.h"
#include "client/job/job.h"
#include "client/job/origins.h"
#include "client/job/spaces.h"

namespace sinew::cli {
namespace {

/// An upload has no file for its results to be written back into.
void warn_of_lost_assets(const v1::Rig& rig, const job::Inputs& inputs,
                         formats::Warnings& warnings) {
  for (const std::string& name : job::deformed_uploads(rig)) {
    formats::Warnings told;
    const auto origin = job::origin_of_upload(rig, name, inputs, told);
    if (!origin) continue;
    const formats::Asset& asset = origin->asset;
    if (asset.materials.empty() && asset.extras.empty() && (!asset.rig || origin->is_posed))
      continue;
    warnings.push_back(fmt::format(
        "{}: only its geometry is packed, so results of the copy lack its materials and whatever "
        "else it holds. For those, run the job itself.",
        formats::printable(origin->source.path.string())));
  }
}

}  // namespace

ExitCode pack(const std::string& job_file, const std::string& folder, bool is_for_client) {
  const std::filesystem::path packed = std::filesystem::path(folder) / "job.json";
  v1::Job job = job::read_job(job_file);
  Guard guard;
  guard.protect(Guard::Paths{job_file});
  guard.protect(job.rig());
  client::Rig rig = job::with_arrays(job.rig(), job_file);
  formats::Warnings warnings;
  const job::Inputs inputs = job::upload_files(rig, {}, warnings, job.units());
  if (!is_for_client) warn_of_lost_assets(rig.message, inputs, warnings);
  job.set_units(job::units_name(inputs.meters_per_unit));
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
