#pragma once

#include "client/cli/commands.h"
#include "sinew/v1/job.pb.h"

namespace sinew::cli {

/// Throws what the run would, as far as can be told quickly, and writes nothing. It checks every
/// parameter's range in every frame. In this process it solves the first frame, and those in which
/// coupled parameters are lowest and highest.
void try_job(const v1::Job& job, const RunArguments& run, const SolveArguments& solve);

}  // namespace sinew::cli
