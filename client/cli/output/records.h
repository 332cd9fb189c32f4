#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/cpp/client.h"
#include "client/formats/files.h"

// A record lies in `.sinew/` beside the file that it is for, and says what Sinew wrote there.
namespace sinew::cli {

/// In hexadecimal, as records and commands hold it.
[[nodiscard]] std::string hash_of_texts(const std::vector<std::string>& texts);

/// Tells some bytes from others, but is no defence against a forger.
struct Checksum {
  std::uint64_t size = 0;
  std::string sum;

  /// Of its first `most` bytes.
  [[nodiscard]] static Checksum of(const formats::OutputFile& file,
                                   std::uint64_t most = UINT64_MAX);
  /// The same, of a file on disk. One that cannot be read counts as empty.
  [[nodiscard]] static Checksum at(const std::filesystem::path& path,
                                   std::uint64_t most = UINT64_MAX);
  bool operator==(const Checksum&) const = default;
};

/// The recipe of a frame whose inputs were not hashed. It matches none, not even itself.
constexpr const char* kUnknownRecipe = "?";

struct Record {
  struct Frame {
    std::string recipe;     ///< A hash of all that decides it.
    client::Frame summary;  ///< Without its outputs.
  };

  std::string setup;  ///< A hash of what decides all of the frames.
  std::map<double, Frame> frames;
  Checksum written;
  /// Of the file that was there before. A record is stored first, so a kill may leave it with that.
  Checksum replaced;
};

[[nodiscard]] std::filesystem::path record_path(const std::filesystem::path& file);
[[nodiscard]] formats::OutputFile encode_record(const Record& record,
                                                const std::filesystem::path& file);

enum class Condition {
  kUnknown,    ///< It is absent, or no record tells of it.
  kIntact,     ///< It is as it was written.
  kEdited,     ///< It is whole, and someone has changed it.
  kShortened,  ///< It reads as whole, but may have been cut off.
  kDamaged,    ///< It has changed, and cannot be read.
};

struct Examined {
  Condition condition = Condition::kUnknown;
  Record record;
  Checksum found;

  [[nodiscard]] bool may_hold_edits() const {
    return condition == Condition::kEdited || condition == Condition::kShortened;
  }
};

/// Compares a file with its record.
[[nodiscard]] Examined examine(const std::filesystem::path& file);

}  // namespace sinew::cli
