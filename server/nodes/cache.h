#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <unordered_map>

namespace sinew::server {

class Turn;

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

  /// Drops about that many bytes of the least recently used things that no caller holds. False if
  /// there were none.
  bool shrink(std::size_t bytes);

  [[nodiscard]] Counts counts() const;
  /// Takes no lock.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  using Order = std::list<std::pair<std::string, Item>>;

  std::shared_ptr<const void> touch(const std::string& key);
  void await_maker(const std::string& key, std::unique_lock<std::mutex>& lock,
                   const std::stop_token& stop);

  const std::size_t capacity_;
  mutable std::mutex mutex_;
  std::condition_variable_any made_;
  Order newest_first_;
  std::unordered_map<std::string, Order::iterator> places_;
  std::unordered_map<std::string, Turn*> makers_;  // A maker that is on no worker has no turn.
  std::uint64_t hits_ = 0;
  std::uint64_t misses_ = 0;
  std::atomic<std::size_t> bytes_ = 0;
};

}  // namespace sinew::server
