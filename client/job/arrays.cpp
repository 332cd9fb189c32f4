#include "client/job/arrays.h"

#include <fmt/format.h>

#include "core/geometry/errors.h"
#include "wire/messages.h"

namespace sinew::job {
namespace {

std::filesystem::path array_path(const std::filesystem::path& folder, const std::string& hash) {
  const std::vector<unsigned char> bytes(hash.begin(), hash.end());
  return folder / "arrays" / fmt::format("{:02x}", fmt::join(bytes, ""));
}

}  // namespace

void read_arrays(const google::protobuf::Message& message, const std::filesystem::path& job_file,
                 wire::Blobs& blobs) {
  for (const v1::Blob* blob : wire::find_all<v1::Blob>(message)) {
    if (blob->size_bytes() == 0 || blobs.contains(blob->sha256())) continue;
    const std::filesystem::path path = array_path(job_file.parent_path(), blob->sha256());
    std::error_code error;  // A file that is missing is named as it is read.
    const bool is_too_large = file_size(path, error) > blob->size_bytes() && !error;
    if (!is_too_large && wire::add_blob(formats::read_file(path), blobs).sha256() == blob->sha256())
      continue;
    throw InputError(formats::printable(path.string()) +
                     ": the array is damaged. Export the job again.");
  }
}

client::Rig with_arrays(const v1::Rig& rig, const std::filesystem::path& job_file) {
  client::Rig result{rig};
  read_arrays(rig, job_file, result.blobs);
  return result;
}

std::vector<formats::OutputFile> array_files(const client::Rig& rig,
                                             const std::filesystem::path& folder) {
  std::vector<formats::OutputFile> files;
  files.reserve(rig.blobs.size());
  for (const auto& [hash, bytes] : rig.blobs) files.push_back({array_path(folder, hash), *bytes});
  return files;
}

}  // namespace sinew::job
