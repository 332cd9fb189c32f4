#pragma once

#include <gtest/gtest.h>
#include <prometheus/collectable.h>
#include <prometheus/metric_family.h>

#include <numeric>

#include "client/cpp/client.h"
#include "server/server.h"
#include "tests/support/shapes.h"

namespace sinew::test {

using namespace std::chrono_literals;

/// A sheet that doubles in size from frame 0 to frame 1000, so that every frame has new points.
inline client::Rig growing_sheet(int cells) {
  client::Rig rig;
  for (const double size : {1, 2}) {
    v1::Upload::Sample& sample = *rig.node("sheet").mutable_upload()->add_samples();
    sample.set_time(1000 * (size - 1));
    *sample.mutable_value() = wire::encode(
        mapped(sheet(cells), [&](const Vec3& p) -> Vec3 { return size * p; }), rig.blobs);
  }
  rig.node("sheet").mutable_upload()->set_outside(v1::OUTSIDE_HOLD);
  rig.add_output("sheet", client::input("sheet"));
  return rig;
}

inline client::BakeOptions first_frames(int count) {
  client::BakeOptions options{std::vector<double>(count)};
  std::iota(options.frames.begin(), options.frames.end(), 0);
  return options;
}

inline void expect_grown(const client::Frame& frame) {
  EXPECT_NEAR(frame.geometry("sheet").positions().maxCoeff(), 1 + frame.time / 1000, 1e-6);
}

inline std::string address_of(const server::Server& server) {
  return "127.0.0.1:" + std::to_string(server.port());
}

/// Summed over the samples that have the label's value.
inline double metric(const server::Server& server, const std::string& name,
                     const std::string& label) {
  double sum = 0;
  for (const prometheus::MetricFamily& family : server.metrics()->Collect()) {
    for (const prometheus::ClientMetric& sample : family.metric) {
      if (family.name != name ||
          std::ranges::count(sample.label, label, &prometheus::ClientMetric::Label::value) == 0)
        continue;
      sum += std::max(sample.counter.value, sample.gauge.value) +
             static_cast<double>(sample.histogram.sample_count);
    }
  }
  return sum;
}

template <class Condition>
void eventually(const Condition& condition) {
  for (int attempt = 0; attempt < 6000 && !condition(); ++attempt)
    std::this_thread::sleep_for(10ms);
  ASSERT_TRUE(condition());
}

}  // namespace sinew::test
