#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <typeinfo>
#include <vector>

#include "core/geometry/report.h"
#include "server/nodes/cache.h"
#include "sinew/v1/rig.pb.h"
#include "wire/timeline.h"
#include "wire/values.h"

namespace sinew::server {

/// What a node returns from `NodeResult run(const v1::ItsMessage&, Context&)`, which is declared
/// for it in the generated dispatch.h. Its tracks are applied, and its numbers are in range.
struct NodeResult {
  std::vector<std::shared_ptr<const Value>> outputs;  ///< In the order that its message lists.
  Report report;

  [[nodiscard]] std::size_t byte_size() const;
};

template <class... Outputs>
NodeResult result_of(Outputs... outputs) {
  return {{std::make_shared<const Value>(std::move(outputs))...}, {}};
}

[[nodiscard]] NodeResult result_of_each(std::vector<Geometry> outputs);

/// What stays the same throughout a bake.
struct Environment {
  const wire::Blobs& blobs;
  Cache& bindings;
  std::stop_token stop;
  double frames_per_second;
};

/// A rig at one time. A node runs when its value is first wanted.
class FrameEvaluation {
 public:
  virtual ~FrameEvaluation() = default;

  [[nodiscard]] virtual double frame() const = 0;
  /// Of everything that the value is made from.
  [[nodiscard]] virtual std::string hash(const v1::Input& input) = 0;
  /// It lasts as long as this.
  [[nodiscard]] virtual const Value& value(const v1::Input& input) = 0;
  /// Of the node and all that decides it up to `frame`, whatever its files are called.
  [[nodiscard]] virtual std::string fingerprint(const v1::Node& node, double frame) const = 0;
  [[nodiscard]] virtual wire::AnimationStart animation_start(const v1::Node& node) const = 0;
  /// The same rig at another time. It must not outlive this.
  [[nodiscard]] virtual std::shared_ptr<FrameEvaluation> at(double frame) = 0;
};

/// What a running node can reach: its inputs, the binding cache, and whether to stop.
class Context {
 public:
  /// `node` still has its tracks.
  Context(const v1::Node& node, std::shared_ptr<FrameEvaluation> evaluation,
          const Environment& environment)
      : node_(node), evaluation_(std::move(evaluation)), environment_(environment) {}

  [[nodiscard]] const Value& value(const v1::Input& input) const {
    return evaluation_->value(input);
  }
  /// Each throws InputError if the input is of another sort.
  [[nodiscard]] const Geometry& geometry(const v1::Input& input) const;
  [[nodiscard]] const Image& image(const v1::Input& input) const;
  [[nodiscard]] const Document& document(const v1::Input& input) const;
  [[nodiscard]] const Character& character(const v1::Input& input) const;
  [[nodiscard]] const implicit::Field& field(const v1::Input& input) const;
  /// A pose of `rest`, whose elements and attributes it is given if it has points alone.
  [[nodiscard]] const Geometry& pose_of(const Geometry& rest, const v1::Input& input);
  /// Null for an optional input that is not connected.
  [[nodiscard]] const Geometry* optional_geometry(const v1::Input& input) const;

  [[nodiscard]] const std::string& node_name() const { return node_.name(); }
  [[nodiscard]] const wire::Blobs& blobs() const { return environment_.blobs; }
  [[nodiscard]] const std::stop_token& stop() const { return environment_.stop; }

  [[nodiscard]] Cache& cache() const { return environment_.bindings; }

  // These are only for a kind whose message says `reads_time`.
  [[nodiscard]] double frame() const { return evaluation_->frame(); }
  [[nodiscard]] double frames_per_second() const { return environment_.frames_per_second; }
  [[nodiscard]] double seconds() const { return (frame() - 1) / frames_per_second(); }
  /// The node with its tracks applied, and run on at their slopes for `ahead` frames.
  [[nodiscard]] v1::Node node(double ahead = 0) const;
  [[nodiscard]] const auto& tracks() const { return node_.tracks(); }
  [[nodiscard]] std::string fingerprint(double until) const {
    return evaluation_->fingerprint(node_, until);
  }
  [[nodiscard]] wire::AnimationStart animation_start() const {
    return evaluation_->animation_start(node_);
  }
  /// The same node in another frame. Throws InputError if that is not finite.
  [[nodiscard]] Context at(double frame) const;

  /// What `make` returns, from the cache if its type has been made from the same `inputs` before,
  /// by any node of any rig. They may be Inputs, lists of messages that hold Inputs, numbers and
  /// text. `make` must read nothing else. The result lasts as long as this.
  template <class Make, class... Inputs>
  const auto& bind(const Make& make, const Inputs&... inputs) {
    return cached((key_of(inputs) + ...), make);
  }

  /// For a node that is all set-up: keeps its whole result, by all its inputs and parameters.
  NodeResult remember(const std::function<NodeResult()>& make);

  /// The hashes of the Inputs within it.
  [[nodiscard]] std::string key_of(const google::protobuf::Message& message) const;

 private:
  [[nodiscard]] static std::string key_of(const std::string& text) { return wire::sha256(text); }
  [[nodiscard]] static std::string key_of(double number);
  template <class Message>
  [[nodiscard]] std::string key_of(const google::protobuf::RepeatedPtrField<Message>& list) const {
    std::string key = key_of(list.size());
    for (const Message& message : list) key += key_of(message);
    return key;
  }

  template <class Make, class Made = std::invoke_result_t<Make>>
  const Made& cached(const std::string& hashes, const Make& make) {
    const auto make_item = [&] {
      auto made = std::make_shared<const Made>(make());
      return Cache::Item{made, made->byte_size()};
    };
    in_use_.push_back(
        environment_.bindings.find_or_make(typeid(Made).name() + hashes, make_item, stop()));
    return *static_cast<const Made*>(in_use_.back().get());
  }

  const v1::Node& node_;
  std::shared_ptr<FrameEvaluation> evaluation_;
  const Environment& environment_;
  std::vector<std::shared_ptr<const void>> in_use_;
};

}  // namespace sinew::server
