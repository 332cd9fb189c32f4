#pragma once

#include <map>
#include <vector>

#include "client/formats/gltf/json.h"

// The items of a document's lists, such as "meshes", refer to each other by number.
namespace sinew::formats::gltf {

/// False if it has an extension that may hold such numbers in places that Sinew does not know.
[[nodiscard]] bool can_renumber(const Json& json, std::string_view list);

/// For each item, whether anything refers to it.
[[nodiscard]] std::vector<bool> used_items(Json& json, std::string_view list);

/// Removes the others, and renumbers. Only lists of nodes may still refer to one that is removed.
void keep_items(Json& json, const char* list, const std::vector<bool>& is_kept);

/// Removes what falls out of use between its construction and `prune`. What was unused stays.
class Pruner {
 public:
  explicit Pruner(Json& json);
  void prune();

 private:
  void prune_nodes();

  Json& json_;
  std::vector<bool> had_mesh_;
  std::map<std::string_view, std::vector<bool>> was_used_;
};

}  // namespace sinew::formats::gltf
