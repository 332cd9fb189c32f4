#include "core/geometry/subdivision.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/geometry/errors.h"

namespace sinew {
namespace {

using SharpEdges = std::map<std::pair<int, int>, float>;

/// Calls `visit` with each corner, and the ends of the edge that starts there, lower end first.
template <class Visit>
void for_each_face_edge(const Geometry& mesh, const Visit& visit) {
  for (int face = 0; face < mesh.element_count(); ++face) {
    const int first = mesh.offsets[face];
    const int end = mesh.offsets[face + 1];
    for (int corner = first; corner < end; ++corner) {
      const int next = corner + 1 < end ? corner + 1 : first;
      visit(corner, std::pair<int, int>(std::minmax(mesh.corners[corner], mesh.corners[next])));
    }
  }
}

std::span<const float> sharpnesses_in(const Geometry& mesh, const char* name, Domain domain) {
  const Attribute* found = mesh.find_attribute(name);
  if (found == nullptr || found->domain != domain || found->width != 1) return {};
  const auto* values = std::get_if<std::vector<float>>(&found->values);
  return values != nullptr ? std::span(*values) : std::span<const float>();
}

void require_sound_creases(const Geometry& mesh, const Creases& creases) {
  const auto is_point = [&](int point) { return point >= 0 && point < mesh.point_count(); };
  const auto chains = std::ssize(creases.lengths);
  const auto points = std::ssize(creases.indices);
  const auto sharpnesses = std::ssize(creases.sharpnesses);
  if (std::ranges::all_of(creases.lengths, [](int length) { return length > 0; }) &&
      std::accumulate(creases.lengths.begin(), creases.lengths.end(), std::int64_t{0}) == points &&
      (sharpnesses == chains || sharpnesses == points - chains) &&
      creases.corner_indices.size() == creases.corner_sharpnesses.size() &&
      std::ranges::all_of(creases.indices, is_point) &&
      std::ranges::all_of(creases.corner_indices, is_point))
    return;
  throw InputError(mesh.source + ": its creases do not fit its points. Export it again.");
}

}  // namespace

void set_creases(Geometry& mesh, const Creases& creases) {
  require_sound_creases(mesh, creases);
  const bool is_per_chain = creases.sharpnesses.size() == creases.lengths.size();
  SharpEdges edges;
  for (std::size_t chain = 0, point = 0; chain < creases.lengths.size(); ++chain, ++point) {
    for (int step = 1; step < creases.lengths[chain]; ++step, ++point) {
      edges[std::minmax(creases.indices[point], creases.indices[point + 1])] =
          creases.sharpnesses[is_per_chain ? chain : point - chain];
    }
  }
  if (!edges.empty()) {
    std::vector<float> values(mesh.corners.size());
    for_each_face_edge(mesh, [&](int corner, std::pair<int, int> ends) {
      if (const auto edge = edges.find(ends); edge != edges.end()) values[corner] = edge->second;
    });
    mesh.set_attribute({kCreaseAttribute, Domain::kCorner, 1, std::move(values)});
  }
  if (creases.corner_indices.empty()) return;
  std::vector<float> values(mesh.point_count());
  for (std::size_t k = 0; k < creases.corner_indices.size(); ++k)
    values[creases.corner_indices[k]] = creases.corner_sharpnesses[k];
  mesh.set_attribute({kCornerAttribute, Domain::kPoint, 1, std::move(values)});
}

Creases creases_of(const Geometry& mesh) {
  Creases creases;
  if (const auto values = sharpnesses_in(mesh, kCreaseAttribute, Domain::kCorner);
      !values.empty()) {
    SharpEdges edges;
    for_each_face_edge(mesh, [&](int corner, std::pair<int, int> ends) {
      if (values[corner] > 0) edges.try_emplace(ends, values[corner]);
    });
    for (const auto& [ends, sharpness] : edges) {
      creases.indices.insert(creases.indices.end(), {ends.first, ends.second});
      creases.lengths.push_back(2);
      creases.sharpnesses.push_back(sharpness);
    }
  }
  const auto values = sharpnesses_in(mesh, kCornerAttribute, Domain::kPoint);
  for (int point = 0; point < std::ssize(values); ++point) {
    if (values[point] <= 0) continue;
    creases.corner_indices.push_back(point);
    creases.corner_sharpnesses.push_back(values[point]);
  }
  return creases;
}

}  // namespace sinew
