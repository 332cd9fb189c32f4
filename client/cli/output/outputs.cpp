#include "client/cli/output/outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "client/cli/commands.h"
#include "client/cli/output/console.h"
#include "client/cli/output/names.h"
#include "client/formats/codecs.h"
#include "client/formats/gltf.h"
#include "client/formats/obj/nurbs.h"
#include "client/job/job.h"
#include "client/job/spaces.h"

namespace sinew::cli {

void add_to_usd(formats::UsdWriter& writer, double time, const std::string& name,
                const Value& value, const Labels& labels) {
  if (const auto* geometry = std::get_if<Geometry>(&value))
    return writer.add(time, name, *geometry);
  if (const auto* nurbs = std::get_if<Nurbs>(&value)) return writer.add(time, name, *nurbs);
  if (const auto* character = std::get_if<Character>(&value))
    return writer.add(name, *character, labels.start_frame);
  throw UsageError(fmt::format("{:?} is no geometry, so it cannot be written as USD.", name));
}

formats::OutputFile encode(Value value, const std::filesystem::path& path,
                           formats::Warnings& warnings, const Labels& labels) {
  if (formats::is_usd(path)) {
    formats::UsdWriter writer(path, {labels.frames_per_second, labels.meters_per_unit.value_or(1)});
    add_to_usd(writer, 1, labels.name, value, labels);
    return {path, writer.finish(warnings)};
  }
  job::set_meters_per_unit(value, labels.meters_per_unit);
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
  if (const auto* nurbs = std::get_if<Nurbs>(&value)) {
    require_extension(path, {".obj", ".usda", ".usdc"});
    return {path, formats::encode_nurbs(*nurbs)};
  }
  if (auto* character = std::get_if<Character>(&value)) {
    require_extension(path, {".glb", ".usda", ".usdc"});
    change_space(*character, formats::to_gltf_space(character->mesh));
    formats::set_meters_per_unit(character->mesh, std::nullopt);
    return {path, formats::encode_character(*character)};
  }
  require_extension(path, formats::writable_extensions());
  return {path,
          formats::encode_geometry(std::get<Geometry>(value), path, warnings, {labels.as_text})};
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
