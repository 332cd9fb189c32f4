#pragma once

#include <openssl/evp.h>

#include <map>
#include <string>

#include "server/plan.h"
#include "server/resources.h"

namespace sinew::server {

/// The arrays of one call's rig, as they come. Only one thread may use it at a time.
class Intake {
 public:
  explicit Intake(Resources& resources) : resources_(resources) {}

  /// From now on these are wanted, and no others. Returns those that neither this call nor the
  /// cache has, and allocates their memory.
  v1::Missing ask_for(const BlobSizes& sizes) { return want(sizes, /*uses_cache=*/true); }
  /// The same, when the client sends all that are new to this call.
  void expect(const BlobSizes& sizes) { want(sizes, /*uses_cache=*/false); }

  /// Throws InputError unless it is the next piece of a missing array, with the right hash.
  void add(const v1::Chunk& chunk);

  [[nodiscard]] bool is_complete() const { return arriving_.empty(); }
  [[nodiscard]] const wire::Blobs& blobs() const { return blobs_; }

 private:
  struct Arrival {
    std::uint64_t size;
    std::string bytes;
    std::shared_ptr<EVP_MD_CTX> digest;
  };

  v1::Missing want(const BlobSizes& sizes, bool uses_cache);

  Resources& resources_;
  wire::Blobs blobs_;
  std::map<std::string, Arrival> arriving_;
};

}  // namespace sinew::server
