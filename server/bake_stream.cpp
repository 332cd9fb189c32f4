#include "server/evaluator.h"
#include "server/stream.h"

namespace sinew::server {
namespace {

class BakeStream final : public Stream<v1::BakeRequest, v1::BakeResponse> {
 public:
  BakeStream(grpc::CallbackServerContext& context, Resources& resources)
      : Stream("Bake", context, resources, resources.bakes, resources.bake_workers) {}

  void drain() override {}

 private:
  Next receive(v1::BakeRequest& request) override {
    if (plan_) {
      intake_.add(request.chunk());
      return solve_if_complete();
    }
    if (!request.has_start()) throw InputError("The first message of a bake must be its start.");
    const std::size_t rig_bytes = request.start().rig().ByteSizeLong();
    plan_ = std::make_unique<Plan>(std::move(*request.mutable_start()));
    return admit(rig_bytes, plan_->blob_sizes(), /*must_fit_quota=*/false);
  }

  Next on_admitted() override {
    v1::BakeResponse response;
    *response.mutable_missing() = intake_.ask_for(plan_->blob_sizes());
    send(std::move(response));
    return solve_if_complete();
  }

  Next solve_if_complete() {
    if (!intake_.is_complete()) return Next::kRead;
    request_solve();
    return Next::kStopReading;
  }

  void receive_end() override {
    throw InputError("The stream ended before the rig and all its arrays had come.");
  }

  [[nodiscard]] bool is_interactive() const override { return false; }

  void solve(const std::stop_token& stop) override {
    began_ = Clock::now();
    if (!evaluator_)
      evaluator_ = std::make_unique<Evaluator>(*plan_, intake_.blobs(), resources_.bindings, stop);
    const double time = plan_->frames()[frames_done_];
    evaluator_->evaluate(time, [&](int step) { begin_step(step); });
    arrays_ = last_frame_.empty() ? intake_.blobs() : last_frame_;
    frame_ = evaluator_->frame(time, arrays_);
  }

  bool deliver() override {
    const bool is_last = ++frames_done_ == plan_->frames().size();
    if (is_last) evaluator_ = nullptr;  // Before a client in this process makes its own copies.
    record_.count_frame(began_);
    v1::BakeResponse response;
    *response.mutable_frame() = std::move(frame_);
    send_frame(std::move(response), std::exchange(arrays_, {}), intake_.blobs());
    if (is_last) finish();
    return !is_last;
  }

  void fail() override { throw; }

  void forget() override {
    evaluator_ = nullptr;
    arrays_.clear();
  }

  void begin_step(int step) {
    const v1::Node& node = *plan_->steps()[step].node;
    running_node_ = node.name();
    if (node.has_upload()) return;
    const double done =
        static_cast<double>(frames_done_) + step / static_cast<double>(plan_->steps().size());
    update_progress([&] {
      // A frame that was set back begins again, but its progress does not.
      progress_.set_fraction(
          std::max(progress_.fraction(), done / static_cast<double>(plan_->frames().size())));
      progress_.set_node(node.name());
      progress_.clear_waiting();
      return true;
    });
  }

  void tell_waiting(std::string_view for_what) override {
    update_progress(
        [&] { return std::exchange(*progress_.mutable_waiting(), for_what) != for_what; });
  }

  void on_resumed() override { tell_waiting(""); }

  /// Sends the progress if `change` returns true.
  template <class Change>
  void update_progress(const Change& change) {
    const heap::PayerScope unmetered(nullptr);
    const std::lock_guard lock(progress_mutex_);
    if (!change()) return;
    v1::BakeResponse response;
    *response.mutable_progress() = progress_;
    send(std::move(response));
  }

  std::unique_ptr<const Plan> plan_;
  std::unique_ptr<Evaluator> evaluator_;
  std::size_t frames_done_ = 0;
  Clock::time_point began_;
  v1::Frame frame_;
  wire::Blobs arrays_;  // Of that frame, and maybe more.

  std::recursive_mutex progress_mutex_;  // Sending may start a job, and say that it waits.
  v1::Progress progress_;
};

}  // namespace

grpc::ServerBidiReactor<v1::BakeRequest, v1::BakeResponse>* open_bake(
    grpc::CallbackServerContext& context, Resources& resources) {
  return std::make_shared<BakeStream>(context, resources)->open();
}

}  // namespace sinew::server
