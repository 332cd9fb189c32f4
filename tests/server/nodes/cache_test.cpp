#include "server/nodes/cache.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <thread>

#include "core/geometry/errors.h"

namespace sinew::server {
namespace {

Cache::Item item(std::size_t bytes) { return {std::make_shared<int>(0), bytes}; }

TEST(Cache, DropsTheLeastRecentlyUsedPastItsSize) {
  Cache cache(250'000);
  for (const char* key : {"a", "b", "a", "c"})
    cache.find_or_make(key, [] { return item(100'000); });
  EXPECT_NE(cache.find("a"), nullptr);
  EXPECT_EQ(cache.find("b"), nullptr);
  EXPECT_NE(cache.find_or_make("huge", [] { return item(300'000); }), nullptr);
  EXPECT_NE(cache.find("c"), nullptr);
  EXPECT_LE(cache.counts().bytes, 250'000);
}

TEST(Cache, ShrinksByTheOldestThatNobodyHolds) {
  Cache cache(1 << 20);
  const auto held = cache.find_or_make("held", [] { return item(100'000); });
  for (const char* key : {"old", "new"}) cache.find_or_make(key, [] { return item(100'000); });
  EXPECT_TRUE(cache.shrink(1));
  EXPECT_EQ(cache.find("old"), nullptr);
  EXPECT_NE(cache.find("new"), nullptr);
  EXPECT_TRUE(cache.shrink(1 << 20));
  EXPECT_FALSE(cache.shrink(1 << 20));
  EXPECT_EQ(cache.find("held"), held);
}

TEST(Cache, ManyCallersOfOneKeyMakeItOnce) {
  Cache cache(1 << 20);
  std::atomic<int> made = 0;
  std::latch all_started(8);
  std::vector<std::jthread> callers(8);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      all_started.count_down();
      cache.find_or_make("key", [&] {
        all_started.wait();
        ++made;
        return item(1);
      });
    });
  }
  callers.clear();
  EXPECT_EQ(made, 1);
}

TEST(Cache, ACancelledBindLeavesNothingBehind) {
  Cache cache(1 << 20);
  EXPECT_THROW(cache.find_or_make("key", []() -> Cache::Item { throw Cancelled(); }), Cancelled);
  EXPECT_EQ(cache.find("key"), nullptr);
  EXPECT_NE(cache.find_or_make("key", [] { return item(1); }), nullptr);
}

}  // namespace
}  // namespace sinew::server
