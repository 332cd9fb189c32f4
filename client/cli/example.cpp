#include <fmt/format.h>

#include "client/cli/commands.h"
#include "client/examples/bust.h"
#include "client/formats/files.h"
#include "client/formats/formats.h"

namespace sinew::cli {

ExitCode example(const std::string& /*name*/, const std::string& folder) {
  std::vector<formats::OutputFile> files;
  formats::Warnings warnings;
  const auto add = [&](const std::string& file, const Geometry& geometry) {
    const std::filesystem::path path = std::filesystem::path(folder) / file;
    files.push_back({path, formats::encode_geometry(geometry, path, warnings)});
  };
  add("source.obj", examples::bust());
  add("hair.obj", examples::bob(2500));
  add("target.obj", examples::bust({{1.45, 1.2, 1.25}, 1.12, 1.5, 90, 80}));
  formats::write_files(files);
  for (const auto& file : files) fmt::print("wrote {}\n", formats::printable(file.path.string()));
  return ExitCode::kDone;
}

}  // namespace sinew::cli
