#pragma once

#include <prometheus/collectable.h>

#include <memory>
#include <string>

namespace sinew::server {

struct Resources;

/// What a server shows to Prometheus. Safe to use from many threads.
class Metrics final : public prometheus::Collectable {
 public:
  Metrics();
  ~Metrics() override;

  /// Their sizes are read at each collection, until this is called again with null.
  void watch(const Resources* resources);
  void count_call(const std::string& rpc, const std::string& code);
  void count_frame(const std::string& rpc, double seconds);

  [[nodiscard]] std::vector<prometheus::MetricFamily> Collect() const override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::server
