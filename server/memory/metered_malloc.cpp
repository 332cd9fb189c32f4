// Puts the counts of heap.h in front of the C library's allocator, or of one that is preloaded.
// That sees every library's memory with no help from it. Each block ends with its owner's tag.
#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <new>

#include "server/memory/heap.h"

namespace {

namespace heap = sinew::server::heap;

// C libraries seldom survive the failure of a small allocation, so only `new` is refused those.
constexpr std::size_t kLeastRefusedInC = 64 << 10;
constexpr std::size_t kLargestBlock = std::size_t{1} << 56;

struct Allocator {
  void* (*malloc)(std::size_t);
  void* (*calloc)(std::size_t, std::size_t);
  void* (*realloc)(void*, std::size_t);
  void* (*memalign)(std::size_t, std::size_t);
  void (*free)(void*);
};

template <class Function>
void find_next(Function& function, const char* name) {
  function = reinterpret_cast<Function>(dlsym(RTLD_NEXT, name));
}

/// The first call comes before there is a second thread.
const Allocator& next() {
  static constinit Allocator found{};
  if (found.free == nullptr) [[unlikely]] {
    find_next(found.malloc, "malloc");
    find_next(found.calloc, "calloc");
    find_next(found.realloc, "realloc");
    find_next(found.memalign, "memalign");
    find_next(found.free, "free");
  }
  return found;
}

void* tag_place(void* block, std::size_t size) {
  return static_cast<char*>(block) + size - sizeof(heap::Tag);
}

struct Owned {
  heap::Tag tag = 0;
  std::size_t size = 0;
};

Owned owner_of(void* block) {
  if (block == nullptr) return {};
  Owned owned{.size = malloc_usable_size(block)};
  std::memcpy(&owned.tag, tag_place(block, owned.size), sizeof owned.tag);
  return owned;
}

/// `make` gets the size with the tag. `reused` bytes of the block are held already.
template <class Make>
void* allocate(std::size_t size, std::size_t least_refused, const Make& make,
               std::size_t reused = 0) {
  const std::size_t growth = size - std::min(size, reused);
  if (size > kLargestBlock || (!heap::may_allocate(growth) && growth >= least_refused)) {
    errno = ENOMEM;
    return nullptr;
  }
  void* block = make(size + sizeof(heap::Tag));
  if (block == nullptr) return nullptr;
  const std::size_t usable = malloc_usable_size(block);
  const heap::Tag tag = heap::count_allocation(usable);
  std::memcpy(tag_place(block, usable), &tag, sizeof tag);
  return block;
}

}  // namespace

// NOLINTBEGIN(bugprone-exception-escape): the tally's `admit` is noexcept.
extern "C" {

void* malloc(std::size_t size) noexcept { return allocate(size, kLeastRefusedInC, next().malloc); }

void free(void* block) noexcept {
  if (block == nullptr) return;
  const Owned owned = owner_of(block);
  heap::count_release(owned.tag, owned.size);
  next().free(block);
}

void* calloc(std::size_t count, std::size_t each) noexcept {
  std::size_t size = 0;
  if (__builtin_mul_overflow(count, each, &size)) size = kLargestBlock + 1;
  return allocate(size, kLeastRefusedInC, [](std::size_t all) { return next().calloc(1, all); });
}

void* realloc(void* block, std::size_t size) noexcept {
  if (block != nullptr && size == 0) {
    free(block);
    return nullptr;
  }
  const Owned old = owner_of(block);
  void* moved = allocate(
      size, kLeastRefusedInC, [&](std::size_t all) { return next().realloc(block, all); },
      old.size);
  if (moved != nullptr) heap::count_release(old.tag, old.size);
  return moved;
}

void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocate(size, kLeastRefusedInC,
                  [&](std::size_t all) { return next().memalign(alignment, all); });
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return memalign(alignment, size);
}

int posix_memalign(void** result, std::size_t alignment, std::size_t size) noexcept {
  void* block = memalign(alignment, size);
  if (block == nullptr) return errno;
  *result = block;
  return 0;
}

void* valloc(std::size_t size) noexcept { return memalign(getpagesize(), size); }

void* pvalloc(std::size_t size) noexcept { return valloc(size + getpagesize()); }

}  // extern "C"
// NOLINTEND(bugprone-exception-escape)

// The standard library's other forms call these, or the functions above.
void* operator new(std::size_t size) {
  if (void* block = allocate(size, 0, next().malloc)) return block;
  throw std::bad_alloc();
}
void* operator new[](std::size_t size) { return operator new(size); }
void operator delete(void* block) noexcept { free(block); }
void operator delete[](void* block) noexcept { free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { free(block); }
void operator delete[](void* block, std::size_t /*size*/) noexcept { free(block); }
