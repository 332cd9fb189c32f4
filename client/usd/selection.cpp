#include "client/usd/selection.h"

#include "client/usd/merging.h"
#include "client/usd/messages.h"
#include "client/usd/scene_reader.h"
#include "client/usd/shape_reader.h"

namespace sinew::usd {

Selection select(const Scene& scene, Kind kind, const PartSelection& parts) {
  std::vector<Placed> all = scene.visible(scene.start());
  std::erase_if(all, [&](const Placed& placed) { return kind_of(placed.prim) != kind; });
  Skins skins;
  std::vector<Geometry> shapes = read_placed(scene, all, scene.start(), skins);
  std::vector<std::pair<int, int>> sizes;
  sizes.reserve(shapes.size());
  for (const Geometry& shape : shapes)
    sizes.emplace_back(shape.point_count(), shape.element_count());
  Selection selection{.geometry = merged(std::move(shapes))};
  const Subset subset = parts.select(selection.geometry);
  if (!parts.selects_all()) selection.geometry = restricted(selection.geometry, subset);

  int first_point = 0;
  int first_element = 0;
  for (std::size_t k = 0; k < all.size(); ++k) {
    const auto [point_count, element_count] = sizes[k];
    const auto run_of = [](const std::vector<int>& indices, int first, int count) {
      return std::span(std::ranges::lower_bound(indices, first),
                       std::ranges::lower_bound(indices, first + count));
    };
    const auto points = run_of(subset.points, first_point, point_count);
    const auto elements = run_of(subset.elements, first_element, element_count);
    if (points.empty()) {
      if (point_count > 0) {
        selection.others.insert(all[k].prim.GetPath());
        for (const UsdPrim& instancer : all[k].instancers)
          selection.others.insert(instancer.GetPath());
      }
    } else if (std::ssize(elements) < element_count ||
               (kind == Kind::kPoints && std::ssize(points) < point_count)) {
      throw Unfit("only a part of " + all[k].prim.GetPath().GetString() + " is selected");
    } else {
      selection.chosen.push_back(all[k]);
      std::vector<int>& places = selection.points.emplace_back(point_count, -1);
      for (const int& point : points)
        places[point - first_point] = static_cast<int>(&point - subset.points.data());
    }
    first_point += point_count;
    first_element += element_count;
  }
  for (const Placed& placed : selection.chosen) {
    const auto is_left = [&](const UsdPrim& prim) {
      return selection.others.contains(prim.GetPath());
    };
    if (is_left(placed.prim) || std::ranges::any_of(placed.instancers, is_left))
      throw Unfit("only some instances of a point instancer are selected");
  }
  return selection;
}

bool takes_the_unnamed(const PartSelection& parts) {
  return !parts.select({.points = Points::Zero(3, 1)}).points.empty();
}

}  // namespace sinew::usd
