#pragma once

namespace sinew::server {

/// Sends the log of the server and its libraries to standard error, from a thread of its own. When
/// the reader falls a megabyte behind, lines are dropped and counted, so that nothing waits for it.
void start_log();

/// Waits for the log to be written, but for a second at most.
void flush_log();

}  // namespace sinew::server
