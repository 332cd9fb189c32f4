#include "wire/messages.h"

#include <fmt/format.h>

namespace sinew::wire {

void for_each_message(
    const google::protobuf::Message& root,
    const std::function<void(const google::protobuf::Message&, const std::string& path)>& visit,
    const std::string& path) {
  visit(root, path);
  const auto& reflection = *root.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(root, &fields);
  for (const auto* field : fields) {
    if (field->message_type() == nullptr) continue;
    const std::string name = path.empty() ? field->name() : path + "." + field->name();
    if (!field->is_repeated()) {
      for_each_message(reflection.GetMessage(root, field), visit, name);
      continue;
    }
    for (int k = 0; k < reflection.FieldSize(root, field); ++k) {
      for_each_message(reflection.GetRepeatedMessage(root, field, k), visit,
                       fmt::format("{}[{}]", name, k));
    }
  }
}

}  // namespace sinew::wire
