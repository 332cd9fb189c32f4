#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <string>

#include "client/formats/drafts.h"
#include "client/formats/usd/exchange.h"

namespace sinew::formats {

/// One run of sinew-usd, about the user's file at `path`. Errors are as in usd.h.
class UsdCall {
 public:
  UsdCall(std::string command, const std::filesystem::path& path);

  [[nodiscard]] exchange::Writer& request() { return request_; }
  [[nodiscard]] std::string request_path() const { return folder_ / "request"; }
  /// Where a file is made.
  [[nodiscard]] const std::string& output() const { return output_; }

  template <class... Results>
  void run(Warnings& warnings, Results&... results) {
    run_to_its_end();
    exchange::Reader reply(folder_ / "reply");
    reply(results...);
    for (const std::string& warning : reply.next<Warnings>())
      warnings.push_back(fmt::format("{}: {}", name_, printable(warning)));
  }

 private:
  void run_to_its_end();
  [[noreturn]] void fail(int status) const;

  ScratchFolder folder_;
  std::string command_;
  std::string name_;
  std::string output_;
  exchange::Writer request_;
};

}  // namespace sinew::formats
