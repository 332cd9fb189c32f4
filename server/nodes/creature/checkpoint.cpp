#include "server/nodes/creature/checkpoint.h"

#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include "core/geometry/errors.h"
#include "wire/blobs.h"

namespace sinew::server {
namespace {

constexpr std::string_view kCheckpointTitle = "Sinew skin checkpoint ";
// A change to the solver's arithmetic needs a new number here.
constexpr int kCheckpointFormat = 2;
constexpr std::size_t kHashBytes = 32;

std::string checkpoint_heading() {
  return fmt::format("{}{}\n", kCheckpointTitle, kCheckpointFormat);
}

}  // namespace

Document save_checkpoint(const SkinState& state, const std::string& fingerprint) {
  std::string bytes = checkpoint_heading() + fingerprint;
  bytes.append(reinterpret_cast<const char*>(&state.step), sizeof(state.step));
  bytes.append(reinterpret_cast<const char*>(state.numbers.data()),
               state.numbers.size() * sizeof(double));
  bytes += wire::sha256(bytes);
  return {"the checkpoint", Document::Format::kCheckpoint, std::move(bytes)};
}

std::optional<SkinState> load_checkpoint(
    const Document& checkpoint, std::int64_t last_step,
    const std::function<std::string(std::int64_t step)>& fingerprint) {
  const auto refuse = [&](std::string_view cause) {
    throw InputError(fmt::format("{}: {}. Make it again, or run from the start without it.",
                                 checkpoint.source, cause));
  };
  std::string_view bytes = checkpoint.content;
  SkinState state;
  if (!bytes.starts_with(kCheckpointTitle)) refuse("it is not a checkpoint of a Sinew skin");
  int format = kCheckpointFormat;
  std::from_chars(bytes.data() + kCheckpointTitle.size(), bytes.data() + bytes.size(), format);
  if (format != kCheckpointFormat)
    refuse(fmt::format("its format is {}, and this Sinew's is {}", format, kCheckpointFormat));
  const std::string heading = checkpoint_heading();
  if (!bytes.starts_with(heading) ||
      bytes.size() < heading.size() + 2 * kHashBytes + sizeof(state.step) ||
      !bytes.ends_with(wire::sha256(bytes.substr(0, bytes.size() - kHashBytes)))) {
    refuse("the checkpoint is cut off or damaged");
  }
  bytes.remove_suffix(kHashBytes);
  bytes.remove_prefix(heading.size());
  const std::string_view made_from = bytes.substr(0, kHashBytes);
  bytes.remove_prefix(kHashBytes);
  std::memcpy(&state.step, bytes.data(), sizeof(state.step));
  bytes.remove_prefix(sizeof(state.step));
  state.numbers.resize(bytes.size() / sizeof(double));
  bytes.copy(reinterpret_cast<char*>(state.numbers.data()), state.numbers.size() * sizeof(double));
  if (state.step < 0 ||
      !Eigen::ArrayXd::Map(state.numbers.data(), std::ssize(state.numbers)).allFinite())
    refuse("the checkpoint is damaged");
  if (state.step > last_step) return std::nullopt;
  if (made_from != fingerprint(state.step))
    refuse("the checkpoint was made from another set-up, animation or frame rate");
  return state;
}

}  // namespace sinew::server
