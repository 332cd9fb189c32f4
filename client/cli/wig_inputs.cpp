#include "client/cli/wig_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "client/cli/outputs.h"
#include "client/job/job.h"
#include "core/geometry/errors.h"

namespace sinew::cli {

std::vector<std::string> layer_names(const std::vector<std::string>& files) {
  if (files.size() == 1) return {"hair"};
  std::vector<std::string> names;
  for (const std::string& file : files) {
    // With no underscore of its own, a layer's name cannot be that of another layer's node.
    std::string stem = stem_of(file);
    std::ranges::replace_if(
        stem, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
    std::string name = "hair-" + stem;
    while (std::ranges::count(names, name) > 0) name += "-2";
    names.push_back(name);
  }
  return names;
}

std::string stem_of(const std::string& file) { return std::filesystem::path(file).stem().string(); }

v1::File& add_file(client::Rig& rig, const std::string& name, const std::string& path,
                   v1::Geometry::Kind kind, const AxisArguments& axes) {
  v1::File& file = *rig.node(name).mutable_file();
  file.set_path(path);
  file.set_kind(kind);
  file.set_up(axes.up);
  file.set_forward(axes.forward);
  return file;
}

client::Rig source_files(const WigArguments& wig) {
  try {
    for (const AxisArguments& axes : {wig.source_axes, wig.target_axes})
      std::ignore = job::parse_axes(axes.up, axes.forward);
  } catch (const InputError& error) {
    throw UsageError(error.what());
  }
  client::Rig rig;
  add_file(rig, "source", wig.source, v1::Geometry::KIND_MESH, wig.source_axes);
  const std::vector<std::string> layers = layer_names(wig.hair);
  for (std::size_t k = 0; k < layers.size(); ++k)
    add_file(rig, layers[k], wig.hair[k], v1::Geometry::KIND_CURVES, wig.source_axes);
  if (!wig.source_landmarks.empty())
    add_file(rig, "source_landmarks", wig.source_landmarks, v1::Geometry::KIND_POINTS);
  return rig;
}

void add_target_files(client::Rig& rig, const WigArguments& wig, const std::string& target) {
  const auto own = [&](const std::string& pattern) {
    return fill_in(pattern, {{"{target}", stem_of(target)}});
  };
  add_file(rig, "target", target, v1::Geometry::KIND_MESH, wig.target_axes);
  if (!wig.target_landmarks.empty())
    add_file(rig, "target_landmarks", own(wig.target_landmarks), v1::Geometry::KIND_POINTS);
  if (!wig.target_scalp.empty())
    add_file(rig, "target_scalp", own(wig.target_scalp), v1::Geometry::KIND_MESH);
}

client::WigMethod method_of(const WigArguments& wig) {
  return wig.method == "landmarks" ? client::WigMethod::kLandmarks : client::WigMethod::kCurvenet;
}

void require_target_mark(const WigArguments& wig) {
  if (wig.targets.size() == 1 || wig.output.find("{target}") != std::string::npos) return;
  throw UsageError(fmt::format("-o must hold {{target}}, or {} results would have one name.",
                               wig.targets.size()));
}

}  // namespace sinew::cli
