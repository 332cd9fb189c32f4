#pragma once

#include <string>
#include <vector>

namespace sinew::job {

/// For each of `names`, the index of its like among `others`, or -1. Equal names are paired first.
/// The rest may differ in case, punctuation, namespace, and a prefix that most of their list has.
[[nodiscard]] std::vector<int> match_names(const std::vector<std::string>& names,
                                           const std::vector<std::string>& others);

/// In lower case, with no namespace or punctuation: "mixamorig:Left_Arm" gives "leftarm".
[[nodiscard]] std::string plain_name(const std::string& name);

}  // namespace sinew::job
