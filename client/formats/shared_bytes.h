#pragma once

#include <compare>
#include <memory>
#include <string>

namespace sinew::formats {

/// Bytes that never change, and that all copies share. They compare by their contents.
class SharedBytes {
 public:
  SharedBytes() : SharedBytes(std::string()) {}
  explicit SharedBytes(std::string bytes)
      : bytes_(std::make_shared<const std::string>(std::move(bytes))) {}

  [[nodiscard]] const std::string& operator*() const { return *bytes_; }
  [[nodiscard]] const std::string* operator->() const { return bytes_.get(); }

  std::strong_ordering operator<=>(const SharedBytes& other) const {
    return bytes_ == other.bytes_ ? std::strong_ordering::equal : *bytes_ <=> *other.bytes_;
  }
  bool operator==(const SharedBytes& other) const { return std::is_eq(*this <=> other); }

 private:
  std::shared_ptr<const std::string> bytes_;
};

}  // namespace sinew::formats
