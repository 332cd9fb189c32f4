#include "client/cli/inputs.h"

#include <filesystem>

#include "client/job/job.h"
#include "client/job/setup.h"
#include "core/geometry/errors.h"

namespace sinew::cli {

std::string stem_of(const std::string& file) { return std::filesystem::path(file).stem().string(); }

v1::File& add_file(client::Rig& rig, const std::string& name, const std::string& path,
                   v1::Geometry::Kind kind, const AxisArguments& axes) {
  require_sound_axes(axes);
  v1::File& file = job::add_file(rig, name, path, kind);
  file.set_up(axes.up);
  file.set_forward(axes.forward);
  return file;
}

std::string relative_path(const std::string& file, const std::string& folder) {
  return std::filesystem::proximate(std::filesystem::absolute(file),
                                    std::filesystem::absolute(folder));
}

void require_sound_axes(const AxisArguments& axes) {
  try {
    std::ignore = job::parse_axes(axes.up, axes.forward);
  } catch (const InputError& error) {
    throw UsageError(error.what());
  }
}

}  // namespace sinew::cli
