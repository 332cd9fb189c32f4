#include "tests/schema/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <set>

#include "client/job/setup.h"
#include "core/geometry/errors.h"
#include "core/mesh/triangle_mesh.h"
#include "server/evaluator.h"
#include "wire/messages.h"
#include "wire/parameters.h"

namespace sinew::test {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

bool is_input(const FieldDescriptor& field) {
  return field.message_type() == v1::Input::descriptor();
}

bool has_fields_within(const FieldDescriptor& field) {
  return field.message_type() != nullptr && !is_input(field) &&
         field.message_type()->field_count() > 0;
}

std::string joined_by_dot(const std::string& path, const std::string& word) {
  return path.empty() ? word : path + '.' + word;
}

/// A little different, but still fit for whatever took the original.
Value altered(Value value) {
  if (auto* geometry = std::get_if<Geometry>(&value)) {
    const Eigen::AlignedBox3d box = bounds(geometry->positions());
    Positions points = geometry->positions();
    for (auto point : points.colwise()) {
      point += Vec3(0.02, -0.015, 0.01).cwiseProduct(point - box.center()) +
               Vec3(0.004, 0.006, -0.005) * box.diagonal().norm();
    }
    geometry->set_positions(points);
    for (Attribute& attribute : geometry->attributes) {
      auto* numbers = std::get_if<std::vector<float>>(&attribute.values);
      if (numbers != nullptr && attribute.width == 1 && attribute.domain == Domain::kPoint)
        Eigen::VectorXf::Map(numbers->data(), std::ssize(*numbers)) *= 0.9F;
    }
  } else if (auto* image = std::get_if<Image>(&value)) {
    for (std::size_t k = 0; k < image->pixels.size(); ++k) image->pixels[k] /= 1 + k % 3;
  } else if (auto* character = std::get_if<Character>(&value)) {
    character->mesh.points *= 1.02F;
    for (Channel& channel : character->channels) {
      for (float& time : channel.times) time *= 1.2F;
    }
  } else if (auto* text = std::get_if<Document>(&value)) {
    const std::size_t at = text->content.rfind("return ");
    if (at != std::string::npos) text->content.insert(at + 7, "0.02 + ");
  }
  return value;
}

class Prober {
 public:
  Prober(client::Rig rig, const std::string& node, double frame)
      : rig_(std::move(rig)), node_(rig_.node(node)), frame_(frame), plan_(start_of(rig_.message)) {
    solved_.evaluate(frame_, [](int) {});
    usual_ = digest(solved_);
    for (const v1::Node& other : rig_.message.nodes()) {
      if (other.name() != node) inputs_.push_back(client::input(other.name()));
      if (!other.has_upload()) gather_words(other);
    }
  }

  Findings run() && {
    const FieldDescriptor* kind = v1::Node::descriptor()->FindFieldByNumber(node_.kind_case());
    probe_message({.find = [kind](v1::Node& node) {
      return v1::Node::GetReflection()->MutableMessage(&node, kind);
    }});
    return {effects_, true_defaults_};
  }

 private:
  /// A message within the node.
  struct Place {
    std::function<Message*(v1::Node&)> find;
    std::string name;       ///< Such as "beneath",
    std::string parameter;  ///< and "beneath.0".
  };
  using Change = std::function<void(Message&)>;
  using Outcome = std::optional<std::string>;  ///< None for a refusal.

  static v1::BakeRequest::Start start_of(const v1::Rig& rig) {
    v1::BakeRequest::Start start;
    *start.mutable_rig() = rig;
    return start;
  }

  void gather_words(const v1::Node& node) {
    wire::for_each_message(node, [&](const Message& message, const std::string& path) {
      const auto& type = *message.GetDescriptor();
      const auto& reflection = *message.GetReflection();
      if (path.empty() || &type == v1::Input::descriptor()) return;
      for (int k = 0; k < type.field_count(); ++k) {
        const FieldDescriptor* field = type.field(k);
        if (field->type() == FieldDescriptor::TYPE_STRING && !field->is_repeated())
          words_.insert(reflection.GetString(message, field));
      }
    });
  }

  /// Warnings are no result, and nor is the name of the input that an output was made from.
  std::string digest(const server::Evaluator& evaluator) const {
    wire::Blobs blobs;
    const v1::Frame frame = evaluator.frame(frame_, blobs);
    std::string text;
    for (auto [name, value] : std::map(frame.outputs().begin(), frame.outputs().end())) {
      wire::clear_upload_names(value);
      text += value.SerializeAsString();
    }
    for (const v1::Figure& figure : frame.figures()) {
      if (figure.node() == node_.name())
        text += fmt::format("{} {}", figure.name(), figure.value());
    }
    return text;
  }

  Outcome solve(const v1::Node& node) {
    v1::Rig rig = rig_.message;
    *std::ranges::find(*rig.mutable_nodes(), node_.name(), &v1::Node::name) = node;
    try {
      const server::Plan plan(start_of(rig));
      server::Evaluator evaluator(plan, rig_.blobs, bindings_, {});
      evaluator.inherit(solved_);
      evaluator.evaluate(frame_, [](int) {});
      return digest(evaluator);
    } catch (const InputError&) {
      return std::nullopt;
    } catch (const SolveError&) {
      return std::nullopt;
    }
  }

