#include "wire/parameters.h"

#include <fmt/format.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "core/geometry/errors.h"
#include "wire/kinds.h"

namespace sinew::wire {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

std::string take_word(std::string_view& path) {
  std::string word(path.substr(0, path.find('.')));
  path.remove_prefix(std::min(path.size(), word.size() + 1));
  return word;
}

const FieldDescriptor* find_field(const google::protobuf::Descriptor& type,
                                  const std::string& name) {
  if (const FieldDescriptor* field = type.FindFieldByName(name)) return field;
  std::vector<std::string> names(type.field_count());
  for (int k = 0; k < type.field_count(); ++k) names[k] = type.field(k)->name();
  throw InputError(fmt::format("{} has no parameter {:?}. It has: {}.", type.name(), name,
                               fmt::join(names, ", ")));
}

/// The place in a list that `word` names, by number or by a member's "name".
int list_index(const Message& owner, const FieldDescriptor* list, const std::string& word) {
  const auto& reflection = *owner.GetReflection();
  const int size = reflection.FieldSize(owner, list);
  const FieldDescriptor* name =
      list->message_type() == nullptr ? nullptr : list->message_type()->FindFieldByName("name");
  int index = -1;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), index);
  if (end == word.data() + word.size() && index >= 0 && index <= size) return index;
  std::vector<int> namesakes;
  for (index = 0; index < size && name != nullptr; ++index) {
    const Message& member = reflection.GetRepeatedMessage(owner, list, index);
    if (member.GetReflection()->GetString(member, name) == word) namesakes.push_back(index);
  }
  if (namesakes.size() == 1) return namesakes[0];
  if (!namesakes.empty()) {
    throw InputError(fmt::format("{} {} and {} are both named {:?}. Rename one, or use a number.",
                                 list->name(), namesakes[0], namesakes[1], word));
  }
  throw InputError(fmt::format("{} is a list, so a number from 0 to {}{} must follow it, not {:?}.",
                               list->name(), size, name != nullptr ? ", or a member's name," : "",
                               word));
}

struct ParameterPlace {
  Message* owner;
  const FieldDescriptor* field;
  int index = 0;  ///< In a list of doubles.
};

ParameterPlace find_parameter(v1::Node& node, std::string_view path) {
  const FieldDescriptor* kind = v1::Node::descriptor()->FindFieldByNumber(node.kind_case());
  if (kind == nullptr) throw InputError("The node has no kind.");
  const std::string whole(path);
  Message* message = v1::Node::GetReflection()->MutableMessage(&node, kind);
  for (;;) {
    const auto& reflection = *message->GetReflection();
    const FieldDescriptor* field = find_field(*message->GetDescriptor(), take_word(path));
    const bool is_message = field->message_type() != nullptr;
    const bool is_list =
        field->is_repeated() && (is_message || field->type() == FieldDescriptor::TYPE_DOUBLE);
    const int index = is_list ? list_index(*message, field, take_word(path)) : 0;
    if (is_list && index == reflection.FieldSize(*message, field)) {
      if (is_message) reflection.AddMessage(message, field);
      if (!is_message) reflection.AddDouble(message, field, 0);
    }
    if (!is_message) {
      if (path.empty() && is_list == field->is_repeated()) return {message, field, index};
      throw InputError(fmt::format("{:?} is not a single value.", whole));
    }
    message = is_list ? reflection.MutableRepeatedMessage(message, field, index)
                      : reflection.MutableMessage(message, field);
  }
}

/// Protobuf would otherwise log what the message here says better.
struct Silence final : google::protobuf::io::ErrorCollector {
  void AddError(int /*line*/, int /*column*/, const std::string& /*message*/) override {}
};

void parse_into(Message* message, const FieldDescriptor* field, const std::string& text) {
  Silence silence;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&silence);
  if (parser.ParseFieldValueFromString(text, field, message)) return;
  throw InputError(fmt::format("{} is of type {}, and cannot be {:?}.", field->name(),
                               field->type_name(), text));
}

