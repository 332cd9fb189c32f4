#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/cpp/rig.h"

namespace sinew::test {

/// What came of changing a field. Of several tries, the greatest counts. So a refusal of one odd
/// value does not excuse ignoring the rest.
enum class Effect { kRefused, kIgnored, kActs };

/// The names of all a message's fields, and of those within them, such as "beneath.weight".
[[nodiscard]] std::vector<std::string> field_names(const google::protobuf::Descriptor& type);

/// Changes each field of `node` in turn, and sees whether the rig's outputs or figures change at
/// `frame`. A number is tried again as a track, under its name with " keys" added. Only the members
/// of lists and oneofs that the node has are entered. Throws if the rig as it is cannot be solved.
[[nodiscard]] std::map<std::string, Effect> probe_fields(const client::Rig& rig,
                                                         const std::string& node, double frame);

}  // namespace sinew::test
