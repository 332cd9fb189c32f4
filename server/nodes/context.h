#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <typeinfo>
#include <vector>

#include "core/geometry/report.h"
#include "server/nodes/cache.h"
#include "sinew/v1/input.pb.h"
#include "wire/values.h"

namespace sinew::server {

struct NodeResult {
  std::vector<std::shared_ptr<const Value>> outputs;  ///< In the order that its kind lists them.
  Report report;

  [[nodiscard]] std::size_t byte_size() const;
};

template <class... Outputs>
NodeResult result_of(Outputs... outputs) {
  return {{std::make_shared<const Value>(std::move(outputs))...}, {}};
}

[[nodiscard]] NodeResult result_of_each(std::vector<Geometry> outputs);

/// What a running node can reach: its inputs, the binding cache, and whether to stop.
class Context {
 public:
  struct Resolved {
    std::shared_ptr<const Value> value;
    std::string hash;  ///< Of everything that the value was made from.
  };
  using Resolver = std::function<Resolved(const v1::Input&)>;

  Context(Resolver resolve, std::string node_hash, const wire::Blobs& blobs, Cache& bindings,
          std::stop_token stop)
      : resolve_(std::move(resolve)),
        node_hash_(std::move(node_hash)),
        blobs_(blobs),
        bindings_(bindings),
        stop_(std::move(stop)) {}

  /// Each throws InputError if the input is of the other sort.
  [[nodiscard]] const Geometry& geometry(const v1::Input& input) const;
  [[nodiscard]] const Image& image(const v1::Input& input) const;

  [[nodiscard]] const wire::Blobs& blobs() const { return blobs_; }
  [[nodiscard]] const std::stop_token& stop() const { return stop_; }

  /// What `make` returns, from the cache if its type has been made from the same `inputs` before,
  /// by any node of any rig. They may be Inputs, lists of messages that hold
  /// Inputs, and whole numbers. `make` must read nothing else. The result lasts as long as this.
  template <class Make, class... Inputs>
  const auto& bind(const Make& make, const Inputs&... inputs) {
    return cached((key_of(inputs) + ...), make);
  }

  /// For a node that is all set-up: keeps its whole result, by all its inputs and parameters.
  NodeResult remember(const std::function<NodeResult()>& make) { return cached(node_hash_, make); }

 private:
  [[nodiscard]] std::string key_of(const google::protobuf::Message& message) const;
  [[nodiscard]] static std::string key_of(std::int64_t number) {
    return std::to_string(number) + ',';
  }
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
    in_use_.push_back(bindings_.find_or_make(typeid(Made).name() + hashes, make_item, stop_));
    return *static_cast<const Made*>(in_use_.back().get());
  }

  Resolver resolve_;
  std::string node_hash_;
  const wire::Blobs& blobs_;
  Cache& bindings_;
  std::stop_token stop_;
  std::vector<std::shared_ptr<const void>> in_use_;
};

}  // namespace sinew::server
