#pragma once

#include "client/cli/commands.h"
#include "sinew/v1/job.pb.h"

namespace sinew::cli {

/// Solves and encodes a few of a run's frames in this process, and writes nothing. They are its
/// first, and those in which its keys are lowest and highest, so a value that is out of range
/// throws as it would in the run.
void try_job(const v1::Job& job, const RunArguments& run, const SolveArguments& solve);

}  // namespace sinew::cli
