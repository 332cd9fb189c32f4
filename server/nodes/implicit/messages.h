#pragma once

#include <memory>
#include <optional>

#include "core/implicit/field.h"
#include "server/nodes/context.h"

// What the nodes of implicit bodies share.
namespace sinew::server {

/// Rates of change are measured over this many frames.
constexpr double kInstant = 1e-5;

inline implicit::Operation decode(v1::Operation operation) {
  return static_cast<implicit::Operation>(std::max(operation - 1, 0));
}

inline Eigen::AlignedBox3d decode(const v1::Bounds& box) {
  return {wire::decode(box.min()), wire::decode(box.max())};
}

template <class Node>
std::optional<double> voxel_size_in(const Node& node) {
  return node.has_voxel_size() ? std::optional(node.voxel_size()) : std::nullopt;
}

/// The numbers of a mask or a paint.
template <class Message>
std::vector<double> value_in(const Message& message) {
  if (message.value().empty()) return {1};
  return {message.value().begin(), message.value().end()};
}

inline NodeResult field_result(implicit::Field field, const Context& context) {
  field.frames_per_second = context.frames_per_second();
  const auto shared = std::make_shared<const implicit::Field>(std::move(field));
  return result_of(shared, proxy_points(*shared));
}

}  // namespace sinew::server
