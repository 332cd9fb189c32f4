#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "client/cpp/client.h"

namespace sinew::client {

/// One frame of a rig that is being edited. One thread may edit while another waits for frames.
/// Edits are numbered from 1, and the start is 0.
class Preview {
 public:
  /// No `outputs` means all. Throws as Client does.
  Preview(const Client& client, Rig rig, const std::vector<std::string>& outputs = {},
          double time = 1);
  /// Cancels what is being solved.
  ~Preview();

  /// Each sends an edit without waiting for its result, and returns its number.
  std::uint64_t upload(const std::string& node, const Value& value);
  /// `parameter` and `value` are as for `sinew run --set`.
  std::uint64_t set(const std::string& node, const std::string& parameter,
                    const std::string& value);
  std::uint64_t set_time(double time);
  /// Replaces or adds nodes. `blobs` holds the arrays of theirs that the rig does not have yet.
  std::uint64_t replace(const std::vector<v1::Node>& nodes, const wire::Blobs& blobs = {});

  struct Answer {
    std::uint64_t edit;
    Frame frame;
  };
  /// Waits for the next answer. Throws InputError or SolveError if that edit left the rig at fault,
  /// and a later edit may mend it. After Unavailable, start a new preview.
  [[nodiscard]] Answer next();
  /// Waits for the answer to the last edit so far, passing over earlier ones and their faults.
  [[nodiscard]] Frame latest();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::client
