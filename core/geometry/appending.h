#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "core/geometry/geometry.h"

namespace sinew {

/// Adds the values of `part` to `all`, which has the same type. `label_numbers` holds the number of
/// each label of `all`, and both gain those that are new.
inline void append_values(Attribute part, Attribute& all,
                          std::map<std::string, int>& label_numbers) {
  if (!part.labels.empty()) {
    std::vector<std::int32_t> numbers;
    numbers.reserve(part.labels.size());
    for (const std::string& label : part.labels) {
      const auto [found, is_new] =
          label_numbers.emplace(label, static_cast<int>(all.labels.size()));
      if (is_new) all.labels.push_back(label);
      numbers.push_back(found->second);
    }
    for (int& value : std::get<std::vector<std::int32_t>>(part.values)) value = numbers[value];
  }
  std::visit(
      [&]<class Values>(Values& values) {
        const auto& more = std::get<Values>(part.values);
        values.insert(values.end(), more.begin(), more.end());
      },
      all.values);
}

}  // namespace sinew
