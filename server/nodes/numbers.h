#pragma once

#include <google/protobuf/message.h>

#include <array>

namespace sinew::server {

/// A member of the core's options, and the optional field of a message that sets it.
template <class Options>
struct NamedNumber {
  const char* name;
  double Options::*member;
};

template <class Options, std::size_t kCount>
void read_numbers(const google::protobuf::Message& message,
                  const std::array<NamedNumber<Options>, kCount>& numbers, Options& options) {
  const auto& reflection = *message.GetReflection();
  for (const auto& [name, member] : numbers) {
    const auto* field = message.GetDescriptor()->FindFieldByName(name);
    if (reflection.HasField(message, field)) options.*member = reflection.GetDouble(message, field);
  }
}

}  // namespace sinew::server
