#include "client/cli/signals.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "client/cli/output/console.h"
#include "client/formats/drafts.h"

namespace sinew::cli {
namespace {

sem_t signal_arrived;
std::atomic<int> arrived_signal;

// A handler may take no lock, so a thread does its work.
void note_signal(int number) {
  arrived_signal = number;
  sem_post(&signal_arrived);
}

void end_on_signal() {
  while (sem_wait(&signal_arrived) != 0) continue;
  const int number = arrived_signal;
  std::signal(number, SIG_DFL);
  alarm(2);  // A log that nobody reads must not keep the process alive.
  formats::abandon_writes();
  end_log_by_signal(number);
  std::raise(number);
  _exit(128 + number);  // A container's first process outlives its own signals.
}

}  // namespace

void handle_signals() {
  sem_init(&signal_arrived, 0, 0);
  std::thread(end_on_signal).detach();
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
    if (std::signal(number, note_signal) == SIG_IGN) std::signal(number, SIG_IGN);  // As in nohup.
  }
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace sinew::cli
