#include "server/nodes/cache.h"

#include "core/geometry/errors.h"

namespace sinew::server {
namespace {

// Counted for each item, so that a flood of tiny ones is bounded too.
constexpr std::size_t kOverheadBytes = 512;

}  // namespace

std::shared_ptr<const void> Cache::find(const std::string& key) {
  const std::lock_guard lock(mutex_);
  return touch(key);
}

std::shared_ptr<const void> Cache::find_or_make(const std::string& key,
                                                const std::function<Item()>& make,
                                                const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!made_.wait(lock, stop, [&] { return !in_the_making_.contains(key); })) throw Cancelled();
  if (auto found = touch(key)) return found;
  ++counts_.misses;
  in_the_making_.insert(key);
  lock.unlock();

  Item item;
  std::exception_ptr failure;
  try {
    item = make();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  in_the_making_.erase(key);
  made_.notify_all();
  if (failure) std::rethrow_exception(failure);

  item.bytes += kOverheadBytes;
  if (item.bytes > capacity_) return item.value;
  counts_.bytes += item.bytes;
  places_[key] = newest_first_.emplace(newest_first_.begin(), key, item);
  while (counts_.bytes > capacity_) {
    counts_.bytes -= newest_first_.back().second.bytes;
    places_.erase(newest_first_.back().first);
    newest_first_.pop_back();
  }
  return item.value;
}

Cache::Counts Cache::counts() const {
  const std::lock_guard lock(mutex_);
  return counts_;
}

std::shared_ptr<const void> Cache::touch(const std::string& key) {
  const auto place = places_.find(key);
  if (place == places_.end()) return nullptr;
  ++counts_.hits;
  newest_first_.splice(newest_first_.begin(), newest_first_, place->second);
  return place->second->second.value;
}

}  // namespace sinew::server