  /// Returns whether it acted.
  bool note(const std::string& name, const Outcome& outcome, const std::string& before) {
    const Effect effect = !outcome             ? Effect::kRefused
                          : *outcome == before ? Effect::kIgnored
                                               : Effect::kActs;
    Effect& known = effects_[name];
    known = std::max(known, effect);
    return effect == Effect::kActs;
  }

  [[nodiscard]] bool has_acted(const std::string& name) const {
    return effects_.contains(name) && effects_.at(name) == Effect::kActs;
  }

  void attempt(const std::string& name, const Place& place, const Change& change) {
    if (has_acted(name)) return;
    v1::Node node = node_;
    Message& message = *place.find(node);
    const std::string before = message.SerializeAsString();
    change(message);
    if (message.SerializeAsString() != before) note(name, solve(node), usual_);
  }

  void probe_message(const Place& place) {
    v1::Node copy = node_;
    const Message& message = *place.find(copy);
    const auto& reflection = *message.GetReflection();
    for (int k = 0; k < message.GetDescriptor()->field_count(); ++k) {
      const FieldDescriptor* field = message.GetDescriptor()->field(k);
      const std::string name = joined_by_dot(place.name, field->name());
      if (field->is_repeated()) {
        probe_length(name, place, field, reflection.FieldSize(message, field));
        for (int index = 0; index < reflection.FieldSize(message, field); ++index)
          probe_value(name, place, message, field, index);
      } else if (field->real_containing_oneof() == nullptr || reflection.HasField(message, field)) {
        probe_value(name, place, message, field, -1);
      }
    }
  }

  void probe_length(const std::string& name, const Place& place, const FieldDescriptor* field,
                    int size) {
    const auto change = [&](const auto& with) {
      attempt(name, place, [&](Message& message) { with(*message.GetReflection(), &message); });
    };
    if (size > 0) {
      if (has_fields_within(*field)) change([&](auto& r, Message* m) { r.RemoveLast(m, field); });
    } else if (is_input(*field)) {
      for (const v1::Input& input : inputs_)
        change([&](auto& r, Message* m) { r.AddMessage(m, field)->CopyFrom(input); });
    } else if (field->message_type() != nullptr) {
      change([&](auto& r, Message* m) { r.AddMessage(m, field); });
    } else if (field->type() == FieldDescriptor::TYPE_STRING) {
      change([&](auto& r, Message* m) { r.AddString(m, field, "other"); });
    } else if (field->type() == FieldDescriptor::TYPE_ENUM) {
      change([&](auto& r, Message* m) { r.AddEnumValue(m, field, 1); });
    } else {
      change([&](auto& r, Message* m) { r.AddDouble(m, field, 0.5); });
    }
  }

  /// `index` is -1 for a field that is no list.
  void probe_value(const std::string& name, const Place& place, const Message& message,
                   const FieldDescriptor* field, int index) {
    std::string parameter = joined_by_dot(place.parameter, field->name());
    if (index >= 0) parameter += fmt::format(".{}", index);
    const auto& r = *message.GetReflection();
    const auto member = [&r, field, index](Message& owner) {
      return index < 0 ? r.MutableMessage(&owner, field)
                       : r.MutableRepeatedMessage(&owner, field, index);
    };
    if (has_fields_within(*field)) {
      probe_message({[=](v1::Node& node) { return member(*place.find(node)); }, name, parameter});
    } else if (is_input(*field)) {
      if (field->has_optional_keyword())
        attempt(name, place, [&](Message& m) { r.ClearField(&m, field); });
      if (has_acted(name)) return;
      const Message& now =
          index < 0 ? r.GetMessage(message, field) : r.GetRepeatedMessage(message, field, index);
      for (const v1::Input& input : other_inputs(dynamic_cast<const v1::Input&>(now)))
        attempt(name, place, [&](Message& m) { member(m)->CopyFrom(input); });
    } else if (field->message_type() != nullptr) {
      attempt(name, place, [&](Message& m) { r.ClearField(&m, field); });
    } else if (field->type() == FieldDescriptor::TYPE_BOOL) {
      attempt(name, place, [&](Message& m) { r.SetBool(&m, field, !r.GetBool(m, field)); });
    } else if (field->type() == FieldDescriptor::TYPE_STRING) {
      for (const std::string& word : words_) {
        attempt(name, place, [&](Message& m) {
          index < 0 ? r.SetString(&m, field, word) : r.SetRepeatedString(&m, field, index, word);
        });
      }
    } else if (field->type() == FieldDescriptor::TYPE_ENUM) {
      for (int value = 1; value < field->enum_type()->value_count(); ++value) {
        attempt(name, place, [&](Message& m) {
          index < 0 ? r.SetEnumValue(&m, field, value)
                    : r.SetRepeatedEnumValue(&m, field, index, value);
        });
      }
    } else {
      const bool had_acted = has_acted(name);
      const bool is_unset = field->has_presence() && !r.HasField(message, field);
      probe_number(name, parameter,
                   is_unset ? std::nullopt : std::optional(wire::number_in(message, *field, index)),
                   field->type() != FieldDescriptor::TYPE_DOUBLE);
      if (!had_acted && has_acted(name)) probe_default(name, parameter, place, field);
    }
  }

