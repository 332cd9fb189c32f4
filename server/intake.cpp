#include "server/intake.h"

#include <fmt/format.h>

#include "core/geometry/errors.h"

namespace sinew::server {

v1::Missing Intake::want(const BlobSizes& sizes, bool uses_cache) {
  std::erase_if(blobs_, [&](const auto& blob) { return !sizes.by_hash.contains(blob.first); });
  v1::Missing missing;
  for (const auto& [hash, size] : sizes.by_hash) {
    if (blobs_.contains(hash)) continue;
    if (const auto known = uses_cache ? resources_.blobs.find(hash) : nullptr) {
      blobs_[hash] = std::static_pointer_cast<const std::string>(known);
    } else {
      (arriving_[hash] = {size}).bytes.reserve(size);
      missing.add_sha256(hash);
    }
  }
  return missing;
}

void Intake::add(const v1::Chunk& chunk) {
  const auto entry = arriving_.find(chunk.sha256());
  const std::string& data = chunk.data();
  if (entry == arriving_.end() || data.empty() ||
      data.size() > std::min(wire::kChunkBytes, entry->second.size - entry->second.bytes.size())) {
    throw InputError(
        fmt::format("Expected the next 1 to {} bytes of a missing array.", wire::kChunkBytes));
  }
  Arrival& blob = entry->second;
  if (!blob.digest) {
    blob.digest.reset(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    EVP_DigestInit(blob.digest.get(), EVP_sha256());
  }
  // Piece by piece, while the next is on its way.
  EVP_DigestUpdate(blob.digest.get(), data.data(), data.size());
  blob.bytes += data;
  if (blob.bytes.size() < blob.size) return;

  std::string hash(chunk.sha256().size(), '\0');
  EVP_DigestFinal(blob.digest.get(), reinterpret_cast<unsigned char*>(hash.data()), nullptr);
  if (hash != chunk.sha256()) {
    throw InputError(
        fmt::format("An array of {} bytes does not have the SHA-256 that names it.", blob.size));
  }
  Cache::Item item{std::make_shared<const std::string>(std::move(blob.bytes)), blob.size};
  blobs_[hash] = std::static_pointer_cast<const std::string>(
      resources_.blobs.find_or_make(hash, [&] { return item; }));
  arriving_.erase(entry);
}

}  // namespace sinew::server
