#include "client/cli/commands/wig_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "client/cli/commands/anatomy.h"
#include "client/cli/output/console.h"
#include "client/cli/output/names.h"
#include "client/cli/output/records.h"
#include "client/cpp/standard_rigs.h"
#include "client/formats/files.h"
#include "client/formats/format.h"
#include "wire/messages.h"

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

client::Rig source_files(const WigArguments& wig) {
  std::ignore = file_message(wig.targets.front(), v1::Geometry::KIND_MESH, wig.target_space);
  client::Rig rig;
  add_file(rig, "source", wig.source, v1::Geometry::KIND_MESH, wig.source_space)
      .set_space_of("source");
  const std::vector<std::string> layers = layer_names(wig.hair);
  for (std::size_t k = 0; k < layers.size(); ++k)
    add_file(rig, layers[k], wig.hair[k], v1::Geometry::KIND_CURVES, wig.hair_space)
        .set_space_of("source");
  if (!wig.source_landmarks.empty())
    add_file(rig, "source_landmarks", wig.source_landmarks, v1::Geometry::KIND_POINTS)
        .set_space_of("source");
  add_anatomy(rig, "source", wig.source_anatomy);
  for (std::size_t k = 0; k < layers.size() && wig.length != 1; ++k) {
    client::add_standard_rig(rig, "wig_cut", {{"layer", layers[k]}});
    rig.node(layers[k] + "_cut").mutable_cut_hair()->set_length(wig.length);
  }
  return rig;
}

void add_target_files(client::Rig& rig, const WigArguments& wig, const std::string& target) {
  const auto own = [&](const std::string& pattern) {
    return fill_in(pattern, {{"{target}", stem_of(target)}});
  };
  add_file(rig, "target", target, v1::Geometry::KIND_MESH, wig.target_space);
  if (!wig.target_landmarks.empty())
    add_file(rig, "target_landmarks", own(wig.target_landmarks), v1::Geometry::KIND_POINTS)
        .set_space_of("target");
  if (!wig.target_scalp.empty())
    add_file(rig, "target_scalp", own(wig.target_scalp), v1::Geometry::KIND_MESH)
        .set_space_of("target");
  add_anatomy(rig, "target", wig.target_anatomy);
}

void set_tucking(client::Rig& rig, const WigArguments& wig) {
  for (v1::Node& node : *rig.message.mutable_nodes()) {
    if (node.has_tuck_hair()) node.mutable_tuck_hair()->set_tucks(wig.tucks);
  }
}

std::vector<std::filesystem::path> input_paths(const WigArguments& wig) {
  std::vector<std::filesystem::path> paths;
  for (const std::string& target : wig.targets) {
    client::Rig rig = source_files(wig);
    add_target_files(rig, wig, target);
    for (const v1::Node& node : rig.message.nodes()) {
      if (node.has_file()) paths.emplace_back(node.file().path());
    }
  }
  return paths;
}

client::WigMethod method_of(const WigArguments& wig) {
  return wig.method == "landmarks" ? client::WigMethod::kLandmarks : client::WigMethod::kCurvenet;
}

void require_target_mark(const WigArguments& wig) {
  if (wig.targets.size() == 1 || wig.output.find("{target}") != std::string::npos) return;
  throw UsageError(fmt::format("-o must hold {{target}}, or {} results would have one name.",
                               wig.targets.size()));
}

bool gathers_layers(const WigArguments& wig) {
  return wig.hair.size() > 1 && wig.output.find("{layer}") == std::string::npos;
}

void require_layers_apart(const WigArguments& wig) {
  if (gathers_layers(wig) && formats::format_of(wig.output).open_scene == nullptr) {
    throw UsageError(
        fmt::format("-o must hold {{layer}}, or {} layers would have one name. Only USD and "
                    "Alembic files hold several.",
                    wig.hair.size()));
  }
}

std::string refit_path(std::string_view pattern, const std::string& hair,
                       const std::string& target) {
  return fill_in(pattern, {{"{layer}", stem_of(hair)}, {"{target}", stem_of(target)}});
}

Guard::Paths claim_refits(Guard& guard, const WigArguments& wig, const SolveArguments& solve) {
  require_extension("-o", wig.output, formats::writable_extensions());
  if (!solve.preview.empty()) require_extension("--preview", solve.preview, {".png"});
  require_target_mark(wig);
  require_layers_apart(wig);
  const bool gathers = gathers_layers(wig);
  Guard::Paths outputs;
  for (const std::string& target : wig.targets) {
    for (const std::string& hair : std::span(wig.hair).first(gathers ? 1 : wig.hair.size()))
      outputs.emplace_back(refit_path(wig.output, hair, target));
  }
  guard.protect(input_paths(wig));
  guard.claim(outputs);
  return outputs;
}

std::string hash_of_refit(const client::Rig& rig) {
  v1::Rig uploads = rig.message;
  wire::clear_upload_names(uploads);
  return hash_of_texts({SINEW_VERSION, uploads.SerializeAsString()});
}

void require_sound_source(const client::Client& client, client::Rig source,
                          const std::vector<std::string>& layers) {
  source.upload("target", Geometry{});
  source.upload("target_landmarks", Geometry{});
  client::add_wig_refit(source, layers);
  source.add_output("curvenet", client::input("proposal"));
  std::ignore = client.solve(source, {.outputs = {"curvenet"}, .on_waiting = print_waiting});
}

}  // namespace sinew::cli
