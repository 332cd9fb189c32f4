#include "server/bake.h"

#include <algorithm>

#include "server/evaluator.h"

namespace sinew::server {
namespace {

void add_report(const std::string& node, const Report& report, v1::BakeResponse::Frame& frame) {
  for (const Figure& figure : report.figures) {
    v1::Figure& message = *frame.add_figures();
    message.set_node(node);
    message.set_name(figure.name);
    message.set_value(figure.value);
    if (figure.limit) message.set_limit(*figure.limit);
    if (!figure.is_within_limit()) message.set_advice(figure.advice);
  }
  for (const std::string& warning : report.warnings) {
    if (std::ranges::count(frame.warnings(), warning) == 0) frame.add_warnings(warning);
  }
}

}  // namespace

void run_bake(const Plan& plan, const wire::Blobs& blobs, Cache& bindings,
              const std::stop_token& stop, const std::function<void(v1::BakeResponse)>& send) {
  Evaluator evaluator(plan, blobs, bindings, stop);
  const auto step_count = static_cast<double>(plan.steps().size());
  const auto frame_count = static_cast<double>(plan.frames().size());
  wire::Blobs last_frame;
  double frames_done = 0;
  for (const double time : plan.frames()) {
    evaluator.evaluate(time, [&](int step) {
      if (plan.steps()[step].node->has_upload()) return;
      v1::BakeResponse response;
      response.mutable_progress()->set_fraction((frames_done + step / step_count) / frame_count);
      response.mutable_progress()->set_node(plan.steps()[step].node->name());
      send(std::move(response));
    });

    v1::BakeResponse response;
    v1::BakeResponse::Frame& frame = *response.mutable_frame();
    frame.set_time(time);
    wire::Blobs this_frame;
    for (const auto& [name, port] : plan.outputs()) {
      (*frame.mutable_outputs())[name] =
          wire::encode(*evaluator.result(port.step).outputs[port.output], this_frame);
    }
    for (int step = 0; step < std::ssize(plan.steps()); ++step) {
      add_report(plan.steps()[step].node->name(), evaluator.result(step).report, frame);
    }
    for (const auto& blob : this_frame) {
      if (blobs.contains(blob.first) || last_frame.contains(blob.first)) continue;
      wire::for_each_chunk(*blob.second, [&](std::string_view data) {
        v1::BakeResponse piece;
        piece.mutable_chunk()->set_sha256(blob.first);
        piece.mutable_chunk()->set_data(data.data(), data.size());
        send(std::move(piece));
      });
    }
    send(std::move(response));
    last_frame = std::move(this_frame);
    ++frames_done;
  }
}

}  // namespace sinew::server
