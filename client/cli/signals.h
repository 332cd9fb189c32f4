#pragma once

namespace sinew::cli {

/// Makes SIGTERM, SIGINT and SIGHUP remove unfinished files before they end the process, and a
/// limit on file sizes a failed write.
void handle_signals();

}  // namespace sinew::cli
