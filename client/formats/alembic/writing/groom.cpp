#include "client/formats/alembic/writing/groom.h"

#include <fmt/format.h>
#include <nanoflann.hpp>

#include <algorithm>
#include <cmath>

#include "client/formats/alembic/writing/parameter_writer.h"

namespace sinew::formats::alembic {
namespace {

constexpr std::string_view kRenderSuffix = "_render";
constexpr double kHairMeters = 1e-4;
constexpr double kHairsAcrossHead = 2000;

Points roots_of(const Geometry& hair) {
  Points roots(3, hair.element_count());
  for (int curve = 0; curve < hair.element_count(); ++curve)
    roots.col(curve) = hair.position(hair.element(curve).front()).cast<float>();
  return roots;
}

/// With no unit known, it is the power of ten that suits the scalp's size.
float usual_width(const Geometry& hair) {
  if (const std::optional<double> unit = meters_per_unit(hair))
    return static_cast<float>(kHairMeters / *unit);
  const double size = hair.element_count() > 1 ? bounds_of(roots_of(hair)).sizes().maxCoeff() : 0;
  return static_cast<float>(size > 0 ? std::pow(10, std::round(std::log10(size / kHairsAcrossHead)))
                                     : kHairMeters);
}

/// Of its first point, if it is on points. Empty if the hair has no such numbers.
Indices integers_by_curve(const Geometry& hair, const char* name) {
  const Attribute* own = hair.find_attribute(name);
  if (own == nullptr || own->width != 1) return {};
  Indices integers(hair.element_count());
  std::visit(
      [&](const auto& values) {
        for (int curve = 0; curve < hair.element_count(); ++curve) {
          const auto value = values[hair.value_index(own->domain, curve, hair.offsets[curve])];
          integers[curve] = static_cast<int>(std::clamp<double>(value, INT32_MIN, INT32_MAX));
        }
      },
      own->values);
  return integers;
}

void mark_version(ArchiveWriter& file, Property& properties) {
  if (properties.find("groom_version_major") != nullptr) return;
  const auto set = [&](const char* name, std::int16_t number) {
    set_constant(file, properties, scalar_model(name, Pod::kInt16), bytes_of(std::array{number}));
  };
  set("groom_version_major", 1);
  set("groom_version_minor", 4);
  if (properties.find("groom_tool") == nullptr)
    set_constant(file, properties, scalar_model("groom_tool", Pod::kString),
                 std::string("Sinew") + '\0');
}

/// Unreal looks at the user properties of the first object, and other programs at the top.
void mark_versions(Shot& shot, Object& root) {
  mark_version(shot.file(), shot.archive().top.properties);
  Property* schema = root.properties.find(root.is("Xform") ? ".xform" : ".geom");
  if (schema == nullptr) return;
  const Property* arbitrary = schema->find(".arbGeomParams");
  if (arbitrary == nullptr || arbitrary->find("groom_version_major") == nullptr)
    mark_version(shot.file(), schema->compound(".userProperties"));
}

}  // namespace

bool is_hair(const Geometry& geometry) {
  return geometry.kind == Kind::kCurves &&
         std::ranges::any_of(geometry.attributes, [](const Attribute& own) {
           return own.name == "root_face" || own.name == "root_uv" ||
                  own.name.starts_with("groom_");
         });
}

std::vector<Attribute> unreal_attributes(const Geometry& hair) {
  const auto lacks = [&](const char* name) { return hair.find_attribute(name) == nullptr; };
  const auto floats = [&](const char* name, int width) {
    const Attribute* own = hair.find_attribute(name);
    return own != nullptr && own->width == width && own->values.index() == 0 ? own : nullptr;
  };
  std::vector<Attribute> made;
  if (const Attribute* uv = floats("root_uv", 2); uv != nullptr && lacks("groom_root_uv"))
    made.push_back({"groom_root_uv", uv->domain, 2, uv->values});
  if (const Attribute* color = floats("color", 3); color != nullptr && lacks("groom_color"))
    made.push_back(
        {"groom_color", Domain::kPoint, 3, on_domain(hair, *color, Domain::kPoint).values});
  if (!lacks("width") || !lacks("groom_width")) return made;
  if (const Attribute* radius = floats("radius", 1)) {
    made.push_back({"width", radius->domain, 1, radius->values});
    for (float& width : std::get<Floats>(made.back().values)) width *= 2;
  } else {
    made.push_back({"width", Domain::kConstant, 1, Floats{usual_width(hair)}});
  }
  return made;
}

void Groom::add(const std::string& output, const Geometry& hair, std::vector<Holder> holders) {
  if (hair.element_count() == 0) return;
  Layer layer{output, std::move(holders), roots_of(hair), integers_by_curve(hair, kGroupAttribute)};
  layer.has_group_name = hair.find_attribute("groom_group_name") != nullptr;
  layer.has_groom_ids = hair.find_attribute("groom_id") != nullptr;
  const Attribute* ids = hair.find_attribute("id");
  if (layer.has_groom_ids || (ids != nullptr && ids->domain == Domain::kElement))
    layer.ids = integers_by_curve(hair, layer.has_groom_ids ? "groom_id" : "id");
  layer.has_guide_marks = hair.find_attribute("groom_guide") != nullptr;
  layer.is_all_guides =
      layer.has_guide_marks && std::ranges::count(integers_by_curve(hair, "groom_guide"), 0) == 0;
  layer.is_attached_without_uvs = hair.find_attribute("root_face") != nullptr &&
                                  hair.find_attribute("root_uv") == nullptr &&
                                  hair.find_attribute("groom_root_uv") == nullptr;
  layers_.push_back(std::move(layer));
}

const Groom::Layer* Groom::find(const std::string& name) const {
  const auto found = std::ranges::find(layers_, name, &Layer::name);
  return found == layers_.end() ? nullptr : &*found;
}

const Groom::Layer* Groom::guides_of(const Layer& layer) const {
  if (!layer.name.ends_with(kRenderSuffix)) return nullptr;
  const Layer* guides = find(layer.name.substr(0, layer.name.size() - kRenderSuffix.size()));
  return guides != nullptr && !guides->name.ends_with(kRenderSuffix) ? guides : nullptr;
}

void Groom::take_groups_of_guides(Layer& layer, const Layer& guides) {
  layer.group_name = guides.group_name;
  layer.groups.assign(layer.roots.cols(), guides.groups.front());
  if (std::ranges::count(guides.groups, guides.groups.front()) == std::ssize(guides.groups)) return;
  Indices& nearest = nearest_guides_[layer.name];
  if (nearest.size() != layer.groups.size() || std::ranges::max(nearest) >= guides.roots.cols()) {
    const nanoflann::KDTreeEigenMatrixAdaptor<Points, 3, nanoflann::metric_L2_Simple, false> tree(
        3, std::cref(guides.roots));
    nearest.resize(layer.groups.size());
    for (Eigen::Index strand = 0; strand < layer.roots.cols(); ++strand) {
      Eigen::Index guide = 0;
      float square = 0;
      tree.query(layer.roots.col(strand).data(), 1, &guide, &square);
      nearest[strand] = static_cast<int>(guide);
    }
  }
  std::ranges::transform(nearest, layer.groups.begin(), [&](int k) { return guides.groups[k]; });
}

void Groom::choose_groups(Shot& shot) {
  std::set<int> taken;
  for (const Layer& layer : layers_) taken.insert(layer.groups.begin(), layer.groups.end());
  int next = 0;
  const auto new_group = [&] {
    while (!taken.insert(next).second) ++next;
    return next;
  };
  std::set<int> of_earlier_layers;
  for (Layer& layer : layers_) {
    if (guides_of(layer) != nullptr) continue;
    if (layer.groups.empty()) {
      layer.groups.assign(layer.roots.cols(), new_group());
      layer.group_name = layer.name;
      continue;
    }
    // A layer of nothing but guides is meant for the group that it names.
    if (layer.is_all_guides && find(layer.name + std::string(kRenderSuffix)) == nullptr) continue;
    std::map<int, int> numbers;
    for (int& group : layer.groups) {
      const auto [place, is_new] = numbers.emplace(group, group);
      if (is_new && !of_earlier_layers.insert(group).second) {
        place->second = new_group();
        shot.warn(fmt::format("two layers have the group {}, so in {} it becomes {}.", group,
                              printable(layer.name), place->second));
      }
      group = place->second;
    }
  }
  for (Layer& layer : layers_) {
    const Layer* guides = guides_of(layer);
    if (guides != nullptr && layer.groups.empty()) take_groups_of_guides(layer, *guides);
  }
}

// Unreal's own ids stay, then those of Sinew where they can, and other strands are counted on.
void Groom::choose_ids() {
  std::int64_t next = 0;
  const auto pass = [&](const Layer& layer) {
    if (!layer.ids.empty()) next = std::max(next, std::int64_t{std::ranges::max(layer.ids)} + 1);
  };
  const auto move_on = [&](Layer& layer) {
    const auto [least, most] = std::ranges::minmax(layer.ids);
    const std::int64_t shift = next - std::min(least, 0);
    if (least < next && most + shift <= INT32_MAX) {
      for (int& id : layer.ids) id = static_cast<int>(id + shift);
    }
    pass(layer);
  };
  for (const Layer& layer : layers_) {
    if (layer.has_groom_ids) pass(layer);
  }
  for (Layer& layer : layers_) {
    if (!layer.has_groom_ids && !layer.ids.empty()) move_on(layer);
  }
  for (Layer& layer : layers_) {
    if (!layer.ids.empty()) continue;
    layer.ids = counting(0, static_cast<int>(layer.roots.cols()));
    move_on(layer);
  }
}

void Groom::put_frame(Shot& shot) {
  choose_groups(shot);
  choose_ids();
  const Geometry curves{.kind = Kind::kCurves};
  for (const Layer& layer : layers_) {
    if (layer.is_attached_without_uvs) {
      shot.warn(
          "it has no groom_root_uv, because the target has no UVs. If Unreal needs it, unwrap the "
          "target and refit again.");
    }
    const bool are_guides = find(layer.name + std::string(kRenderSuffix)) != nullptr;
    for (const Holder& holder : layer.holders) {
      const auto put = [&](const Attribute& own) {
        put_attribute(shot, *holder.shape, curves, own);
      };
      const auto own_part = [&](const Indices& all) {
        return Indices(all.begin() + holder.first, all.begin() + holder.first + holder.count);
      };
      put({kGroupAttribute, Domain::kElement, 1, own_part(layer.groups)});
      if (!layer.has_group_name && !layer.group_name.empty())
        put(one_label(curves, "groom_group_name", layer.group_name, Domain::kConstant));
      if (!layer.has_guide_marks)
        put({"groom_guide", Domain::kElement, 1, Indices(holder.count, are_guides ? 1 : 0)});
      if (!layer.has_groom_ids) put({"groom_id", Domain::kElement, 1, own_part(layer.ids)});
      mark_versions(shot, *holder.root);
    }
  }
  layers_.clear();
}

}  // namespace sinew::formats::alembic
