#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <unordered_map>
#include <unordered_set>

namespace sinew::server {

/// Immutable things by key, of which the least recently used are dropped past a size. A dropped
/// thing lives on while a caller holds it. Safe to use from many threads.
class Cache {
 public:
  struct Item {
    std::shared_ptr<const void> value;
    std::size_t bytes = 0;
  };
  struct Counts {
    std::uint64_t hits = 0;
    std::uint64_t misses = 0;
    std::size_t bytes = 0;
  };

  explicit Cache(std::size_t capacity_bytes) : capacity_(capacity_bytes) {}

  /// Null if it is not there.
  [[nodiscard]] std::shared_ptr<const void> find(const std::string& key);

  /// Calls `make` unless the key is there. Callers of one key wait for the first. If that one
  /// throws, nothing is stored and the next takes over.
  std::shared_ptr<const void> find_or_make(const std::string& key,
                                           const std::function<Item()>& make,
                                           const std::stop_token& stop = {});

  [[nodiscard]] Counts counts() const;

 private:
  using Order = std::list<std::pair<std::string, Item>>;

  std::shared_ptr<const void> touch(const std::string& key);

  const std::size_t capacity_;
  mutable std::mutex mutex_;
  std::condition_variable_any made_;
  Order newest_first_;
  std::unordered_map<std::string, Order::iterator> places_;
  std::unordered_set<std::string> in_the_making_;
  Counts counts_;
};

}  // namespace sinew::server
