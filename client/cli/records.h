#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "client/cpp/client.h"
#include "client/formats/files.h"

namespace sinew::cli {

/// What `--resume` goes by. A record lies in `.sinew/` beside the files that it is for. It holds
/// their frames' figures and warnings, under a hash of those, the files' bytes and their recipe.
class Records {
 public:
  /// `rig` has its uploads. `settings` is all else that decides the files' bytes and figures.
  Records(v1::Rig rig, const std::vector<std::string>& settings);

  /// For files that hold just these frames.
  [[nodiscard]] formats::OutputFile make(const std::vector<client::Frame>& frames,
                                         const std::vector<formats::OutputFile>& files) const;

  /// The frames without their outputs, if the files are whole and of this recipe.
  [[nodiscard]] std::optional<std::vector<client::Frame>> find(
      const std::vector<double>& times, std::vector<std::filesystem::path> paths) const;

 private:
  std::string recipe_;
};

}  // namespace sinew::cli
