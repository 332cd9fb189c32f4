#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "sinew/v1/geometry.pb.h"

namespace sinew::wire {

constexpr std::size_t kChunkBytes = 1 << 20;

/// The 32 bytes of the digest.
[[nodiscard]] std::string sha256(std::string_view bytes);

using Bytes = std::shared_ptr<const std::string>;

/// Arrays by their SHA-256.
using Blobs = std::map<std::string, Bytes>;

/// Copies `bytes` into `blobs`, and returns the reference that a message carries.
v1::Blob add_blob(std::string_view bytes, Blobs& blobs);

/// Throws InputError if `blobs` lacks the array, or holds it at another size.
[[nodiscard]] std::string_view find_blob(const v1::Blob& blob, const Blobs& blobs);

/// Calls `send` on each piece of `bytes` in turn.
void for_each_chunk(std::string_view bytes, const std::function<void(std::string_view)>& send);

}  // namespace sinew::wire
