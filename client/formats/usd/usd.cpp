#include "client/formats/usd.h"

#include <algorithm>

#include "client/formats/input_limits.h"
#include "client/formats/usd/call.h"
#include "client/formats/usd/readers.h"
#include "core/geometry/object_paths.h"

namespace sinew::formats {

bool is_usd(const std::filesystem::path& path) { return format_of(path).name == "USD"; }

Samples read_usd_with_paths(const std::filesystem::path& path, const SampleQuery& query,
                            Warnings& warnings) {
  require_size_within(path, kMostInputBytes, "any file");
  UsdCall call("read", path);
  call.request()(query);
  UsdSamples result;
  call.run(warnings, result);
  for (Geometry& sample : result.samples) {
    sample.source = printable(path.string());
    validate(sample);
  }
  return result;
}

UsdSamples read_usd(const std::filesystem::path& path, const UsdQuery& query, Warnings& warnings) {
  UsdSamples result = read_usd_with_paths(path, query, warnings);
  std::ranges::for_each(result.samples, erase_object_paths);
  return result;
}

TimedCharacter read_usd_character_with_paths(const Source& source, Warnings& warnings) {
  const std::filesystem::path& path = source.path;
  require_size_within(path, kMostInputBytes, "any file");
  UsdCall call("character", path);
  call.request()(source.prim);
  UsdCharacter result;
  Character& character = result.character;
  call.run(warnings, result);
  character.source = character.mesh.source = printable(path.string());
  validate(character);
  return result;
}

UsdCharacter read_usd_character(const std::filesystem::path& path, const std::string& prim,
                                Warnings& warnings) {
  UsdCharacter result = read_usd_character_with_paths({path, prim}, warnings);
  erase_object_paths(result.character.mesh);
  return result;
}

Asset read_usd_asset(const Source& source, Warnings& warnings) {
  require_size_within(source.path, kMostInputBytes, "any file");
  UsdCall call("asset", source.path);
  call.request()(source.prim);
  Asset asset;
  call.run(warnings, asset);
  if (asset.rig) {
    Character& character = asset.rig->character;
    character.source = character.mesh.source = printable(source.path.string());
  }
  return asset;
}

UsdNurbs read_usd_nurbs(const std::filesystem::path& path, const std::string& prim,
                        Warnings& warnings) {
  require_size_within(path, kMostInputBytes, "any file");
  UsdCall call("nurbs", path);
  call.request()(prim);
  UsdNurbs result;
  call.run(warnings, result.nurbs, result.meters_per_unit, result.moves);
  result.nurbs.source = printable(path.string());
  validate(result.nurbs);
  return result;
}

struct UsdWriter::State : UsdCall {
  using UsdCall::UsdCall;
};

UsdWriter::UsdWriter(const std::filesystem::path& path, const UsdStage& stage)
    : state_(std::make_unique<State>("write", path)) {
  state_->request()(state_->output(), stage);
}

UsdWriter::~UsdWriter() = default;

void UsdWriter::add(double time, const std::string& name, const Geometry& geometry) {
  validate(geometry);
  state_->request()(exchange::Record::kGeometry, time, name, geometry);
}

void UsdWriter::add(double time, const std::string& name, const Nurbs& nurbs) {
  validate(nurbs);
  state_->request()(exchange::Record::kNurbs, time, name, nurbs);
}

void UsdWriter::add(const std::string& name, const Character& character, double start_frame) {
  validate(character);
  state_->request()(exchange::Record::kCharacter, start_frame, name, character);
}

std::string UsdWriter::finish(Warnings& warnings) {
  state_->request()(exchange::Record::kEnd);
  std::vector<OutputFile> no_textures;
  state_->run(warnings, no_textures);
  return read_file(state_->output());
}

std::string stitch_usd(const std::filesystem::path& path,
                       const std::vector<std::filesystem::path>& frames) {
  UsdCall call("stitch", path);
  call.request()(call.output(), std::vector<std::string>(frames.begin(), frames.end()));
  Warnings warnings;
  call.run(warnings);
  return read_file(call.output());
}

std::vector<std::filesystem::path> usd_dependencies(
    const std::vector<std::filesystem::path>& stages) {
  UsdCall call("dependencies", stages.front());
  call.request()(std::vector<std::string>(stages.begin(), stages.end()));
  std::vector<std::string> named;
  Warnings ignored;
  call.run(ignored, named);
  return {named.begin(), named.end()};
}

UsdShot read_usd_shot(const std::filesystem::path& path) {
  UsdCall call("shot", path);
  UsdShot shot;
  Warnings ignored;
  call.run(ignored, shot.times, shot.clips);
  return shot;
}

std::string extend_usd(const UsdPart& shot, const UsdPart& added) {
  UsdCall call("extend", shot.path);
  call.request()(shot, added, call.output());
  Warnings ignored;
  call.run(ignored);
  return read_file(call.output());
}

}  // namespace sinew::formats
