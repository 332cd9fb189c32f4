#include "client/job/clips/joint_names.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "client/formats/text.h"

namespace sinew::job {
namespace {

using NameList = std::vector<std::string>;

NameList plain_names(NameList names) {
  std::ranges::transform(names, names.begin(), plain_name);
  return names;
}

/// Such as "mixamorig", "bip01" or "def".
NameList without_usual_prefix(NameList names) {
  std::string prefix;
  while (true) {
    std::array<std::size_t, 256> counts{};
    for (const std::string& name : names) {
      if (name.size() > prefix.size() && name.starts_with(prefix))
        ++counts[static_cast<unsigned char>(name[prefix.size()])];
    }
    const auto* most = std::ranges::max_element(counts);
    if (*most < 3 || 3 * *most < 2 * names.size()) break;
    prefix += static_cast<char>(most - counts.data());
  }
  for (std::string& name : names) {
    // "joint1" is not "bone1".
    if (name.starts_with(prefix) &&
        name.find_first_not_of("0123456789", prefix.size()) != name.npos)
      name.erase(0, prefix.size());
  }
  return names;
}

/// Pairs those that are still free, and alone on each side with their key.
void pair_by_keys(const NameList& keys, const NameList& other_keys, std::vector<int>& matches) {
  std::vector<bool> is_taken(other_keys.size());
  std::map<std::string, std::array<std::vector<int>, 2>> sides;
  for (int k = 0; k < std::ssize(keys); ++k) {
    if (matches[k] >= 0) {
      is_taken[matches[k]] = true;
    } else {
      sides[keys[k]][0].push_back(k);
    }
  }
  for (int k = 0; k < std::ssize(other_keys); ++k) {
    if (!is_taken[k]) sides[other_keys[k]][1].push_back(k);
  }
  for (const auto& [key, both] : sides) {
    if (!key.empty() && both[0].size() == 1 && both[1].size() == 1)
      matches[both[0][0]] = both[1][0];
  }
}

}  // namespace

std::string plain_name(const std::string& name) {
  std::string plain = formats::lower_case(name.substr(name.find_last_of(":|/") + 1));
  std::erase_if(plain, [](unsigned char c) { return std::ispunct(c) != 0 || c == ' '; });
  return plain;
}

std::vector<int> match_names(const NameList& names, const NameList& others) {
  std::vector<int> matches(names.size(), -1);
  pair_by_keys(names, others, matches);
  pair_by_keys(plain_names(names), plain_names(others), matches);
  pair_by_keys(without_usual_prefix(plain_names(names)), without_usual_prefix(plain_names(others)),
               matches);
  return matches;
}

}  // namespace sinew::job
