#pragma once

#include "client/cli/commands.h"
#include "sinew/v1/job.pb.h"

namespace sinew::cli {

/// Bakes a job and writes its results, as `sinew run` does. Its settings are not applied here.
ExitCode bake_job(const v1::Job& job, const RunArguments& run, const SolveArguments& solve);

}  // namespace sinew::cli
