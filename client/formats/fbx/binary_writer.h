#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/fbx/records.h"

namespace sinew::formats::fbx {

/// Makes the records of a binary FBX file.
class BinaryWriter {
 public:
  static constexpr std::int32_t kVersion = 7500;

  BinaryWriter() : bytes_(kBinaryMark) {
    bytes_ += '\0';
    append(kVersion);
  }

  /// Starts a record, which lasts until `close`. Its fields come before any child.
  template <class... Fields>
  void open(std::string_view name, const Fields&... fields) {
    open_.push_back({bytes_.size()});
    bytes_.append(3 * sizeof(std::uint64_t), '\0');
    append(static_cast<std::uint8_t>(name.size()));
    bytes_ += name;
    open_.back().fields_start = open_.back().fields_end = bytes_.size();
    (add(fields), ...);
  }

  void add(std::int32_t number) {
    add_field('I', [&] { append(number); });
  }
  void add(std::int64_t number) {
    add_field('L', [&] { append(number); });
  }
  void add(double number) {
    add_field('D', [&] { append(number); });
  }
  void add(std::string_view text) {
    add_field('S', [&] { append_sized(std::span(text)); });
  }
  void add(const std::vector<double>& numbers) { add_array('d', std::span(numbers)); }
  void add(const std::vector<int>& numbers) { add_array('i', std::span(numbers)); }

  void close() {
    const Open own = open_.back();
    open_.pop_back();
    if (bytes_.size() > own.fields_end) end_list();
    const std::uint64_t header[] = {bytes_.size(), own.field_count,
                                    own.fields_end - own.fields_start};
    std::memcpy(&bytes_[own.start], header, sizeof header);
  }

  template <class... Fields>
  void leaf(std::string_view name, const Fields&... fields) {
    open(name, fields...);
    close();
  }

  [[nodiscard]] std::string finish() {
    end_list();
    return std::move(bytes_);
  }

 private:
  struct Open {
    std::uint64_t start = 0;
    std::uint64_t fields_start = 0;
    std::uint64_t fields_end = 0;
    std::uint64_t field_count = 0;
  };

  template <class Number>
  void append(Number number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  template <class Item>
  void append_sized(std::span<const Item> items) {
    append(static_cast<std::uint32_t>(items.size_bytes()));
    bytes_.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
  }

  template <class Write>
  void add_field(char type, const Write& write) {
    bytes_ += type;
    write();
    open_.back().fields_end = bytes_.size();
    ++open_.back().field_count;
  }

  template <class Number>
  void add_array(char type, std::span<const Number> numbers) {
    add_field(type, [&] {
      append(static_cast<std::uint32_t>(numbers.size()));
      append(std::uint32_t{0});  // Not compressed.
      append_sized(numbers);
    });
  }

  void end_list() { bytes_.append(3 * sizeof(std::uint64_t) + 1, '\0'); }

  std::string bytes_;
  std::vector<Open> open_;
};

}  // namespace sinew::formats::fbx
