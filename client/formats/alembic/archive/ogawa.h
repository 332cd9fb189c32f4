#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/drafts.h"
#include "client/formats/files.h"

// Ogawa, Alembic's container: a tree of groups whose leaves are blocks of data. A group is a count
// and that many references, and a block is a size and that many bytes.
namespace sinew::formats::alembic {

/// The offset of a group or, with the top bit set, of a block. Offset 0 stands for an empty one.
using Reference = std::uint64_t;
constexpr Reference kEmptyGroup = 0;
constexpr Reference kEmptyBlock = Reference{1} << 63;

/// Reads only what it is asked for. Its functions throw InputError, before they allocate anything,
/// if a group or a block does not lie within the file.
class OgawaReader {
 public:
  explicit OgawaReader(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] Reference root() const { return root_; }

  [[nodiscard]] std::uint64_t child_count(Reference group) const;
  /// `count` of them, from `first`. The caller has checked the group's count.
  [[nodiscard]] std::vector<Reference> children(Reference group, std::uint64_t first,
                                                std::uint64_t count) const;

  [[nodiscard]] std::uint64_t block_size(Reference block) const;
  /// Fills `bytes` from `start` in the block. The caller has checked the block's size.
  void read(Reference block, std::uint64_t start, std::span<std::byte> bytes) const;
  [[nodiscard]] std::string block(Reference block) const;

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void read_at(std::uint64_t offset, std::span<std::byte> bytes) const;
  /// The count at `offset`, of the items of `item_size` bytes that follow it.
  [[nodiscard]] std::uint64_t count_at(std::uint64_t offset, std::uint64_t item_size) const;

  std::string name_;
  OpenFile file_{nullptr, std::fclose};
  std::uint64_t size_ = 0;
  Reference root_ = kEmptyGroup;
};

/// Children are added before their group. Its functions throw WriteError.
class OgawaWriter {
 public:
  /// If it `streams`, a large file grows on disk, as a draft beside `path`, and not in memory.
  OgawaWriter(std::filesystem::path path, bool streams);

  /// One block, of the pieces in turn.
  [[nodiscard]] Reference add_block(std::initializer_list<std::string_view> pieces);
  [[nodiscard]] Reference add_group(std::span<const Reference> children);
  [[nodiscard]] OutputFile finish(Reference root);

 private:
  void append(std::string_view bytes);

  OutputFile file_;
  bool streams_;
  std::uint64_t size_ = 0;
};

/// As they lie in memory, which on every machine that Sinew runs on is as they lie in a file.
template <class Numbers>
[[nodiscard]] std::string_view bytes_of(const Numbers& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()),
          static_cast<std::size_t>(numbers.size()) * sizeof(*numbers.data())};
}

}  // namespace sinew::formats::alembic
