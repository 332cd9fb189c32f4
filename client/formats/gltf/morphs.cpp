#include <algorithm>

#include "client/formats/gltf/accessors.h"
#include "client/formats/gltf/contents.h"

namespace sinew::formats::gltf {
namespace {

/// Most exporters put the names on the mesh, and those of VRM 0.x on each primitive.
std::string_view target_name(const Json& mesh, std::size_t target) {
  const Json* names = &member(mesh, "extras", "targetNames");
  if (!names->is_array())
    names = &member(list_in(mesh, "primitives").front(), "extras", "targetNames");
  return names->is_array() && target < names->size() ? as_text((*names)[target]) : "";
}

Morph read_target(const Document& document, std::span<const VertexRun> runs, std::size_t target) {
  Morph morph;
  std::vector<float> offsets;
  document.claim(64 + runs.size());
  for (const VertexRun& run : runs) {
    const auto& targets = list_in(primitive_of(document, run.node, run.primitives[0]), "targets");
    const int accessor = target < targets.size() ? index_in(targets[target], "POSITION") : -1;
    if (accessor == -1) continue;
    const Points moves = read_floats(document, accessor, "morph target", 3, run.count);
    for (int point = 0; point < run.count; ++point) {
      if (moves.col(point).isZero(0)) continue;
      const Vec3 offset = run.to_scene.linear() * moves.col(point).cast<double>();
      morph.points.push_back(run.first + point);
      for (const double number : offset) offsets.push_back(static_cast<float>(number));
    }
  }
  morph.offsets = Points::Map(offsets.data(), 3, std::ssize(morph.points));
  return morph;
}

/// For each morph, numbers that are equal only if it is weighted alike by default and in each clip.
std::vector<std::vector<double>> weightings_of(const Document& document, const Contents& contents) {
  std::vector<std::vector<double>> weightings;
  weightings.reserve(contents.character.morphs.size());
  for (const Morph& morph : contents.character.morphs) weightings.push_back({morph.weight});
  double clip = 0;
  for (const Json& animation : list_in(document.json, "animations")) {
    ++clip;
    for (const Channel& channel :
         read_channels(document, animation, contents, Channel::Target::kMorph)) {
      std::vector<double>& numbers = weightings[channel.index];
      numbers.insert(numbers.end(), {clip, static_cast<double>(channel.interpolation),
                                     static_cast<double>(channel.times.size())});
      numbers.insert(numbers.end(), channel.times.begin(), channel.times.end());
      numbers.insert(numbers.end(), channel.values.begin(), channel.values.end());
    }
  }
  return weightings;
}

void append_offsets(Morph& morph, const Morph& more) {
  morph.points.insert(morph.points.end(), more.points.begin(), more.points.end());
  morph.offsets.conservativeResize(3, std::ssize(morph.points));
  morph.offsets.rightCols(more.offsets.cols()) = more.offsets;
}

void join_namesakes(const Document& document, Contents& contents) {
  std::vector<Morph>& morphs = contents.character.morphs;
  std::vector<std::vector<double>> weightings(morphs.size());
  if (contents.morphs_of_node.size() > 1) weightings = weightings_of(document, contents);
  std::map<std::pair<std::string, std::vector<double>>, int> firsts;
  std::vector<Morph> joined;
  UniqueNames names;
  for (const int node : contents.skeleton.mesh_nodes) {
    const auto own = contents.morphs_of_node.find(node);
    if (own == contents.morphs_of_node.end()) continue;
    std::set<std::string> seen;
    for (std::size_t target = 0; target < own->second.size(); ++target) {
      int& index = own->second[target];
      Morph& morph = morphs[index];
      const auto next = static_cast<int>(joined.size());
      const bool may_join = !morph.name.empty() && seen.insert(morph.name).second;
      index =
          may_join ? firsts.try_emplace({morph.name, weightings[index]}, next).first->second : next;
      if (index != next) {
        append_offsets(joined[index], morph);
        continue;
      }
      morph.name = names.take(morph.name, fmt::format("morph_{}", target));
      joined.push_back(std::move(morph));
    }
  }
  morphs = std::move(joined);
}

}  // namespace

std::vector<double> morph_weights(const Document& document, int node) {
  const Json& mesh = mesh_of(document, node);
  int count = 0;
  for (const Json& primitive : list_in(mesh, "primitives"))
    count = std::max(count, count_in(primitive, "targets"));
  const Json::array_t& own = list_in(document.item("nodes", node), "weights");
  const Json::array_t& stated = own.empty() ? list_in(mesh, "weights") : own;
  std::vector<double> weights(count);
  for (std::size_t k = 0; k < std::min(weights.size(), stated.size()); ++k)
    weights[k] = stated[k].get<double>();
  return weights;
}

void read_morphs(const Document& document, Contents& contents) {
  const std::vector<VertexRun>& runs = contents.vertex_runs;
  std::vector<Morph>& morphs = contents.character.morphs;
  for (auto first = runs.begin(), end = first; first != runs.end(); first = end) {
    const int node = first->node;
    end = std::find_if(first, runs.end(), [&](const VertexRun& run) { return run.node != node; });
    const std::vector<double> weights = morph_weights(document, node);
    for (std::size_t target = 0; target < weights.size(); ++target) {
      contents.morphs_of_node[node].push_back(static_cast<int>(morphs.size()));
      Morph& morph = morphs.emplace_back(read_target(document, {first, end}, target));
      morph.name = target_name(mesh_of(document, node), target);
      morph.weight = weights[target];
    }
  }
  join_namesakes(document, contents);
}

}  // namespace sinew::formats::gltf
