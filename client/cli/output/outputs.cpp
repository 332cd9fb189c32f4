#include "client/cli/output/outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "client/cli/commands.h"
#include "client/cli/output/console.h"
#include "client/cli/output/names.h"
#include "client/job/job.h"
#include "client/job/spaces.h"

namespace sinew::cli {

void add_value(formats::FileWriter& writer, double time, const std::string& name, Value value,
               const Labels& labels, const formats::Origin* origin) {
  job::set_meters_per_unit(value, labels.meters_per_unit);
  if (const auto* geometry = std::get_if<Geometry>(&value))
    return writer.add(time, name, *geometry, origin);
  if (const auto* nurbs = std::get_if<Nurbs>(&value)) return writer.add(time, name, *nurbs);
  auto* character = std::get_if<Character>(&value);
  if (character == nullptr)
    throw UsageError(fmt::format("{:?} is no geometry, so this format cannot hold it.", name));
  if (origin == nullptr) return writer.add(name, std::move(*character));
  writer.add(name, std::move(*character), *origin);
}

formats::OutputFile encode(Value value, const std::filesystem::path& path,
                           formats::Warnings& warnings, const Labels& labels,
                           const formats::Origin* origin, double time) {
  if (const auto* image = std::get_if<Image>(&value)) {
    require_extension(path, {".png"});
    return {path, formats::encode_png(*image)};
  }
  if (const auto* document = std::get_if<Document>(&value)) {
    constexpr std::array kExtensions = {".glsl", ".vdb", ".checkpoint"};
    require_extension(path, {kExtensions.at(static_cast<int>(document->format))});
    if (document->content.empty())
      throw UsageError(formats::printable(document->source) + " holds nothing to write.");
    return {path, document->content};
  }
  if (formats::format_of(path).open_scene == nullptr) {
    if (std::holds_alternative<Nurbs>(value)) require_extension(path, {".obj", ".usda", ".usdc"});
    if (std::holds_alternative<Character>(value) && !formats::format_of(path).holds_rigs)
      require_extension(path, {".glb", ".gltf", ".usda", ".usdc"});
    require_extension(path, formats::writable_extensions());
  }
  formats::FileWriter writer(path, {labels.frames_per_second, labels.meters_per_unit},
                             labels.as_text);
  add_value(writer, time, labels.name, std::move(value), labels, origin);
  return writer.finish(warnings);
}

void print_written(const std::filesystem::path& path) {
  print_result("wrote " + formats::printable(path.string()));
}

Guard::Paths paths_of(const std::vector<formats::OutputFile>& files) {
  Guard::Paths paths(files.size());
  std::ranges::transform(files, paths.begin(), &formats::OutputFile::path);
  return paths;
}

void write_setup(Guard& guard, const job::Setup& setup, const std::filesystem::path& folder) {
  std::vector<formats::OutputFile> files = {{folder / "job.json", job::to_json(setup.job())}};
  formats::Warnings warnings;
  for (const auto& [file, value] : setup.files)
    files.push_back(encode(value, folder / file, warnings));
  guard.claim_setup(files);
  guard.store(files);
  print_result(fmt::format("wrote {}{}", formats::printable(files.front().path.string()),
                           files.size() > 1 ? " and the files that it reads" : ""));
}

}  // namespace sinew::cli
