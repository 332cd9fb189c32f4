#pragma once

#include <string>
#include <vector>

#include "sinew/v1/options.pb.h"
#include "sinew/v1/rig.pb.h"

// The kinds of node are the members of `Node.kind`, and their messages' annotations describe them.
namespace sinew::wire {

/// Of the kinds that servers run, such as "profile_mover".
[[nodiscard]] std::vector<std::string> kind_names();

/// Null for a node that has no kind, or one that only clients know.
[[nodiscard]] const v1::NodeKind* kind_of(const v1::Node& node);

/// The message of the node's own kind, which it must have.
[[nodiscard]] const google::protobuf::Message& parameters_of(const v1::Node& node);

/// Of a node that servers run. Throws InputError if they are layers that are not rightly named.
[[nodiscard]] std::vector<std::string> output_names(const v1::Node& node);

/// The input that this output is, with new points. Null if there is none. Empty means the first.
[[nodiscard]] const v1::Input* deformed_input(const v1::Node& node, const std::string& output);

}  // namespace sinew::wire
