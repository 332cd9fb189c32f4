#include "server/nodes/cache.h"

#include <array>
#include <atomic>
#include <latch>
#include <thread>

#include "server/worker_pool.h"
#include "tests/support/checks.h"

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

TEST(WorkerPool, FinishesAllButWhatIsWithdrawn) {
  std::latch release(1);
  std::atomic<int> done = 0;
  {
    WorkerPool pool(1, 1, WorkerPool::Rank::kUsual);
    const auto job = [&] {
      release.wait();
      ++done;
    };
    const std::array<int, 4> owners{};
    for (const int& owner : owners) pool.submit(&owner, job);
    pool.withdraw(&owners[2]);
    release.count_down();
  }
  EXPECT_EQ(done, 3);
}

}  // namespace
}  // namespace sinew::server
