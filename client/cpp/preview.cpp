#include "client/cpp/preview.h"

#include <fmt/format.h>

#include <atomic>
#include <set>

#include "client/cpp/exchange.h"
#include "sinew/v1/service.grpc.pb.h"
#include "wire/messages.h"
#include "wire/parameters.h"

namespace sinew::client {
namespace {

std::set<std::string> arrays_of(const v1::Rig& rig) {
  std::set<std::string> hashes;
  for (const v1::Blob* blob : wire::find_all<v1::Blob>(rig)) {
    if (blob->size_bytes() > 0) hashes.insert(blob->sha256());
  }
  return hashes;
}

}  // namespace

struct Preview::State {
  State(const Client& client, Rig given)
      : rig(std::move(given)), stub(client.channel()), stream(stub.Preview(&context)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    context.TryCancel();
    if (!status) stream->Finish();
  }

  void read(v1::PreviewResponse& response) {
    if (!status && stream->Read(&response)) return;
    if (!status) status = stream->Finish();
    throw_unless_ok(*status, fault_of(context));
    throw Unavailable("The preview has ended.");
  }

  void receive_answer() {
    do {
      read(answer);
      if (answer.has_chunk()) assembler.add(*answer.mutable_chunk());
    } while (!answer.has_frame() && !answer.has_failure());
    if (answer.has_frame()) frame = assembler.finish(answer.frame(), {});
    has_answer = true;
  }

  [[nodiscard]] const Frame& checked_frame() const {
    const auto& failure = answer.failure();
    throw_unless_ok({static_cast<grpc::StatusCode>(failure.code()), failure.message()},
                    failure.fault());
    return frame;
  }

  // Of the editing side.
  Rig rig;
  std::set<std::string> arrays = arrays_of(rig.message);
  std::atomic<std::uint64_t> edits = 0;

  v1::SinewService::Stub stub;
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<v1::PreviewRequest, v1::PreviewResponse>> stream;

  // Of the waiting side.
  std::optional<grpc::Status> status;
  FrameAssembler assembler;
  v1::PreviewResponse answer;
  bool has_answer = false;
  Frame frame;
};

Preview::Preview(const Client& client, Rig rig, const std::vector<std::string>& outputs,
                 double time)
    : state_(std::make_unique<State>(client, std::move(rig))) {
  v1::PreviewRequest request;
  *request.mutable_start()->mutable_rig() = state_->rig.message;
  request.mutable_start()->mutable_outputs()->Assign(outputs.begin(), outputs.end());
  request.mutable_start()->set_time(time);
  require_sendable(request);
  state_->stream->Write(request);
  v1::PreviewResponse response;
  state_->read(response);
  for (const std::string& hash : response.missing().sha256())
    send_array<v1::PreviewRequest>(hash, state_->rig.blobs, *state_->stream);
  state_->rig.blobs.clear();
}

Preview::~Preview() = default;

std::uint64_t Preview::upload(const std::string& node, const Value& value) {
  Rig edit;
  edit.upload(node, value);
  return replace({edit.node(node)}, edit.blobs);
}

std::uint64_t Preview::set(const std::string& node, const std::string& parameter,
                           const std::string& value) {
  if (!state_->rig.has_node(node)) throw InputError(fmt::format("The rig has no node {:?}.", node));
  v1::Node edited = state_->rig.node(node);
  wire::override_parameter(edited, parameter, value);
  return replace({edited});
}

std::uint64_t Preview::set_time(double time) {
  v1::PreviewRequest request;
  request.mutable_edit()->set_time(time);
  state_->stream->Write(request);
  return ++state_->edits;
}

std::uint64_t Preview::replace(const std::vector<v1::Node>& nodes, const wire::Blobs& blobs) {
  v1::PreviewRequest request;
  request.mutable_edit()->mutable_nodes()->Assign(nodes.begin(), nodes.end());
  require_sendable(request);
  Rig edited = state_->rig;
  for (const v1::Node& node : nodes) edited.node(node.name()) = node;
  std::set<std::string> arrays = arrays_of(edited.message);
  std::vector<std::string> added;
  std::ranges::set_difference(arrays, state_->arrays, std::back_inserter(added));
  if (!std::ranges::all_of(added, [&](const std::string& hash) { return blobs.contains(hash); }))
    throw InputError("The edit refers to an array that it does not hold.");
  state_->rig = std::move(edited);
  state_->arrays = std::move(arrays);
  const std::uint64_t number = ++state_->edits;
  state_->stream->Write(request);
  for (const std::string& hash : added)
    send_array<v1::PreviewRequest>(hash, blobs, *state_->stream);
  return number;
}

Preview::Answer Preview::next() {
  state_->receive_answer();
  return {state_->answer.edit(), state_->checked_frame()};
}

Frame Preview::latest() {
  const std::uint64_t wanted = state_->edits;
  while (!state_->has_answer || state_->answer.edit() < wanted) state_->receive_answer();
  return state_->checked_frame();
}

}  // namespace sinew::client
