#include <fmt/format.h>
#include <grpcpp/alarm.h>

#include "server/evaluator.h"
#include "server/limits.h"
#include "server/stream.h"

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
  /// The rig after some number of edits.
  struct Version {
    std::uint64_t edit;
    v1::BakeRequest::Start start;
    wire::Blobs blobs;
  };
  /// What is made from one.
  struct Solution {
    std::shared_ptr<const Version> version;
    std::unique_ptr<Plan> plan;
    std::unique_ptr<Evaluator> evaluator;
  };

  Next receive(v1::PreviewRequest& request) override {
    if (!intake_.is_complete()) {
      intake_.add(request.chunk());
      return publish_if_complete();
    }
    if (has_started_ ? !request.has_edit() : !request.has_start())
      throw InputError("A preview is one start and then edits, each followed by its arrays.");
    if (has_started_) ++edits_;
    wanted_ = apply(has_started_ ? *request.mutable_edit() : *request.mutable_start());
    // Other previews may keep their uploads for hours, so it does not wait for those.
    return admit(current_.ByteSizeLong(), wanted_, /*must_fit_quota=*/true);
  }

  Next on_admitted() override {
    if (std::exchange(has_started_, true)) {
      intake_.expect(wanted_);
    } else {
      v1::PreviewResponse response;
      *response.mutable_missing() = intake_.ask_for(wanted_);
      send(std::move(response));
    }
    return publish_if_complete();
  }

  void receive_end() override {
    if (!has_started_ || !intake_.is_complete())
      throw InputError("The stream ended before the rig and all its arrays had come.");
    is_closed_ = true;
    memory_.forget_need();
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
    if (std::cmp_greater(current_.ByteSizeLong(), resources_.most_message_bytes()))
      throw InputError("The edits have made the rig larger than one message may be. Split it.");
    BlobSizes sizes;
    for (const v1::Node& node : nodes) sizes.add(node);
    return sizes;
  }

  Next publish_if_complete() {
    if (!intake_.is_complete()) return Next::kRead;
    std::unique_lock lock(versions_mutex_);
    if (!waiting_ && running_.stop_possible()) {
      alarm_ = std::make_unique<grpc::Alarm>();
      alarm_->Set(running_since_ + kOutdatedGrace, [outdated = running_](bool is_due) mutable {
        if (is_due) outdated.request_stop();
      });
    }
    waiting_ = std::make_shared<const Version>(Version{edits_, current_, intake_.blobs()});
    lock.unlock();
    memory_.forget_need();
    request_solve();
    return Next::kRead;
  }

  [[nodiscard]] bool is_interactive() const override { return true; }

  void solve(const std::stop_token& stop) override {
    began_ = Clock::now();
    // Read first: once it is set, no edit can follow the one that is taken.
    is_last_ = is_closed_;
    std::stop_source outdated;
    std::unique_lock lock(versions_mutex_);
    if (waiting_) unanswered_ = std::move(waiting_);
    running_ = outdated;
    running_since_ = std::chrono::system_clock::now();
    lock.unlock();
    if (!unanswered_) return;

    const std::stop_callback ends_with_frame(stop, [&] { outdated.request_stop(); });
    Solution next{unanswered_, std::make_unique<Plan>(unanswered_->start)};
    require_static(*next.plan);
    next.evaluator = std::make_unique<Evaluator>(*next.plan, unanswered_->blobs,
                                                 resources_.bindings, outdated.get_token());
    if (solution_) next.evaluator->inherit(*solution_->evaluator);
    const Solution& solution = solution_.emplace(std::move(next));
    const double time = solution.plan->frames().front();
    solution.evaluator->evaluate(
        time, [&](int step) { running_node_ = solution.plan->steps()[step].node->name(); });
    wire::Blobs arrays = last_frame_;
    arrays.insert(unanswered_->blobs.begin(), unanswered_->blobs.end());
    frame_ = solution.evaluator->frame(time, arrays);
    arrays_ = std::move(arrays);
  }

  bool deliver() override {
    if (unanswered_) {
      record_.count_frame(began_);
      v1::PreviewResponse response;
      response.set_edit(unanswered_->edit);
      *response.mutable_frame() = std::move(frame_);
      // By now the client may have dropped this rig's arrays, so none count as known.
      send_frame(std::move(response), std::exchange(arrays_, {}), {});
    }
    end_answer();
    return false;
  }

  void fail() override {
    const grpc::Status status = current_status();
    // A solve is cancelled for a later edit, which is answered instead.
    if (unanswered_ && status.error_code() != grpc::StatusCode::CANCELLED) {
      v1::PreviewResponse response;
      response.set_edit(unanswered_->edit);
      response.mutable_failure()->set_code(status.error_code());
      response.mutable_failure()->set_message(status.error_message());
      response.mutable_failure()->mutable_fault()->ParseFromString(status.error_details());
      send(std::move(response));
    }
    end_answer();
  }

  void end_answer() {
    unanswered_ = nullptr;
    std::unique_lock lock(versions_mutex_);
    running_ = std::stop_source(std::nostopstate);
    lock.unlock();
    if (is_last_) finish();
  }

  void forget() override { solution_.reset(); }

  // Of the reading side.
  v1::BakeRequest::Start current_;
  BlobSizes wanted_;
  bool has_started_ = false;
  std::uint64_t edits_ = 0;
  std::atomic<bool> is_closed_ = false;

  std::mutex versions_mutex_;
  std::shared_ptr<const Version> waiting_;
  std::stop_source running_{std::nostopstate};
  std::chrono::system_clock::time_point running_since_;
  std::unique_ptr<grpc::Alarm> alarm_;

  // Of the worker.
  std::shared_ptr<const Version> unanswered_;
  std::optional<Solution> solution_;
  Clock::time_point began_;
  v1::Frame frame_;
  wire::Blobs arrays_;  // Of that frame, and maybe more.
  bool is_last_ = false;
};

}  // namespace

grpc::ServerBidiReactor<v1::PreviewRequest, v1::PreviewResponse>* open_preview(
    grpc::CallbackServerContext& context, Resources& resources) {
  return std::make_shared<PreviewStream>(context, resources)->open();
}

}  // namespace sinew::server
