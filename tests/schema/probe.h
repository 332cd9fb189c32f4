#pragma once

#include <map>
#include <set>
#include <string>

#include "client/cpp/rig.h"

namespace sinew::test {

/// What came of changing a field. Of several tries, the greatest counts. So a refusal of one odd
/// value does not excuse ignoring the rest.
enum class Effect { kRefused, kIgnored, kActs };

/// All a message's fields, and those within them, by names such as "beneath.weight".
[[nodiscard]] std::map<std::string, const google::protobuf::FieldDescriptor*> leaf_fields(
    const google::protobuf::Descriptor& type);

/// By the names of fields.
struct Findings {
  /// A number is tried again as a track, under its name with " keys" added.
  std::map<std::string, Effect> effects;
  /// The numbers that act, and give the same bytes when unset as at the default that they declare.
  std::set<std::string> true_defaults;
};

/// Changes each field of `node` in turn, and sees whether the rig's outputs or figures change at
/// `frame`. Only the members of lists and oneofs that the node has are entered. Throws if the rig
/// as it is cannot be solved.
[[nodiscard]] Findings probe_fields(const client::Rig& rig, const std::string& node, double frame);

}  // namespace sinew::test
