#pragma once

#include <string>

namespace sinew {

/// The bytes of a file that only its own program takes apart.
struct Document {
  enum class Format { kGlsl, kVdb, kCheckpoint };

  std::string source;  ///< File or node name, quoted in errors.
  Format format = Format::kGlsl;
  std::string content;
};

}  // namespace sinew
