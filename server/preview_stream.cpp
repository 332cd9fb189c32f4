#include <fmt/format.h>
#include <grpcpp/alarm.h>

#include "server/evaluator.h"
#include "server/limits.h"
#include "server/stream.h"
#include "wire/transport.h"

namespace sinew::server {
namespace {

// An outdated solve may run this long. Else a steady drag would cancel every one, and show nothing.
constexpr std::chrono::milliseconds kOutdatedGrace(60);

void require_static(const Plan& plan) {
  for (const Plan::Step& step : plan.steps()) {
    if (step.node->skin().solver() != v1::Skin::SOLVER_DYNAMIC) continue;
    throw InputError(fmt::format(
        "Node \"{}\": the dynamic solver needs the frames before, so it cannot be previewed. Set "
        "its solver to SOLVER_STATIC, or bake it.",
        step.node->name()));
  }
}

class PreviewStream final : public Stream<v1::PreviewRequest, v1::PreviewResponse> {
 public:
  PreviewStream(grpc::CallbackServerContext& context, Resources& resources)
      : Stream("Preview", context, resources, resources.previews, resources.preview_workers) {}

  void drain() override { abort({grpc::StatusCode::UNAVAILABLE, "The server is stopping."}); }

 private:
  /// The rig after some number of edits, and what is made from it.
  struct Version {
    std::uint64_t edit;
    v1::BakeRequest::Start start;
    wire::Blobs blobs;
    std::stop_source stop;
    std::unique_ptr<Plan> plan;
    std::unique_ptr<Evaluator> evaluator;
  };

  bool receive(v1::PreviewRequest& request) override {
    if (!intake_.is_complete()) {
      intake_.add(request.chunk());
    } else if (!has_started_ && request.has_start()) {
      has_started_ = true;
      v1::PreviewResponse response;
      *response.mutable_missing() = intake_.ask_for(apply(*request.mutable_start()));
      send(std::move(response));
    } else if (has_started_ && request.has_edit()) {
      ++edits_;
      intake_.expect(apply(*request.mutable_edit()));
    } else {
      throw InputError("A preview is one start and then edits, each followed by its arrays.");
    }
    if (intake_.is_complete()) publish();
    return true;
  }

  void receive_end() override {
    if (!has_started_ || !intake_.is_complete())
      throw InputError("The stream ended before the rig and all its arrays had come.");
    is_closed_ = true;
    request_solve();
  }

  BlobSizes apply(v1::PreviewRequest::Edit& edit) {
    if (!edit.GetReflection()->GetUnknownFields(edit).empty()) require_understood(edit, "The edit");
    if (edit.has_rig()) *current_.mutable_rig() = std::move(*edit.mutable_rig());
    auto& nodes = *current_.mutable_rig()->mutable_nodes();
    if (std::max(nodes.size(), edit.nodes_size()) > kMostNodes)
      throw InputError(fmt::format("A preview may have {} nodes. Split it.", kMostNodes));
    for (v1::Node& node : *edit.mutable_nodes()) {
      const auto old = std::ranges::find(nodes, node.name(), &v1::Node::name);
      (old == nodes.end() ? *nodes.Add() : *old) = std::move(node);
    }
    if (edit.has_time()) {
      current_.clear_frames();
      current_.add_frames(edit.time());
    }
    if (!edit.outputs().empty()) *current_.mutable_outputs() = edit.outputs();
    if (current_.ByteSizeLong() > wire::kMostMessageBytes)
      throw InputError("The edits have made the rig larger than one message may be. Split it.");
    BlobSizes sizes;
    for (const v1::Node& node : nodes) sizes.add(node);
    return sizes;
  }

  void publish() {
    std::unique_lock lock(versions_mutex_);
    if (!waiting_ && running_.stop_possible()) {
      alarm_ = std::make_unique<grpc::Alarm>();
      alarm_->Set(running_since_ + kOutdatedGrace, [outdated = running_](bool is_due) mutable {
        if (is_due) outdated.request_stop();
      });
    }
    waiting_ = std::make_unique<Version>(Version{edits_, current_, intake_.blobs()});
    lock.unlock();
    request_solve();
  }

  [[nodiscard]] bool takes_turns() const override { return true; }

  bool solve() override {
    // Read first: once it is set, no edit can follow the one that is taken.
    const bool is_last = is_closed_;
    std::unique_lock lock(versions_mutex_);
    std::unique_ptr<Version> version = std::move(waiting_);
    if (version) running_ = version->stop;
    running_since_ = std::chrono::system_clock::now();
    lock.unlock();
    if (version) answer(std::move(version));
    lock.lock();
    running_ = std::stop_source(std::nostopstate);
    lock.unlock();
    if (is_last) finish();
    return false;
  }

  void answer(std::unique_ptr<Version> version) {
    const Clock::time_point began = Clock::now();
    const std::stop_callback ends_with_call(
        stop(), [own = version->stop]() mutable { own.request_stop(); });
    v1::PreviewResponse response;
    response.set_edit(version->edit);
    try {
      version->plan = std::make_unique<Plan>(std::move(version->start));
      require_static(*version->plan);
      version->evaluator = std::make_unique<Evaluator>(
          *version->plan, version->blobs, resources_.bindings, version->stop.get_token());
      if (solved_) version->evaluator->inherit(*solved_->evaluator);
      solved_ = std::move(version);
      const double time = solved_->plan->frames().front();
      solved_->evaluator->evaluate(time, [](int /*step*/) {});
      wire::Blobs arrays = last_frame();
      arrays.insert(solved_->blobs.begin(), solved_->blobs.end());
      *response.mutable_frame() = solved_->evaluator->frame(time, arrays);
      record_.count_frame(began);
      // By now the client may have dropped this rig's arrays, so none count as known.
      send_frame(std::move(response), arrays, {});
    } catch (const Cancelled&) {
      return;  // For a later edit, which is answered instead.
    } catch (const std::exception&) {
      const grpc::Status status = current_status();
      response.mutable_failure()->set_code(status.error_code());
      response.mutable_failure()->set_message(status.error_message());
      send(std::move(response));
    }
  }

  // Of the reading side.
  v1::BakeRequest::Start current_;
  bool has_started_ = false;
  std::uint64_t edits_ = 0;
  std::atomic<bool> is_closed_ = false;

  std::mutex versions_mutex_;
  std::unique_ptr<Version> waiting_;
  std::stop_source running_{std::nostopstate};
  std::chrono::system_clock::time_point running_since_;
  std::unique_ptr<grpc::Alarm> alarm_;

  std::unique_ptr<Version> solved_;  // Of the worker.
};

}  // namespace

grpc::ServerBidiReactor<v1::PreviewRequest, v1::PreviewResponse>* open_preview(
    grpc::CallbackServerContext& context, Resources& resources) {
  return std::make_shared<PreviewStream>(context, resources)->open();
}

}  // namespace sinew::server
