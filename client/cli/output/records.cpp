#include "client/cli/output/records.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <sstream>

#include "client/cli/commands/contents.h"
#include "client/formats/drafts.h"
#include "core/geometry/errors.h"

namespace sinew::cli {
namespace {

// A record is a line of its own hash, a line for the file, a line for each frame, an empty line,
// and the frames' figures and warnings as a Report.
constexpr std::string_view kRecordTitle = "Sinew record 2 ";

std::string in_hex(std::string_view bytes) {
  const std::vector<unsigned char> numbers(bytes.begin(), bytes.end());
  return fmt::format("{:02x}", fmt::join(numbers, ""));
}

std::string record_heading(std::string_view body) {
  return fmt::format("{}{}\n", kRecordTitle, hash_of_texts({std::string(body)}));
}

std::string contents_or_nothing(const std::filesystem::path& path) {
  try {
    return formats::read_file(path);
  } catch (const InputError&) {
    return {};
  }
}

std::optional<Record> read_record(const std::filesystem::path& file) {
  const std::string bytes = contents_or_nothing(record_path(file));
  const std::string body = bytes.substr(bytes.find('\n') + 1);
  const std::size_t gap = body.find("\n\n");
  v1::Report report;
  if (!bytes.starts_with(record_heading(body)) || gap == std::string::npos ||
      !report.ParseFromString(body.substr(gap + 2)))
    return std::nullopt;
  std::istringstream words(body.substr(0, gap));
  Record record;
  words >> record.setup >> record.written.size >> record.written.sum >> record.replaced.size >>
      record.replaced.sum;
  for (const v1::Report::Result& result : report.results()) {
    Record::Frame frame{
        .summary = {.figures = {result.figures().begin(), result.figures().end()},
                    .warnings = {result.warnings().begin(), result.warnings().end()}}};
    words >> frame.summary.time >> frame.recipe;
    record.frames[frame.summary.time] = frame;
  }
  return words ? std::optional(record) : std::nullopt;
}

// Poly1305 is many times as fast as SHA-256, which would cost more than a heavy frame's solve.
Checksum checksum_of_pieces(const std::function<void(const formats::TakePiece&)>& give,
                            std::uint64_t most) {
  static const std::string key = wire::sha256(kRecordTitle);
  const auto require = [](bool has_worked) {
    if (!has_worked)
      throw SolveError("OpenSSL gave no Poly1305 checksum. Enable its default provider.");
  };
  const std::unique_ptr<EVP_MAC, void (*)(EVP_MAC*)> method(
      EVP_MAC_fetch(nullptr, "POLY1305", nullptr), EVP_MAC_free);
  require(method != nullptr);
  const std::unique_ptr<EVP_MAC_CTX, void (*)(EVP_MAC_CTX*)> state(EVP_MAC_CTX_new(method.get()),
                                                                   EVP_MAC_CTX_free);
  require(state != nullptr &&
          EVP_MAC_init(state.get(), reinterpret_cast<const unsigned char*>(key.data()), key.size(),
                       nullptr) == 1);
  std::uint64_t size = 0;
  give([&](std::string_view piece) {
    piece = piece.substr(0, most - size);
    size += piece.size();
    require(EVP_MAC_update(state.get(), reinterpret_cast<const unsigned char*>(piece.data()),
                           piece.size()) == 1);
  });
  std::string sum(16, '\0');
  std::size_t length = 0;
  require(EVP_MAC_final(state.get(), reinterpret_cast<unsigned char*>(sum.data()), &length,
                        sum.size()) == 1);
  return {size, in_hex(sum)};
}

bool ends_within_line(const std::filesystem::path& file) {
  return formats::extension_of(file) == ".obj" && !contents_or_nothing(file).ends_with('\n');
}

bool can_be_read(const std::filesystem::path& path) {
  const std::string extension = formats::extension_of(path);
  if (extension == ".checkpoint")
    return false;                        // It holds its own hash, so no edit leaves it whole.
  if (extension == ".vdb") return true;  // Sinew has no reader that could tell.
  try {
    formats::Warnings ignored;
    if (extension == ".png") return !formats::read_png(path).pixels.empty();
    std::ignore = read_contents({}, path, ignored);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::string hash_of_texts(const std::vector<std::string>& texts) {
  std::string hashes;
  for (const std::string& text : texts) hashes += wire::sha256(text);
  return in_hex(wire::sha256(hashes).substr(0, 16));
}

Checksum Checksum::of(const formats::OutputFile& file, std::uint64_t most) {
  return checksum_of_pieces([&](const formats::TakePiece& take) { file.for_each_piece(take); },
                            most);
}

Checksum Checksum::at(const std::filesystem::path& path, std::uint64_t most) {
  bool is_read = false;
  const Checksum found = checksum_of_pieces(
      [&](const formats::TakePiece& take) { is_read = formats::read_in_pieces(path, take); }, most);
  return is_read ? found : of({});
}

// Named by a hash, which is never too long, and which no search for geometry finds.
std::filesystem::path record_path(const std::filesystem::path& file) {
  const std::filesystem::path place = formats::link_target(file);
  return place.parent_path() / ".sinew" /
         in_hex(wire::sha256(place.filename().string()).substr(0, 16));
}

formats::OutputFile encode_record(const Record& record, const std::filesystem::path& file) {
  std::string body = fmt::format("{} {} {} {} {}\n", record.setup, record.written.size,
                                 record.written.sum, record.replaced.size, record.replaced.sum);
  v1::Report report;
  for (const auto& [time, frame] : record.frames) {
    body += fmt::format("{} {}\n", time, frame.recipe);
    v1::Report::Result& result = *report.add_results();
    result.mutable_figures()->Assign(frame.summary.figures.begin(), frame.summary.figures.end());
    result.mutable_warnings()->Assign(frame.summary.warnings.begin(), frame.summary.warnings.end());
  }
  body += '\n' + report.SerializeAsString();
  return {record_path(file), record_heading(body) + body};
}

Examined examine(const std::filesystem::path& file) {
  // The file is read first, so that the record is never older than it if another task writes both.
  Examined examined{.found = Checksum::at(file)};
  const std::optional<Record> record = examined.found.size == 0 ? std::nullopt : read_record(file);
  if (!record || (examined.found != record->written && examined.found == record->replaced))
    return examined;
  examined.record = *record;
  const Checksum& written = record->written;
  const bool is_shorter = examined.found.size < written.size;
  if (examined.found == written) {
    examined.condition = Condition::kIntact;
  } else if (Checksum::at(file, written.size) == written) {
    examined.condition = Condition::kEdited;
  } else if ((is_shorter && ends_within_line(file)) || !can_be_read(file)) {
    examined.condition = Condition::kDamaged;
  } else {
    examined.condition = is_shorter ? Condition::kShortened : Condition::kEdited;
  }
  return examined;
}

}  // namespace sinew::cli
