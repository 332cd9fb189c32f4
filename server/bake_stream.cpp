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
  bool receive(v1::BakeRequest& request) override {
    if (plan_) {
      intake_.add(request.chunk());
    } else {
      if (!request.has_start()) throw InputError("The first message of a bake must be its start.");
      plan_ = std::make_unique<Plan>(std::move(*request.mutable_start()));
      v1::BakeResponse response;
      *response.mutable_missing() = intake_.ask_for(plan_->blob_sizes());
      send(std::move(response));
    }
    if (!intake_.is_complete()) return true;
    request_solve();
    return false;
  }

  void receive_end() override {
    throw InputError("The stream ended before the rig and all its arrays had come.");
  }

  [[nodiscard]] bool takes_turns() const override { return false; }

  bool solve() override {
    const Clock::time_point began = Clock::now();
    if (!evaluator_)
      evaluator_ =
          std::make_unique<Evaluator>(*plan_, intake_.blobs(), resources_.bindings, stop());
    const double time = plan_->frames()[frames_done_];
    evaluator_->evaluate(time, [&](int step) { report_progress(step); });
    v1::BakeResponse response;
    wire::Blobs arrays = frames_done_ == 0 ? intake_.blobs() : last_frame();
    *response.mutable_frame() = evaluator_->frame(time, arrays);
    record_.count_frame(began);
    send_frame(std::move(response), arrays, intake_.blobs());
    if (++frames_done_ < plan_->frames().size()) return true;
    finish();
    return false;
  }

  void report_progress(int step) {
    const v1::Node& node = *plan_->steps()[step].node;
    if (node.has_upload()) return;
    const double done =
        static_cast<double>(frames_done_) + step / static_cast<double>(plan_->steps().size());
    v1::BakeResponse response;
    response.mutable_progress()->set_fraction(done / static_cast<double>(plan_->frames().size()));
    response.mutable_progress()->set_node(node.name());
    send(std::move(response));
  }

  std::unique_ptr<const Plan> plan_;
  std::unique_ptr<Evaluator> evaluator_;
  std::size_t frames_done_ = 0;
};

}  // namespace

grpc::ServerBidiReactor<v1::BakeRequest, v1::BakeResponse>* open_bake(
    grpc::CallbackServerContext& context, Resources& resources) {
  return std::make_shared<BakeStream>(context, resources)->open();
}

}  // namespace sinew::server
