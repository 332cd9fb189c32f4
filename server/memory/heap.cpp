#include "server/memory/heap.h"

#include <malloc.h>

#include <array>
#include <exception>
#include <limits>
#include <mutex>
#include <stdexcept>
#include <utility>

namespace sinew::server::heap {
namespace {

constexpr std::int64_t kStepBytes = 256 << 10;
constexpr std::int64_t kLargeBlockBytes = 8 << 20;  // More than gRPC takes for a chunk.

// A tag is a slot's index, plus the number of slots for each time that the slot has been used.
// There are more slots than a server may have calls, and those never used take no memory.
constexpr Tag kSlots = 1 << 18;
struct Slot {
  std::atomic<Tag> tag;
  std::atomic<std::int64_t> bytes;
  bool is_taken;
};
constinit std::array<Slot, kSlots> slots{};
constinit std::mutex slots_mutex;
constinit std::atomic<std::int64_t> process_bytes = 0;
constinit std::atomic<std::int64_t> most_bytes = std::numeric_limits<std::int64_t>::max();

struct ThreadCount {
  const Payer* payer;
  Tag tag;
  std::int64_t pending;  // Bytes of `tag` that are not in the shared counts yet.
};
constinit thread_local ThreadCount own_count{};

void add(Tag tag, std::int64_t bytes) {
  process_bytes.fetch_add(bytes, std::memory_order_relaxed);
  Slot& slot = slots[tag % kSlots];
  if (tag != 0 && slot.tag.load(std::memory_order_relaxed) == tag)
    slot.bytes.fetch_add(bytes, std::memory_order_relaxed);
}

void flush_and_follow(Tag tag) {
  if (own_count.pending != 0) add(own_count.tag, std::exchange(own_count.pending, 0));
  own_count.tag = tag;
}

bool has_room_for_large_block(std::int64_t size) {
  const std::int64_t after = process_bytes + size;
  if (after > most_bytes / 2) malloc_trim(0);  // The count leaves out what the allocator keeps.
  return after <= most_bytes;
}

Tag take_slot() {
  const std::lock_guard lock(slots_mutex);
  for (Tag index = 0; index < kSlots; ++index) {
    Slot& slot = slots[index];
    if (std::exchange(slot.is_taken, true)) continue;
    slot.tag = (slot.tag / kSlots + 1) * kSlots + index;
    slot.bytes = 0;
    return slot.tag;
  }
  throw std::length_error("The process has too many open calls.");
}

}  // namespace

Tally::Tally() : tag_(take_slot()) {}

Tally::~Tally() {
  const std::lock_guard lock(slots_mutex);
  slots[tag_ % kSlots].is_taken = false;
}

std::int64_t Tally::bytes() const { return slots[tag_ % kSlots].bytes; }

void Tally::charge(std::int64_t size) const { add(tag_, size); }

const Payer* set_payer(const Payer* payer) {
  flush_and_follow(0);
  return std::exchange(own_count.payer, payer);
}

std::int64_t total_bytes() { return process_bytes; }

bool is_metered() { return total_bytes() != 0; }

void limit_large_blocks(std::int64_t bytes) { most_bytes = bytes; }

bool may_allocate(std::size_t size) {
  Tally* tally = own_count.payer != nullptr ? own_count.payer->load() : nullptr;
  const Tag tag = tally != nullptr ? tally->tag() : 0;
  if (tag != own_count.tag) flush_and_follow(tag);
  const auto bytes = static_cast<std::int64_t>(size);
  if (tally == nullptr) return bytes < kLargeBlockBytes || has_room_for_large_block(bytes);
  if (own_count.pending + bytes < kStepBytes) return true;
  // A destructor that allocates could not survive a refusal, and is about to free more.
  if (std::uncaught_exceptions() > 0) return true;
  const Payer* payer = set_payer(nullptr);
  const bool is_admitted = tally->admit(bytes);
  own_count = {payer, tag, is_admitted ? -bytes : 0};
  return is_admitted;
}

Tag count_allocation(std::size_t size) {
  if (own_count.tag == 0) {
    add(0, static_cast<std::int64_t>(size));
  } else {
    own_count.pending += static_cast<std::int64_t>(size);
  }
  return own_count.tag;
}

void count_release(Tag tag, std::size_t size) {
  if (tag == 0 || tag != own_count.tag) return add(tag, -static_cast<std::int64_t>(size));
  own_count.pending -= static_cast<std::int64_t>(size);
  if (own_count.pending < -kStepBytes) flush_and_follow(tag);
}

}  // namespace sinew::server::heap
