#include "client/formats/alembic/archive/ogawa.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/geometry/errors.h"

namespace sinew::formats::alembic {
namespace {

static_assert(std::endian::native == std::endian::little);

// The header is the title, a byte that is 0xff once the file is whole, the version, and the root.
constexpr std::string_view kOgawaStart("Ogawa\xff\x00\x01", 8);
constexpr std::size_t kTitleSize = 5;
constexpr std::size_t kHeaderSize = 16;
constexpr std::string_view kHdf5Start = "\x89HDF\r\n\x1a\n";
constexpr std::uint64_t kMostBytesInMemory = 4 << 20;

}  // namespace

OgawaReader::OgawaReader(const std::filesystem::path& path) : name_(printable(path.string())) {
  const auto refuse = [&](std::string_view cause) {
    throw InputError(fmt::format("{}: {}", name_, cause));
  };
  std::error_code error;
  size_ = std::filesystem::file_size(path, error);
  if (error) refuse(fmt::format("cannot be read ({}). Check the path.", error.message()));
  if (size_ == 0) refuse("the file is empty. Export it again.");
  file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!file_) refuse("cannot be read. Check its permissions.");

  std::string header(std::min<std::uint64_t>(size_, kHeaderSize), '\0');
  read_at(0, std::as_writable_bytes(std::span(header)));
  if (header.starts_with(kHdf5Start)) {
    refuse(
        "it is Alembic in the old HDF5 container, and Sinew reads only Ogawa. Export it as Ogawa, "
        "or run: abcconvert -toOgawa IN.abc OUT.abc");
  }
  if (!header.starts_with(kOgawaStart.substr(0, kTitleSize)))
    refuse("it is not an Alembic file. Check that it is the right file, or export it again.");
  if (header.size() < kHeaderSize) fail("it ends within its header");
  if (header[kTitleSize] != kOgawaStart[kTitleSize])
    refuse("its export has not finished, or was stopped. Wait for it, or export it again.");
  if (!header.starts_with(kOgawaStart)) fail("its Ogawa version is not 1");
  std::memcpy(&root_, &header[kOgawaStart.size()], sizeof root_);
}

void OgawaReader::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}: the file is cut off or damaged: {}. Copy or export it again.",
                               name_, cause));
}

void OgawaReader::read_at(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        pread(fileno(file_.get()), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count <= 0) fail(fmt::format("byte {} cannot be read", offset));
    offset += static_cast<std::uint64_t>(count);
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

std::uint64_t OgawaReader::count_at(std::uint64_t offset, std::uint64_t item_size) const {
  std::uint64_t count = 0;
  if (offset == 0) return count;
  if (offset < kHeaderSize || offset > size_ - sizeof count)
    fail(fmt::format("it refers to byte {}, and has {} bytes", offset, size_));
  read_at(offset, std::as_writable_bytes(std::span(&count, 1)));
  if (count > (size_ - sizeof count - offset) / item_size)
    fail(fmt::format("the data at byte {} would end past its {} bytes", offset, size_));
  return count;
}

std::uint64_t OgawaReader::child_count(Reference group) const {
  if (group >= kEmptyBlock) fail("it has data where a group must be");
  return count_at(group, sizeof(Reference));
}

std::vector<Reference> OgawaReader::children(Reference group, std::uint64_t first,
                                             std::uint64_t count) const {
  std::vector<Reference> references(count);
  read_at(group + (1 + first) * sizeof(Reference), std::as_writable_bytes(std::span(references)));
  return references;
}

std::uint64_t OgawaReader::block_size(Reference block) const {
  if (block < kEmptyBlock) fail("it has a group where data must be");
  return count_at(block - kEmptyBlock, 1);
}

void OgawaReader::read(Reference block, std::uint64_t start, std::span<std::byte> bytes) const {
  read_at(block - kEmptyBlock + sizeof(std::uint64_t) + start, bytes);
}

std::string OgawaReader::block(Reference block) const {
  std::string bytes(block_size(block), '\0');
  read(block, 0, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

OgawaWriter::OgawaWriter(std::filesystem::path path, bool streams)
    : file_{std::move(path)}, streams_(streams) {
  // No draft can be renamed to a pipe or a device.
  if (std::error_code error; is_other(file_.path, error)) streams_ = false;
  append(std::string(kHeaderSize, '\0'));
}

void OgawaWriter::append(std::string_view bytes) {
  size_ += bytes.size();
  if (streams_ && !file_.streamed && size_ > kMostBytesInMemory) {
    file_.streamed = std::make_shared<StreamedFile>(file_.path);
    file_.streamed->append(std::exchange(file_.bytes, {}));
  }
  if (file_.streamed) return file_.streamed->append(bytes);
  // With room to spare, the small things that follow a large array do not have it copied.
  if (size_ > file_.bytes.capacity()) file_.bytes.reserve(2 * size_);
  file_.bytes += bytes;
}

Reference OgawaWriter::add_block(std::initializer_list<std::string_view> pieces) {
  std::array<std::uint64_t, 1> size = {};
  for (const std::string_view piece : pieces) size[0] += piece.size();
  if (size[0] == 0) return kEmptyBlock;
  const Reference block = kEmptyBlock + size_;
  append(bytes_of(size));
  for (const std::string_view piece : pieces) append(piece);
  return block;
}

Reference OgawaWriter::add_group(std::span<const Reference> children) {
  if (children.empty()) return kEmptyGroup;
  const Reference group = size_;
  append(bytes_of(std::array<std::uint64_t, 1>{children.size()}));
  append(bytes_of(children));
  return group;
}

OutputFile OgawaWriter::finish(Reference root) {
  std::string header(kOgawaStart);
  header += bytes_of(std::array{root});
  if (file_.streamed) {
    file_.streamed->finish_with_header(header);
  } else {
    std::ranges::copy(header, file_.bytes.begin());
  }
  return std::move(file_);
}

}  // namespace sinew::formats::alembic