void set_choice(Message* message, const FieldDescriptor* field, const std::string& text) {
  const auto lowered = [](std::string name) {
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
    return name;
  };
  const google::protobuf::EnumDescriptor& type = *field->enum_type();
  const std::size_t prefix_size = type.value(0)->name().rfind('_') + 1;  // Before UNSPECIFIED.
  std::vector<std::string> words(type.value_count());
  for (int k = 0; k < type.value_count(); ++k) {
    const std::string name = lowered(type.value(k)->name());
    words[k] = name.substr(prefix_size);
    if (lowered(text) == name || lowered(text) == words[k])
      return message->GetReflection()->SetEnum(message, field, type.value(k));
  }
  throw InputError(fmt::format("{} cannot be {:?}. Choose one of: {}.", field->name(), text,
                               fmt::join(words.begin() + 1, words.end(), ", ")));
}

}  // namespace

const v1::Parameter* definition_of(const FieldDescriptor& field) {
  const google::protobuf::FieldOptions& options = field.options();
  return options.HasExtension(v1::parameter) ? &options.GetExtension(v1::parameter) : nullptr;
}

Definition find_definition(const v1::Node& node, std::string_view path) {
  const v1::Parameter* definition = &v1::Parameter::default_instance();
  for (const auto* type = parameters_of(node).GetDescriptor();;) {
    const FieldDescriptor& field = *find_field(*type, take_word(path));
    if (field.is_repeated()) take_word(path);
    if (const v1::Parameter* own = definition_of(field)) definition = own;
    type = field.message_type();
    if (type == nullptr) return {*definition, field.type() != FieldDescriptor::TYPE_DOUBLE};
  }
}

double number_in(const Message& message, const FieldDescriptor& field, int index) {
  const auto& from = *message.GetReflection();
  const bool is_list = field.is_repeated();
  if (!is_list && !from.HasField(message, &field))
    return field.options().GetExtension(v1::parameter).default_();
  if (field.type() == FieldDescriptor::TYPE_INT32)
    return is_list ? from.GetRepeatedInt32(message, &field, index) : from.GetInt32(message, &field);
  if (field.type() == FieldDescriptor::TYPE_UINT32)
    return is_list ? from.GetRepeatedUInt32(message, &field, index)
                   : from.GetUInt32(message, &field);
  return is_list ? from.GetRepeatedDouble(message, &field, index) : from.GetDouble(message, &field);
}

void set_number(v1::Node& node, const std::string& path, double value) {
  const auto [message, field, index] = find_parameter(node, path);
  if (field->is_repeated())
    return message->GetReflection()->SetRepeatedDouble(message, field, index, value);
  if (field->type() == FieldDescriptor::TYPE_DOUBLE)
    return message->GetReflection()->SetDouble(message, field, value);
  if (field->type() != FieldDescriptor::TYPE_INT32 &&
      field->type() != FieldDescriptor::TYPE_UINT32) {
    throw InputError(fmt::format("{:?} is not a number, so it cannot have keys.", path));
  }
  parse_into(message, field, fmt::format("{:.0f}", std::round(value) + 0.0));
}

void set_from_text(v1::Node& node, const std::string& path, const std::string& text) {
  const auto [message, field, index] = find_parameter(node, path);
  const auto& reflection = *message->GetReflection();
  if (field->type() == FieldDescriptor::TYPE_STRING)
    return reflection.SetString(message, field, text);
  if (field->type() == FieldDescriptor::TYPE_ENUM) return set_choice(message, field, text);
  parse_into(message, field, text);
  if (!field->is_repeated()) return;
  // The parser has put it at the list's end.
  reflection.SwapElements(message, field, index, reflection.FieldSize(*message, field) - 1);
  reflection.RemoveLast(message, field);
}

void override_parameter(v1::Node& node, const std::string& path, const std::string& text) {
  set_from_text(node, path, text);
  auto& tracks = *node.mutable_tracks();
  tracks.erase(std::remove_if(tracks.begin(), tracks.end(),
                              [&](const v1::Track& track) { return track.parameter() == path; }),
               tracks.end());
}

}  // namespace sinew::wire
