// Writes what follows from the annotations in sinew/v1/options.proto:
//   FOLDER/core/parameters/NAME.h   defaults and ranges, with no protobuf, for each NAME.proto
//   FOLDER/server/nodes/dispatch.h  the call of each kind's `run`
//   JSON                            every parameter with its description, for Blender
// Usage: sinew_generate DESCRIPTOR_SET FOLDER JSON

#include <fmt/format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "sinew/v1/options.pb.h"

namespace sinew {
namespace {

namespace fs = std::filesystem;
using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::FileDescriptor;

constexpr std::string_view kPackage = "sinew.v1.";

std::string read_text(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

/// A file that would not change keeps its date, so that what includes it is not compiled again.
void write_if_changed(const fs::path& path, const std::string& text) {
  if (read_text(path) == text) return;
  fs::create_directories(path.parent_path());
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
    throw std::runtime_error(fmt::format("{}: it cannot be written.", path.string()));
}

/// The field's annotation, with the default of 0 that a number has if it is not `optional`.
v1::Parameter definition_of(const FieldDescriptor& field) {
  v1::Parameter definition = field.options().GetExtension(v1::parameter);
  if (!field.has_presence() && !field.is_repeated()) definition.set_default_(0);
  return definition;
}

std::string constant_name(const FieldDescriptor& field) {
  std::string name = field.camelcase_name();
  name[0] = static_cast<char>(std::toupper(name[0]));
  return 'k' + name;
}

/// "fan" for Tail.fan, and "split.gap" for Tail.Split.gap.
std::string name_in_errors(const FieldDescriptor& field) {
  if (field.containing_type()->containing_type() == nullptr) return field.name();
  std::string owner = field.containing_type()->name();
  owner[0] = static_cast<char>(std::tolower(owner[0]));
  return owner + '.' + field.name();
}

std::string parameter_constant(const FieldDescriptor& field) {
  const v1::Parameter own = definition_of(field);
  const std::string range = fmt::format(
      "{{{:?}, {}, {}, {}}}", name_in_errors(field),
      own.has_min() || own.has_above() ? fmt::to_string(own.has_min() ? own.min() : own.above())
                                       : "-kUnbounded",
      own.has_max() ? fmt::to_string(own.max()) : "kUnbounded", own.has_above());
  if (!own.has_default_()) return fmt::format("Parameter {}{}", constant_name(field), range);
  const char* type = field.type() == FieldDescriptor::TYPE_DOUBLE   ? "double"
                     : field.type() == FieldDescriptor::TYPE_UINT32 ? "unsigned"
                                                                    : "int";
  return fmt::format("ParameterWithDefault<{}> {}{{{}, {}}}", type, constant_name(field), range,
                     own.default_());
}

std::string window_constant(const FieldDescriptor& field) {
  const auto widest = [](const auto& margins) {
    double seconds = 0;
    for (const v1::Window::Margin& margin : margins) seconds = std::max(seconds, margin.seconds());
    return seconds;
  };
  const v1::Window& window = field.options().GetExtension(v1::window);
  return fmt::format("InputWindow {}{{{}, {}}}", constant_name(field), widest(window.behind()),
                     widest(window.ahead()));
}

/// Empty if nothing within the message is annotated.
std::string constants_struct(const Descriptor& type, const std::string& indent) {
  std::string members;
  for (int k = 0; k < type.nested_type_count(); ++k)
    members += constants_struct(*type.nested_type(k), indent + "  ");
  for (int k = 0; k < type.field_count(); ++k) {
    const FieldDescriptor& field = *type.field(k);
    if (field.options().HasExtension(v1::parameter))
      members += fmt::format("{}  static constexpr {};\n", indent, parameter_constant(field));
    if (field.options().HasExtension(v1::window))
      members += fmt::format("{}  static constexpr {};\n", indent, window_constant(field));
  }
  if (members.empty()) return {};
  return fmt::format("{0}struct {1} {{\n{2}{0}}};\n", indent, type.name(), members);
}

std::string constants_header(const FileDescriptor& file) {
  std::string structs;
  for (int k = 0; k < file.message_type_count(); ++k)
    structs += constants_struct(*file.message_type(k), "");
  return fmt::format(R"(// Generated from {}.
#pragma once

#include "core/geometry/parameter.h"

namespace sinew::parameters {{

{}
}}  // namespace sinew::parameters
)",
                     file.name(), structs);
}

std::string dispatch_header(const Descriptor& node) {
  std::string declarations;
  std::string cases;
  for (int k = 0; k < node.field_count(); ++k) {
    const FieldDescriptor& field = *node.field(k);
    const Descriptor* kind = field.message_type();
    if (kind == nullptr || !kind->options().HasExtension(v1::node_kind)) continue;
    declarations += fmt::format("NodeResult run(const v1::{}&, Context&);\n", kind->name());
    cases += fmt::format("  if (node.has_{0}()) return run(node.{0}(), context);\n", field.name());
  }
  return fmt::format(R"(// Generated from Node.kind.
#pragma once

#include "server/nodes/context.h"

namespace sinew::server {{

{}
/// Returns no outputs for a kind that servers do not run.
inline NodeResult run_node(const v1::Node& node, Context& context) {{
{}  return {{}};
}}

}}  // namespace sinew::server
)",
                     declarations, cases);
}

/// The field's comment, on one line.
std::string description_of(const FieldDescriptor& field) {
  google::protobuf::SourceLocation location;
  field.GetSourceLocation(&location);
  std::istringstream words(location.leading_comments);
  std::string text;
  for (std::string word; words >> word;) text += (text.empty() ? "" : " ") + word;
  return text;
}

void add_json_entries(const Descriptor& type, std::vector<std::string>& entries) {
  for (int k = 0; k < type.nested_type_count(); ++k)
    add_json_entries(*type.nested_type(k), entries);
  for (int k = 0; k < type.field_count(); ++k) {
    const FieldDescriptor& field = *type.field(k);
    if (!field.options().HasExtension(v1::parameter)) continue;
    google::protobuf::util::JsonPrintOptions style;
    style.preserve_proto_field_names = true;
    std::string definition;
    std::ignore = MessageToJsonString(definition_of(field), &definition, style);
    entries.push_back(fmt::format(R"({:?}: {{"description": {:?}, "definition": {}}})",
                                  field.full_name().substr(kPackage.size()), description_of(field),
                                  definition));
  }
}

void generate(const fs::path& descriptors, const fs::path& folder, const fs::path& json) {
  google::protobuf::FileDescriptorSet files;
  if (!files.ParseFromString(read_text(descriptors)) || files.file().empty())
    throw std::runtime_error(fmt::format("{}: it is no descriptor set.", descriptors.string()));
  google::protobuf::DescriptorPool pool;
  std::vector<std::string> entries;
  for (const google::protobuf::FileDescriptorProto& given : files.file()) {
    const FileDescriptor& file = *pool.BuildFile(given);
    if (file.package() + '.' != kPackage) continue;
    const fs::path name = fs::path(file.name()).filename().replace_extension(".h");
    write_if_changed(folder / "core/parameters" / name, constants_header(file));
    for (int k = 0; k < file.message_type_count(); ++k)
      add_json_entries(*file.message_type(k), entries);
  }
  write_if_changed(folder / "server/nodes/dispatch.h",
                   dispatch_header(*pool.FindMessageTypeByName("sinew.v1.Node")));
  write_if_changed(json, fmt::format("{{\n{}\n}}\n", fmt::join(entries, ",\n")));
}

}  // namespace
}  // namespace sinew

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("Usage: sinew_generate DESCRIPTOR_SET FOLDER JSON");
  sinew::generate(argv[1], argv[2], argv[3]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