  [[nodiscard]] v1::Node without_track(const std::string& parameter) const {
    v1::Node plain = node_;
    auto& tracks = *plain.mutable_tracks();
    tracks.erase(std::remove_if(tracks.begin(), tracks.end(),
                                [&](const v1::Track& own) { return own.parameter() == parameter; }),
                 tracks.end());
    return plain;
  }

  void probe_default(const std::string& name, const std::string& parameter, const Place& place,
                     const FieldDescriptor* field) {
    const v1::Parameter* definition = wire::definition_of(*field);
    if (definition == nullptr || !definition->has_default_()) return;
    v1::Node node = without_track(parameter);
    Message* owner = place.find(node);
    owner->GetReflection()->ClearField(owner, field);
    const Outcome unset =
        node.SerializeAsString() == node_.SerializeAsString() ? usual_ : solve(node);
    wire::set_number(node, parameter, definition->default_());
    if (unset && unset == solve(node)) true_defaults_.insert(name);
  }

  /// The keys start at one value, and have reached another by the frame. That must differ from
  /// holding the first, so it shows a solver that reads a field only once.
  void probe_number(const std::string& name, const std::string& parameter,
                    std::optional<double> now, bool is_whole) {
    const std::string as_keys = name + " keys";
    if (has_acted(name) && has_acted(as_keys)) return;
    v1::Node plain = without_track(parameter);
    const double usual = now.value_or(0);
    std::vector<double> values = is_whole     ? std::vector{usual + 1, usual + 2, usual + 3}
                                 : usual != 0 ? std::vector{0.8 * usual, 1.3 * usual, 0.1 * usual}
                                              : std::vector{0.2, 0.6, 0.02, 2.0, 3.0, 30.0};
    if (now) values.insert(values.begin(), *now);
    std::optional<std::pair<double, std::string>> first;
    for (const double value : values) {
      v1::Node node = plain;
      wire::set_number(node, parameter, value);
      const bool is_as_given = node.SerializeAsString() == node_.SerializeAsString();
      const Outcome outcome = is_as_given ? usual_ : solve(node);
      if (outcome && !first) {
        first = {value, *outcome};
        if (!now) note(name, outcome, usual_);
        continue;
      }
      if (!note(name, outcome, first ? first->second : usual_) || !first) continue;
      job::add_track(plain, parameter, {{1, first->first}, {frame_, value}});
      note(as_keys, solve(plain), first->second);
      return;
    }
    if (has_acted(name)) effects_.emplace(as_keys, Effect::kIgnored);
  }

  /// An altered copy of its value, if it has one, and then every other node.
  std::vector<v1::Input> other_inputs(const v1::Input& now) {
    std::vector<v1::Input> inputs = inputs_;
    std::erase_if(inputs, [&](const v1::Input& other) { return other.node() == now.node(); });
    if (now.node().empty()) return inputs;
    const v1::Node& from = rig_.node(now.node());
    if ((from.has_shape_rig() || from.has_glsl_field()) && now.output() != "proxies") return inputs;
    client::Rig alone{rig_.message};
    alone.message.clear_outputs();
    alone.add_output("value", now);
    const server::Plan plan(start_of(alone.message));
    server::Evaluator evaluator(plan, rig_.blobs, bindings_, {});
    evaluator.inherit(solved_);
    evaluator.evaluate(frame_, [](int) {});
    const v1::Value value = evaluator.frame(frame_, rig_.blobs).outputs().at("value");
    inputs.insert(inputs.begin(), rig_.upload(fmt::format("altered {}", rig_.message.nodes_size()),
                                              altered(wire::decode(value, rig_.blobs))));
    return inputs;
  }

  client::Rig rig_;
  v1::Node node_;
  double frame_;
  server::Cache bindings_{std::size_t{256} << 20};
  server::Plan plan_;
  server::Evaluator solved_{plan_, rig_.blobs, bindings_, {}};
  std::string usual_;
  std::vector<v1::Input> inputs_;
  std::set<std::string> words_ = {"", "other"};
  std::map<std::string, Effect> effects_;
  std::set<std::string> true_defaults_;
};

}  // namespace

std::map<std::string, const FieldDescriptor*> leaf_fields(
    const google::protobuf::Descriptor& type) {
  std::map<std::string, const FieldDescriptor*> leaves;
  for (int k = 0; k < type.field_count(); ++k) {
    const FieldDescriptor& field = *type.field(k);
    if (!has_fields_within(field)) {
      leaves[field.name()] = &field;
      continue;
    }
    for (const auto& [name, inner] : leaf_fields(*field.message_type()))
      leaves[field.name() + '.' + name] = inner;
  }
  return leaves;
}

Findings probe_fields(const client::Rig& rig, const std::string& node, double frame) {
  return Prober(rig, node, frame).run();
}

}  // namespace sinew::test
