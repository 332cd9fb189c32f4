#pragma once

#include "core/geometry/remedy.h"
#include "sinew/v1/report.pb.h"

namespace sinew::wire {

/// The trailing metadata that holds a failed call's v1::Fault.
constexpr const char* kFaultTrailer = "sinew-fault-bin";

[[nodiscard]] v1::Remedy encode(const Remedy& remedy);
[[nodiscard]] Remedy decode(const v1::Remedy& message);

}  // namespace sinew::wire
