#pragma once

#include <string>
#include <string_view>

#include "sinew/v1/options.pb.h"
#include "sinew/v1/rig.pb.h"

// A parameter is named by a path within its node's own message, such as "edits.0.translate.z" or
// "shapes.arm.blend". A list grows by one if the path names the place just past its end. Each
// function throws InputError for a path that names no such parameter, and says what there is.
namespace sinew::wire {

/// The field's default, range and unit. Null if it is no number, or a component of a Vector.
[[nodiscard]] const v1::Parameter* definition_of(const google::protobuf::FieldDescriptor& field);

struct Definition {
  const v1::Parameter& parameter;
  bool is_whole;
};

/// The node must have a kind. A component of a Vector has the definition of the whole.
[[nodiscard]] Definition find_definition(const v1::Node& node, std::string_view path);

/// A number's value, or else its default. `index` is its place, if the field is a list.
[[nodiscard]] double number_in(const google::protobuf::Message& message,
                               const google::protobuf::FieldDescriptor& field, int index = 0);

/// A whole number is rounded.
void set_number(v1::Node& node, const std::string& path, double value);

/// `text` is a number, true or false, a choice or any string. A choice is in either case, with or
/// without its prefix: "dynamic" or "SOLVER_DYNAMIC".
void set_from_text(v1::Node& node, const std::string& path, const std::string& text);

/// The same, in place of any keys that the parameter has.
void override_parameter(v1::Node& node, const std::string& path, const std::string& text);

}  // namespace sinew::wire
