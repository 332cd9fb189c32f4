// Tells the thread sanitiser of the order that gRPC keeps inside its uninstrumented libraries: a
// batch starts before its tag comes out of a queue, and its locks are locks.
#include <dlfcn.h>
#include <grpc/grpc.h>
#include <grpc/support/sync.h>
#include <tbb/global_control.h>

extern "C" void __tsan_acquire(void* address);  // NOLINT(bugprone-reserved-identifier): its name.
extern "C" void __tsan_release(void* address);  // NOLINT(bugprone-reserved-identifier): its name.

namespace {

// TBB's forks and joins are unseen too, so each solve stays on its worker.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): a failure should end the tests.
const tbb::global_control kNoForks(tbb::global_control::max_allowed_parallelism, 1);

template <auto kFunction>
auto real(const char* name) {
  static const auto found = reinterpret_cast<decltype(kFunction)>(dlsym(RTLD_NEXT, name));
  return found;
}

grpc_event acquired(grpc_event event) {
  if (event.type == GRPC_OP_COMPLETE) __tsan_acquire(event.tag);
  return event;
}

}  // namespace

grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops, size_t nops, void* tag,
                                      void* reserved) {
  __tsan_release(tag);
  return real<grpc_call_start_batch>(__func__)(call, ops, nops, tag, reserved);
}

grpc_event grpc_completion_queue_next(grpc_completion_queue* cq, gpr_timespec deadline,
                                      void* reserved) {
  return acquired(real<grpc_completion_queue_next>(__func__)(cq, deadline, reserved));
}

void gpr_mu_lock(gpr_mu* mu) {
  real<gpr_mu_lock>(__func__)(mu);
  __tsan_acquire(mu);
}

void gpr_mu_unlock(gpr_mu* mu) {
  __tsan_release(mu);
  real<gpr_mu_unlock>(__func__)(mu);
}

int gpr_cv_wait(gpr_cv* cv, gpr_mu* mu, gpr_timespec abs_deadline) {
  __tsan_release(mu);
  const int timed_out = real<gpr_cv_wait>(__func__)(cv, mu, abs_deadline);
  __tsan_acquire(mu);
  return timed_out;
}
