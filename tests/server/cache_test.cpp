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

TEST(WorkerPool, FinishesAllButWhatIsWithdrawn) {
  std::latch release(1);
  std::atomic<int> done = 0;
  {
    WorkerPool pool({1, 1, 4, WorkerPool::Rank::kUsual});
    const auto job = [&](WorkerPool::Shift&) {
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

TEST(WorkerPool, AJobThatOffersItsTurnStandsStillWhileAShortOneRuns) {
  std::atomic<bool> is_short_done = false;
  std::atomic<long> offers = 0;
  std::latch has_begun(1);
  const std::array<int, 2> owners{};
  WorkerPool pool({1, 1, 4, WorkerPool::Rank::kUsual});
  pool.submit(&owners[0], [&](WorkerPool::Shift& shift) {
    has_begun.count_down();
    for (; !is_short_done; ++offers) shift.offer({});
  });
  has_begun.wait();
  EXPECT_FALSE(pool.submit(&owners[1], [&](WorkerPool::Shift&) {
    const long before = offers;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    EXPECT_EQ(offers, before);
    is_short_done = true;
  }));
}

TEST(WorkerPool, AJobThatNeverOffersItsTurnIsPassedOver) {
  std::latch short_is_done(1);
  const std::array<int, 2> owners{};
  WorkerPool pool({1, 1, 4, WorkerPool::Rank::kUsual});
  pool.submit(&owners[0], [&](WorkerPool::Shift&) { short_is_done.wait(); });
  EXPECT_FALSE(pool.submit(&owners[1], [&](WorkerPool::Shift&) { short_is_done.count_down(); }));
  while (!short_is_done.try_wait()) {
    pool.pass_over_overdue();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

TEST(WorkerPool, AJobThatWaitsForABindingLetsItsMakerRun) {
  Cache cache(1 << 20);
  std::atomic<bool> is_wanted = false;
  std::atomic<int> made = 0;
  std::latch is_making(1);
  const std::array<int, 2> owners{};
  {
    WorkerPool pool({1, 1, 4, WorkerPool::Rank::kUsual});
    pool.submit(&owners[0], [&](WorkerPool::Shift& shift) {
      cache.find_or_make("key", [&] {
        is_making.count_down();
        while (!is_wanted) shift.offer({});
        return item(++made);
      });
    });
    is_making.wait();
    pool.submit(&owners[1], [&](WorkerPool::Shift&) {
      is_wanted = true;
      cache.find_or_make("key", [&] { return item(++made); });
    });
  }
  EXPECT_EQ(made, 1);
}

}  // namespace
}  // namespace sinew::server
