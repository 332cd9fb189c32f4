#include "core/geometry/object_paths.h"

#include <algorithm>
#include <map>
#include <set>

namespace sinew {
namespace {

void label_whole_object(Geometry& object, const char* attribute, std::string label) {
  const Domain domain = object.kind == Kind::kPoints ? Domain::kPoint : Domain::kElement;
  object.set_attribute(
      {attribute, domain, 1, std::vector<std::int32_t>(object.count(domain)), {std::move(label)}});
}

std::string last_name_in(const std::string& path) { return path.substr(path.rfind('/') + 1); }

class ObjectNamer {
 public:
  explicit ObjectNamer(std::span<Geometry* const> objects) {
    for (const Geometry* object : objects) {
      ++last_names_[last_name_in(object_paths(*object).at(0))];
      if (const Attribute* own = object->find_attribute("object")) {
        for (const std::string& label : std::set(own->labels.begin(), own->labels.end()))
          ++labels_[label];
      }
    }
    for (const auto& [label, uses] : labels_) {
      if (uses == 1) taken_[label] = 1;
    }
  }

  void name(Geometry& object) {
    const std::string path = object_paths(object).at(0);
    const auto is_shared = [&](const std::string& label) { return labels_.at(label) > 1; };
    const Attribute* own = object.find_attribute("object");
    if (own != nullptr && std::ranges::none_of(own->labels, is_shared)) return;
    if (own != nullptr && own->labels.size() > 1) {
      Attribute renamed = *own;
      for (std::string& label : renamed.labels) {
        if (!is_shared(label)) continue;
        if (!label.starts_with('/')) label.insert(0, "/");
        label.insert(0, path);
        label = take(label);
      }
      return object.set_attribute(std::move(renamed));
    }
    if (own != nullptr) {
      label_whole_object(object, kObjectPaths,
                         object.find_attribute(kObjectPaths)->labels[0] + '\n' + own->labels[0]);
    }
    const std::string last = last_name_in(path);
    const bool is_plain = last_names_.at(last) == 1 && !taken_.contains(last);
    label_whole_object(object, "object", take(is_plain ? last : path));
  }

 private:
  /// The instances of one object have one path, so they are numbered.
  std::string take(const std::string& wanted) {
    std::string name = wanted;
    while (!taken_.try_emplace(name, 1).second)
      name = wanted + '_' + std::to_string(++taken_[wanted]);
    return name;
  }

  // How many objects have each.
  std::map<std::string, int> last_names_;
  std::map<std::string, int> labels_;
  std::map<std::string, int> taken_;
};

}  // namespace

void set_object_path(Geometry& object, const std::string& path,
                     const std::vector<std::string>& other_names) {
  std::string label = path;
  for (const std::string& name : other_names) label += '\n' + name;
  label_whole_object(object, kObjectPaths, std::move(label));
}

std::vector<std::string> object_paths(const Geometry& geometry) {
  const Attribute* noted = geometry.find_attribute(kObjectPaths);
  std::vector<std::string> paths = noted != nullptr ? noted->labels : std::vector<std::string>();
  for (std::string& path : paths) path.resize(std::min(path.find('\n'), path.size()));
  return paths;
}

void erase_object_paths(Geometry& geometry) {
  std::erase_if(geometry.attributes, [](const Attribute& own) { return own.name == kObjectPaths; });
}

void name_objects_apart(std::span<Geometry* const> objects) {
  ObjectNamer namer(objects);
  for (Geometry* object : objects) namer.name(*object);
}

}  // namespace sinew
