#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

// Counts the heap's bytes, in all and by the call that allocated them. The counts stay 0 unless the
// program is linked with metered_malloc.cpp.
namespace sinew::server::heap {

/// Names a tally, and stays safe to use once that has gone. 0 is nobody's.
using Tag = std::uint64_t;

/// The bytes that one call has allocated and nobody has freed yet. Each thread may be a quarter of
/// a megabyte behind with them.
class Tally {
 public:
  Tally();
  virtual ~Tally();
  Tally(const Tally&) = delete;
  Tally& operator=(const Tally&) = delete;

  [[nodiscard]] Tag tag() const { return tag_; }
  [[nodiscard]] std::int64_t bytes() const;

  /// Asked before a thread allocates `size` bytes, whenever it has grown by a quarter of a
  /// megabyte. It may wait. If it returns true, it has called `charge(size)`.
  virtual bool admit(std::int64_t size) noexcept = 0;

 protected:
  void charge(std::int64_t size) const;

 private:
  Tag tag_;
};

/// Holds the tally that a group of threads is charged to, or null.
using Payer = std::atomic<Tally*>;

/// Charges this thread's allocations to `payer`, and returns the payer before. With null, they are
/// nobody's, and never wait.
const Payer* set_payer(const Payer* payer);

/// `set_payer` for as long as it lasts.
class PayerScope {
 public:
  explicit PayerScope(const Payer* payer) : outer_(set_payer(payer)) {}
  ~PayerScope() { set_payer(outer_); }
  PayerScope(const PayerScope&) = delete;
  PayerScope& operator=(const PayerScope&) = delete;

 private:
  const Payer* outer_;
};

/// Of the whole process.
[[nodiscard]] std::int64_t total_bytes();
[[nodiscard]] bool is_metered();

/// From now on, a large block that is nobody's is refused if it would take the heap past `bytes`.
/// So a program's own work fails with std::bad_alloc where the kernel would have killed it.
void limit_large_blocks(std::int64_t bytes);

// For the allocator.

/// Whether this thread may allocate that many more bytes.
[[nodiscard]] bool may_allocate(std::size_t size);
/// Follows `may_allocate`. Returns the tag to keep with the block.
[[nodiscard]] Tag count_allocation(std::size_t size);
void count_release(Tag tag, std::size_t size);

}  // namespace sinew::server::heap
