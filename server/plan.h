#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/nodes/context.h"
#include "sinew/v1/service.pb.h"
#include "wire/kinds.h"

namespace sinew::server {

/// The arrays that some nodes refer to.
struct BlobSizes {
  std::map<std::string, std::uint64_t> by_hash;
  std::uint64_t total = 0;

  /// Throws InputError if one is wrongly named, or they pass the limit.
  void add(const v1::Node& node);
};

/// A bake request that has been checked, and put in running order.
class Plan {
 public:
  /// Throws InputError, naming the node and the field, if the request breaks a rule or a limit.
  explicit Plan(v1::BakeRequest::Start start);
  Plan(const Plan&) = delete;  // Its steps point into it.
  Plan& operator=(const Plan&) = delete;

  struct Step {
    const v1::Node* node;
    const v1::NodeKind* kind;
  };
  /// One output of one step.
  struct Port {
    int step;
    int output;
  };

  [[nodiscard]] const v1::Rig& rig() const { return start_.rig(); }
  /// The nodes that the wanted outputs need, each after its inputs.
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] Port port(const v1::Input& input) const;
  [[nodiscard]] const std::map<std::string, Port>& outputs() const { return outputs_; }
  [[nodiscard]] const std::vector<double>& frames() const { return frames_; }
  [[nodiscard]] double frames_per_second() const { return wire::frame_rate(rig()); }
  /// Of those nodes.
  [[nodiscard]] const BlobSizes& blob_sizes() const { return blob_sizes_; }

 private:
  void index_nodes();
  void require_output(const v1::Input& input, const std::string& user) const;
  void add_step(const v1::Node& node, std::vector<std::string>& waiting);

  v1::BakeRequest::Start start_;
  std::map<std::string, const v1::Node*> nodes_;
  std::map<std::string, std::vector<std::string>> outputs_of_node_;
  std::map<std::string, int> step_of_node_;
  std::vector<Step> steps_;
  std::map<std::string, Port> outputs_;
  std::vector<double> frames_;
  BlobSizes blob_sizes_;
};

/// Throws InputError if `root` holds a field that is newer than this server, or lacks an input.
void require_understood(const google::protobuf::Message& root, const std::string& owner);

}  // namespace sinew::server
