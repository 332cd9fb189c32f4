#include "server/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/metric_family.h>
#include <prometheus/registry.h>

#include "server/resources.h"

namespace sinew::server {
namespace {

using Samples = std::vector<std::pair<std::string, std::uint64_t>>;

prometheus::MetricFamily family(const std::string& name, const std::string& help,
                                const std::string& label, const Samples& samples) {
  using prometheus::MetricType;
  prometheus::MetricFamily result{
      name, help, name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge};
  for (const auto& [which, value] : samples) {
    prometheus::ClientMetric& metric = result.metric.emplace_back();
    metric.label = {{label, which}};
    metric.counter.value = metric.gauge.value = static_cast<double>(value);
  }
  return result;
}

}  // namespace

struct Metrics::State {
  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& calls = prometheus::BuildCounter()
                                                       .Name("sinew_calls_total")
                                                       .Help("Calls that have ended")
                                                       .Register(registry);
  prometheus::Family<prometheus::Histogram>& frames = prometheus::BuildHistogram()
                                                          .Name("sinew_frame_seconds")
                                                          .Help("Time to solve a frame")
                                                          .Register(registry);
  std::mutex mutex;
  const Resources* resources = nullptr;
};

Metrics::Metrics() : state_(std::make_unique<State>()) {}
Metrics::~Metrics() = default;

void Metrics::watch(const Resources* resources) {
  const std::lock_guard lock(state_->mutex);
  state_->resources = resources;
}

void Metrics::count_call(const std::string& rpc, const std::string& code) {
  state_->calls.Add({{"rpc", rpc}, {"code", code}}).Increment();
}

void Metrics::count_frame(const std::string& rpc, double seconds) {
  const std::vector bounds = {0.004, 0.016, 0.05, 0.25, 1.0, 4.0, 16.0, 64.0};
  state_->frames.Add({{"rpc", rpc}}, bounds).Observe(seconds);
}

std::vector<prometheus::MetricFamily> Metrics::Collect() const {
  std::vector<prometheus::MetricFamily> all = state_->registry.Collect();
  const std::lock_guard lock(state_->mutex);
  if (state_->resources == nullptr) return all;
  const Resources& shared = *state_->resources;
  const WorkerPool::Load bakes = shared.bake_workers.load();
  const WorkerPool::Load previews = shared.preview_workers.load();
  const MemoryBudget::Usage memory = shared.memory.usage();
  const Cache::Counts blobs = shared.blobs.counts();
  const Cache::Counts bindings = shared.bindings.counts();
  all.insert(all.end(),
             {family("sinew_calls_open", "Calls that hold a place", "rpc",
                     {{"Bake", shared.bakes.used()}, {"Preview", shared.previews.used()}}),
              family("sinew_calls_running", "Calls that a worker is solving", "rpc",
                     {{"Bake", bakes.running}, {"Preview", previews.running}}),
              family("sinew_calls_waiting", "Calls that wait for a worker", "rpc",
                     {{"Bake", bakes.waiting}, {"Preview", previews.waiting}}),
              family("sinew_memory_bytes", "Memory that is accounted for", "use",
                     {{"open_uploads", memory.uploads},
                      {"cached_uploads", blobs.bytes},
                      {"cached_bindings", bindings.bytes}}),
              family("sinew_budget_bytes", "The memory budget, and the process's use of it", "part",
                     {{"limit", memory.limit}, {"used", memory.used}}),
              family("sinew_calls_short", "Calls that wait for a resource", "resource",
                     {{"memory", memory.waiting_calls}}),
              family("sinew_setbacks_total", "Frames that were dropped, to be solved again",
                     "resource", {{"memory", memory.setbacks}}),
              family("sinew_cache_hits_total", "Things found in a cache", "cache",
                     {{"uploads", blobs.hits}, {"bindings", bindings.hits}}),
              family("sinew_cache_misses_total", "Things sent or computed", "cache",
                     {{"uploads", blobs.misses}, {"bindings", bindings.misses}})});
  return all;
}

}  // namespace sinew::server
