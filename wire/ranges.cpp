#include "wire/ranges.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/geometry/errors.h"
#include "core/geometry/parameter.h"
#include "wire/kinds.h"
#include "wire/parameters.h"
#include "wire/tracks.h"

namespace sinew::wire {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

Parameter range_of(const v1::Parameter& definition) {
  Parameter range{.excludes_min = definition.has_above()};
  if (definition.has_min()) range.min = definition.min();
  if (definition.has_above()) range.min = definition.above();
  if (definition.has_max()) range.max = definition.max();
  return range;
}

/// Its name if it has one, as a track or `--set` would say it.
std::string member_word(const Message& member, int index) {
  const FieldDescriptor* field = member.GetDescriptor()->FindFieldByName("name");
  const std::string name = field != nullptr ? member.GetReflection()->GetString(member, field) : "";
  return name.empty() ? fmt::to_string(index) : name;
}

/// The components of a Vector take their definition from the field that holds it: `outer`.
void check_numbers(const Message& message, const std::string& prefix, const v1::Parameter* outer) {
  const auto& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const v1::Parameter* own = definition_of(*field);
    if (own == nullptr) own = outer;
    if (own == nullptr && field->message_type() == nullptr) continue;
    const std::string name = prefix + field->name();
    if (field->message_type() != nullptr && field->is_repeated()) {
      for (int k = 0; k < reflection.FieldSize(message, field); ++k) {
        const Message& member = reflection.GetRepeatedMessage(message, field, k);
        check_numbers(member, name + '.' + member_word(member, k) + '.', own);
      }
    } else if (field->message_type() != nullptr) {
      check_numbers(reflection.GetMessage(message, field), name + '.', own);
    } else if (field->is_repeated()) {
      for (int k = 0; k < reflection.FieldSize(message, field); ++k) {
        require_in_range(range_of(*own), number_in(message, *field, k),
                         fmt::format("{}.{}", name, k));
      }
    } else {
      require_in_range(range_of(*own), number_in(message, *field), name);
    }
  }
}

/// A track never overshoots its keys. So if it leaves its range in any frame, it does so in one
/// that is next to a key outside the range.
void check_track(const v1::Node& node, const v1::Track& track, std::span<const double> frames) {
  const auto [definition, is_whole] = find_definition(node, track.parameter());
  const Parameter range = range_of(definition);
  for (const v1::Track::Key& key : track.keys()) {
    if (range.allows(key.value())) continue;
    const auto later = std::ranges::lower_bound(frames, key.time());
    for (const double frame :
         {*(later == frames.begin() ? later : later - 1), *std::min(later, frames.end() - 1)}) {
      const double value = track_value(track, frame);
      require_in_range(range, is_whole ? std::round(value) : value,
                       fmt::format("at frame {}, {}", frame, track.parameter()));
    }
  }
}

}  // namespace

void require_numbers_in_range(const v1::Node& node, std::span<const double> frames) {
  if (node.has_upload() || kind_of(node) == nullptr) return;
  try {
    for (const v1::Track& track : node.tracks()) check_track(node, track, frames);
    check_numbers(parameters_of(with_tracks_applied(node, frames.front())), "", nullptr);
  } catch (const InputError& error) {
    throw InputError(fmt::format("Node \"{}\": {}", node.name(), error.what()));
  }
}

}  // namespace sinew::wire
