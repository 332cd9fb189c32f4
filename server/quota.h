#pragma once

#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace sinew::server {

/// The server is full for now.
class Busy : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An amount that calls take shares of. Safe to use from many threads.
class Quota {
 public:
  Quota(std::uint64_t limit, std::string refusal) : limit_(limit), refusal_(std::move(refusal)) {}

  /// It is given back with the object, or sooner.
  class Share {
   public:
    explicit Share(Quota& quota) : quota_(quota) {}
    ~Share() { give_back(); }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;

    /// Throws Busy, and stays as it was, if there is not that much.
    void resize(std::uint64_t amount) {
      const std::uint64_t held = amount_;
      std::uint64_t used = quota_.used_;
      do {
        if (used - held + amount > quota_.limit_) throw Busy(quota_.refusal_);
      } while (!quota_.used_.compare_exchange_weak(used, used - held + amount));
      amount_ += amount - held;
    }
    void give_back() { quota_.used_ -= amount_.exchange(0); }

   private:
    Quota& quota_;
    std::atomic<std::uint64_t> amount_ = 0;
  };

  [[nodiscard]] std::uint64_t limit() const { return limit_; }
  [[nodiscard]] std::uint64_t used() const { return used_; }

 private:
  std::uint64_t limit_;
  std::string refusal_;
  std::atomic<std::uint64_t> used_ = 0;
};

}  // namespace sinew::server
