#include "wire/blobs.h"

#include <fmt/format.h>
#include <openssl/sha.h>

#include "core/geometry/errors.h"

namespace sinew::wire {
namespace {

/// Comparing is some thirty times as fast as hashing, so a few arrays of its size are tried first.
std::string hash_among(std::string_view bytes, const Blobs& blobs) {
  constexpr std::size_t kLeastWorthComparing = 16 << 10;
  int tries = bytes.size() < kLeastWorthComparing ? 0 : 8;
  for (auto known = blobs.begin(); known != blobs.end() && tries > 0; ++known) {
    if (*known->second == bytes) return known->first;
    if (known->second->size() == bytes.size()) --tries;
  }
  return sha256(bytes);
}

}  // namespace

std::string sha256(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

v1::Blob add_blob(std::string_view bytes, Blobs& blobs) {
  v1::Blob blob;
  if (bytes.empty()) return blob;
  blob.set_sha256(hash_among(bytes, blobs));
  blob.set_size_bytes(bytes.size());
  if (Bytes& stored = blobs[blob.sha256()]; !stored) stored = std::make_shared<std::string>(bytes);
  return blob;
}

std::string_view find_blob(const v1::Blob& blob, const Blobs& blobs) {
  if (blob.size_bytes() == 0) return {};
  const auto found = blobs.find(blob.sha256());
  if (found == blobs.end() || found->second->size() != blob.size_bytes()) {
    throw InputError(
        fmt::format("An array of {} bytes was named but never sent.", blob.size_bytes()));
  }
  return *found->second;
}

void for_each_chunk(std::string_view bytes, const std::function<void(std::string_view)>& send) {
  for (std::size_t start = 0; start < bytes.size(); start += kChunkBytes) {
    send(bytes.substr(start, kChunkBytes));
  }
}

}  // namespace sinew::wire
