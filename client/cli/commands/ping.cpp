#include <fmt/format.h>

#include "client/cli/session.h"
#include "client/job/job.h"

namespace sinew::cli {

ExitCode ping(const ServerArguments& server) {
  SolveArguments solve{server};
  solve.server.timeout_seconds = server.timeout_seconds.value_or(5);
  fmt::print("{}", job::to_json(Session(solve).client().capabilities()));
  return ExitCode::kDone;
}

}  // namespace sinew::cli
