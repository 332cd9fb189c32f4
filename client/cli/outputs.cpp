#include "client/cli/outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/formats/gltf.h"
#include "client/formats/obj_nurbs.h"
#include "client/job/frames.h"
#include "client/job/job.h"
#include "client/job/spaces.h"
#include "core/geometry/errors.h"

namespace sinew::cli {

void require_extension(const std::string& option, const std::string& path,
                       const std::vector<std::string>& extensions) {
  if (std::ranges::count(extensions, formats::extension_of(path)) > 0) return;
  throw UsageError(fmt::format("{} {}: the name must end in {}.", option, formats::printable(path),
                               fmt::join(extensions, " or ")));
}

void require_distinct(const std::vector<std::filesystem::path>& outputs,
                      const std::vector<std::filesystem::path>& inputs) {
  const auto resolved = [](const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  };
  std::set<std::filesystem::path> taken;
  for (const auto& input : inputs) taken.insert(resolved(input));
  for (const auto& output : outputs) {
    if (output.empty() || resolved(output).empty() || taken.insert(resolved(output)).second)
      continue;
    throw UsageError(
        fmt::format("{} would be written over an input or another output. Give each its own name: "
                    "frames need #### in it, and subframes ####.##.",
                    formats::printable(output.string())));
  }
}

std::vector<double> parse_frames_option(const std::string& range) {
  try {
    return job::parse_frames(range);
  } catch (const InputError& error) {
    throw UsageError(error.what());
  }
}

std::string fill_in(std::string_view pattern, const std::map<std::string, std::string>& texts) {
  std::string result;
  while (!pattern.empty()) {
    const auto mark = std::ranges::find_if(
        texts, [&](const auto& text) { return pattern.starts_with(text.first); });
    result += mark == texts.end() ? pattern.substr(0, 1) : std::string_view(mark->second);
    pattern.remove_prefix(mark == texts.end() ? 1 : mark->first.size());
  }
  return result;
}

void add_to_usd(formats::UsdWriter& writer, double time, const std::string& name,
                const Value& value) {
  if (const auto* geometry = std::get_if<Geometry>(&value))
    return writer.add(time, name, *geometry);
  if (const auto* nurbs = std::get_if<Nurbs>(&value)) return writer.add(time, name, *nurbs);
  if (const auto* character = std::get_if<Character>(&value)) return writer.add(name, *character);
  throw UsageError(fmt::format("{:?} is no geometry, so it cannot be written as USD.", name));
}

formats::OutputFile encode(Value value, const std::filesystem::path& path,
                           formats::Warnings& warnings, const Labels& labels) {
  if (formats::is_usd(path)) {
    formats::UsdWriter writer(path, {labels.frames_per_second, labels.meters_per_unit.value_or(1)});
    add_to_usd(writer, 1, labels.name, value);
    return {path, writer.finish(warnings)};
  }
  job::set_meters_per_unit(value, labels.meters_per_unit);
  if (const auto* image = std::get_if<Image>(&value)) {
    require_extension("-o", path, {".png"});
    return {path, formats::encode_png(*image)};
  }
  if (const auto* document = std::get_if<Document>(&value)) {
    constexpr std::array kExtensions = {".glsl", ".vdb", ".checkpoint"};
    require_extension("-o", path, {kExtensions.at(static_cast<int>(document->format))});
    if (document->content.empty())
      throw UsageError(formats::printable(document->source) + " holds nothing to write.");
    return {path, document->content};
  }
  if (const auto* nurbs = std::get_if<Nurbs>(&value)) {
    require_extension("-o", path, {".obj", ".usda", ".usdc"});
    return {path, formats::encode_nurbs(*nurbs)};
  }
  if (auto* character = std::get_if<Character>(&value)) {
    require_extension("-o", path, {".glb", ".usda", ".usdc"});
    change_space(*character, formats::to_gltf_space(character->mesh));
    formats::set_meters_per_unit(character->mesh, std::nullopt);
    return {path, formats::encode_character(*character)};
  }
  require_extension("-o", path, formats::writable_extensions());
  return {path,
          formats::encode_geometry(std::get<Geometry>(value), path, warnings, {labels.as_text})};
}

void print_written(const std::filesystem::path& path) {
  print_result("wrote " + formats::printable(path.string()));
}

void write(const std::vector<formats::OutputFile>& files) {
  formats::write_files(files);
  for (const auto& file : files) print_written(file.path);
}

void require_no_edit_lost(const std::vector<formats::OutputFile>& files) {
  for (const formats::OutputFile& file : files) {
    if (!std::filesystem::is_regular_file(file.path) || std::filesystem::is_empty(file.path) ||
        formats::read_file(file.path) == file.bytes)
      continue;
    throw UsageError(
        fmt::format("{} exists, and may hold edits. Choose another folder, or delete that one.",
                    formats::printable(file.path.string())));
  }
}

void write_setup(const job::Setup& setup, const std::filesystem::path& folder) {
  std::vector<formats::OutputFile> files = {{folder / "job.json", job::to_json(setup.job())}};
  formats::Warnings warnings;
  for (const auto& [file, value] : setup.files)
    files.push_back(encode(value, folder / file, warnings));
  require_no_edit_lost(files);
  formats::write_files(files);
  print_result(fmt::format("wrote {}{}", formats::printable(files.front().path.string()),
                           files.size() > 1 ? " and the files that it reads" : ""));
}

}  // namespace sinew::cli
