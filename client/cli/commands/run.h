#pragma once

#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "sinew/v1/job.pb.h"

namespace sinew::cli {

/// Of the node that `--checkpoint` adds to a job.
constexpr const char* kCheckpointName = "--checkpoint";

/// With the run's settings and checkpoint options applied. Throws UsageError for unsound names.
[[nodiscard]] v1::Job job_to_run(const RunArguments& run, const SolveArguments& solve);

[[nodiscard]] std::vector<double> frames_to_run(const v1::Job& job, const RunArguments& run);
[[nodiscard]] inline bool has_other_frames(const v1::Job& job, const RunArguments& run) {
  return !run.frames.empty() && run.frames != job.frames();
}
[[nodiscard]] std::vector<std::string> outputs_to_write(const v1::Job& job,
                                                        const RunArguments& run);
/// Those, and the job's checks of them.
[[nodiscard]] std::vector<std::string> outputs_to_solve(const v1::Job& job, const RunArguments& run,
                                                        const SolveArguments& solve);
[[nodiscard]] std::vector<v1::Node*> dynamic_skins(v1::Rig& rig);

/// A command with no job and no frames makes one result, under the very name that it is given.
[[nodiscard]] inline bool is_still(const RunArguments& run) {
  return run.job.empty() && run.frames.empty();
}
/// With the frame in the names of its report and its picture, so that each chunk may have its own.
[[nodiscard]] SolveArguments for_chunk(SolveArguments solve, double first_frame);

void require_sound_names(const RunArguments& run, const SolveArguments& solve);

/// Bakes a job and writes its results, as `sinew run` does. Its settings are not applied here.
ExitCode bake_job(const v1::Job& job, const RunArguments& run, const SolveArguments& solve);

}  // namespace sinew::cli
