#pragma once

#include <string>

#include "client/cpp/rig.h"

// What scenes make their inputs from.
namespace sinew::test {

/// One of release 1's jobs, with its files uploaded and no outputs. It gains "stripes", an image,
/// and "pebble", a small ball.
[[nodiscard]] client::Rig stored_rig(const std::string& name);

/// `text` is in protobuf's text format.
void merge_text(const std::string& text, google::protobuf::Message& message);

[[nodiscard]] Geometry uploaded(client::Rig& rig, const std::string& name);

/// From frame 1 to frame 9.
void add_motion(client::Rig& rig, const std::string& name, const Geometry& from,
                const Geometry& to);

[[nodiscard]] Geometry ball_at(const Vec3& centre, double radius);

/// The faces in the top `share` of its height.
[[nodiscard]] Geometry cap_of(const Geometry& mesh, double share);

}  // namespace sinew::test
