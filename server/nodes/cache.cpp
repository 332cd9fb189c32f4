#include "server/nodes/cache.h"

#include "core/geometry/errors.h"
#include "server/nodes/turn.h"

namespace sinew::server {
namespace {

// Counted for each item, so that a flood of tiny ones is bounded too.
constexpr std::size_t kOverheadBytes = 512;
constexpr std::chrono::milliseconds kHurryInterval(50);

}  // namespace

std::shared_ptr<const void> Cache::find(const std::string& key) {
  const std::lock_guard lock(mutex_);
  return touch(key);
}

std::shared_ptr<const void> Cache::find_or_make(const std::string& key,
                                                const std::function<Item()>& make,
                                                const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (makers_.contains(key)) await_maker(key, lock, stop);
  if (auto found = touch(key)) return found;
  ++misses_;
  makers_.emplace(key, Turn::current);
  lock.unlock();

  Item item;
  std::exception_ptr failure;
  try {
    item = make();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  makers_.erase(key);
  made_.notify_all();
  if (failure) std::rethrow_exception(failure);

  item.bytes += kOverheadBytes;
  if (item.bytes > capacity_) return item.value;
  // Everything that can run out of memory comes before any change.
  Order entry = {{key, item}};
  places_.emplace(key, entry.begin());
  newest_first_.splice(newest_first_.begin(), entry);
  bytes_ += item.bytes;
  while (bytes_ > capacity_) {
    bytes_ -= newest_first_.back().second.bytes;
    places_.erase(newest_first_.back().first);
    newest_first_.pop_back();
  }
  return item.value;
}

bool Cache::shrink(std::size_t bytes) {
  Order dropped;  // Freed after the lock is released.
  const std::lock_guard lock(mutex_);
  const std::size_t goal = bytes_ - std::min<std::size_t>(bytes, bytes_);
  for (auto after = newest_first_.end(); after != newest_first_.begin() && bytes_ > goal;) {
    const auto entry = std::prev(after);
    if (entry->second.value.use_count() > 1) {
      after = entry;
      continue;
    }
    bytes_ -= entry->second.bytes;
    places_.erase(entry->first);
    dropped.splice(dropped.end(), newest_first_, entry);
  }
  return !dropped.empty();
}

Cache::Counts Cache::counts() const {
  const std::lock_guard lock(mutex_);
  return {hits_, misses_, bytes_};
}

std::shared_ptr<const void> Cache::touch(const std::string& key) {
  const auto place = places_.find(key);
  if (place == places_.end()) return nullptr;
  ++hits_;
  newest_first_.splice(newest_first_.begin(), newest_first_, place->second);
  return place->second->second.value;
}

void Cache::await_maker(const std::string& key, std::unique_lock<std::mutex>& lock,
                        const std::stop_token& stop) {
  if (Turn::current != nullptr) Turn::current->leave();
  while (makers_.contains(key) && !stop.stop_requested()) {
    if (Turn* maker = makers_.at(key)) maker->hurry();
    made_.wait_for(lock, stop, kHurryInterval, [&] { return !makers_.contains(key); });
  }
  lock.unlock();
  if (Turn::current != nullptr) Turn::current->resume(stop);
  throw_if_stopped(stop);
  lock.lock();
}

}  // namespace sinew::server
