#include "client/formats/alembic/archive/archive.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

namespace sinew::formats::alembic {
namespace {

/// Calls `visit` with each key and its value.
template <class Visit>
void for_each_entry(std::string_view metadata, const Visit& visit) {
  while (!metadata.empty()) {
    const std::string_view entry = metadata.substr(0, metadata.find(';'));
    if (const std::size_t equals = entry.find('='); equals != std::string_view::npos)
      visit(entry.substr(0, equals), entry.substr(equals + 1));
    metadata.remove_prefix(std::min(entry.size() + 1, metadata.size()));
  }
}

}  // namespace

std::size_t size_of(Pod pod) {
  constexpr std::array<std::size_t, 14> kSizes = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 1, 4};
  return kSizes.at(static_cast<std::size_t>(pod));
}

std::string_view value_in(std::string_view metadata, std::string_view key) {
  std::string_view found;
  for_each_entry(metadata, [&](std::string_view own, std::string_view value) {
    if (own == key) found = value;
  });
  return found;
}

void set_value(Metadata& metadata, std::string_view key, std::string_view value) {
  std::map<std::string_view, std::string_view> entries;
  for_each_entry(metadata,
                 [&](std::string_view own, std::string_view text) { entries[own] = text; });
  entries[key] = value;
  if (value.empty()) entries.erase(key);
  Metadata changed;
  for (const auto& entry : entries)
    changed += fmt::format("{}{}={}", changed.empty() ? "" : ";", entry.first, entry.second);
  metadata = std::move(changed);
}

std::uint32_t SampleList::stored_count() const {
  return changes() ? last_change - first_change + 2 : std::min(count, 1U);
}

Sample SampleList::stored(std::uint32_t place) const {
  if (file == nullptr) return listed.at(place);
  const std::uint64_t each = has_dimensions ? 2 : 1;
  const std::vector<Reference> blocks = file->children(group, place * each, each);
  return {file, blocks.front(), has_dimensions ? blocks.back() : kEmptyBlock};
}

Sample SampleList::operator[](std::uint32_t index) const {
  if (!changes() || index < first_change) return stored(0);
  return stored(std::min(index, last_change) - first_change + 1);
}

void SampleList::push_back(const Sample& sample) {
  if (listed.empty() || sample != listed.back()) {
    if (changes()) {
      listed.resize(count - first_change + 1, Sample(listed.back()));
    } else {
      first_change = count;
    }
    last_change = count;
    listed.push_back(sample);
  }
  ++count;
}

const Property* Property::find(std::string_view child) const {
  const auto found = std::ranges::find(children, child, &Property::name);
  return found == children.end() ? nullptr : &*found;
}

Property* Property::find(std::string_view child) {
  return const_cast<Property*>(std::as_const(*this).find(child));
}

void Property::erase(std::string_view child) {
  children.remove_if([&](const Property& own) { return own.name == child; });
}

Property& Property::compound(const std::string& child, const Metadata& its_metadata) {
  Property* found = find(child);
  if (found != nullptr && found->form == Form::kCompound) return *found;
  erase(child);
  return children.emplace_back(Property{child, its_metadata});
}

const TimeSampling& Property::times() const {
  static const TimeSampling kIdentity;
  return sampling ? *sampling : kIdentity;
}

Bracket Property::bracket(Moment moment) const {
  return samples.changes() ? bracket_of(times(), samples.count, moment) : Bracket{};
}

bool Object::is(std::string_view schema) const {
  constexpr std::string_view kFamily = "AbcGeom_";
  std::string_view own = value_in(metadata, "schema");
  if (own.empty()) own = value_in(metadata, "schemaObjTitle");
  return own.starts_with(kFamily) && own.substr(kFamily.size()).starts_with(schema) &&
         own.substr(kFamily.size() + schema.size()).starts_with("_v");
}

}  // namespace sinew::formats::alembic
