#include "client/formats/alembic/reading/instances.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "client/formats/alembic/archive/values.h"
#include "core/geometry/errors.h"

namespace sinew::formats::alembic {
namespace {

constexpr std::uint64_t kMostCopiedBytes = std::uint64_t{1} << 30;

bool is_instance(const Object& object) { return value_in(object.metadata, "isInstance") == "1"; }

std::uint64_t bytes_in(const Property& property) {
  std::uint64_t bytes = sizeof property + property.name.size() + property.metadata.size();
  for (const Property& child : property.children) bytes += bytes_in(child);
  return bytes;
}

class Instances {
 public:
  explicit Instances(const Archive& archive) : archive_(archive) {}

  /// Finds the source of each instance, and adds up what the copies would take.
  void survey(const Object& object, int depth, bool is_copy) {
    if (depth > kMostDepth) archive_.file->fail("an instance is of an object that holds it");
    if (is_copy) {
      bytes_ +=
          sizeof object + object.name.size() + object.metadata.size() + bytes_in(object.properties);
    }
    if (bytes_ > kMostCopiedBytes) {
      throw InputError(fmt::format("{}: its instances stand for too many objects. Export fewer.",
                                   archive_.file->name()));
    }
    if (is_instance(object)) return survey(source_of(object), depth + 1, true);
    for (const Object& child : object.children) survey(child, depth + 1, is_copy);
  }

  [[nodiscard]] bool are_any() const { return !sources_.empty(); }

  [[nodiscard]] Object expanded(const Object& object) const {
    if (is_instance(object)) {
      Object copy = expanded(*sources_.at(&object));
      copy.name = object.name;
      return copy;
    }
    Object copy{object.name, object.metadata, object.properties};
    for (const Object& child : object.children) copy.children.push_back(expanded(child));
    return copy;
  }

 private:
  const Object& source_of(const Object& instance) {
    const Object*& source = sources_[&instance];
    if (source != nullptr) return *source;
    const std::string path = first_string(instance.properties.find(".instanceSource"));
    source = &archive_.top;
    for (std::size_t start = 0; source != nullptr && start < path.size();) {
      const std::size_t end = std::min(path.find('/', start), path.size());
      if (end > start) source = child_of(*source, path.substr(start, end - start));
      start = end + 1;
    }
    if (source == nullptr || source == &archive_.top)
      archive_.file->fail(fmt::format("it lacks \"{}\", an instance's source", printable(path)));
    return *source;
  }

  const Object* child_of(const Object& parent, const std::string& name) {
    auto& children = children_[&parent];
    if (children.empty()) {
      for (const Object& child : parent.children) children.emplace(child.name, &child);
    }
    const auto found = children.find(name);
    return found == children.end() ? nullptr : found->second;
  }

  const Archive& archive_;
  std::uint64_t bytes_ = 0;
  std::map<const Object*, const Object*> sources_;
  std::map<const Object*, std::map<std::string_view, const Object*>> children_;
};

}  // namespace

void expand_instances(Archive& archive) {
  Instances instances(archive);
  instances.survey(archive.top, 0, false);
  if (instances.are_any()) archive.top = instances.expanded(archive.top);
}

}  // namespace sinew::formats::alembic
