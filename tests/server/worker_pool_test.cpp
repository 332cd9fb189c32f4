#include "server/worker_pool.h"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <latch>
#include <thread>

#include "server/nodes/cache.h"

namespace sinew::server {
namespace {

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
        return Cache::Item{std::make_shared<int>(0), static_cast<std::size_t>(++made)};
      });
    });
    is_making.wait();
    pool.submit(&owners[1], [&](WorkerPool::Shift&) {
      is_wanted = true;
      cache.find_or_make("key", [&] {
        return Cache::Item{std::make_shared<int>(0), static_cast<std::size_t>(++made)};
      });
    });
  }
  EXPECT_EQ(made, 1);
}

}  // namespace
}  // namespace sinew::server
