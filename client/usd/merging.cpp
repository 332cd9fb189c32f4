#include "client/usd/merging.h"

#include <map>

#include "client/usd/attributes.h"
#include "client/usd/messages.h"
#include "core/geometry/appending.h"
#include "core/geometry/object_paths.h"
#include "core/geometry/subdivision.h"

namespace sinew::usd {
namespace {

void agree_on_basis(std::vector<Geometry>& parts) {
  const auto form = [](const Geometry& part) {
    return std::tuple(part.basis, part.find_attribute(kBasisAttribute) != nullptr,
                      part.find_attribute(kWrapAttribute) != nullptr);
  };
  if (std::ranges::all_of(parts, [&](const Geometry& p) { return form(p) == form(parts[0]); }))
    return;
  warn(
      "its curves differ in basis or wrap, so their control points are joined by straight lines. "
      "Choose one prim to keep its shape.");
  for (Geometry& part : parts) {
    part.basis = Basis::kLinear;
    std::erase_if(part.attributes, [](const Attribute& a) {
      return a.name == kBasisAttribute || a.name == kWrapAttribute;
    });
  }
}

/// What a part has in place of an attribute that only others have.
Attribute stand_in(const Attribute& model) {
  Attribute result{model.name, Domain::kConstant, model.width, Indices(model.width)};
  if (!model.labels.empty()) result.labels = {model.name == kSchemeAttribute ? "none" : kNoLabel};
  // USD's own fallback for a width or an opacity is 1.
  const float value = model.name == "width" || model.name == "alpha" ? 1
                      : model.name == "color"                        ? 0.5F
                                                                     : 0;
  if (model.values.index() == 0) result.values = Floats(model.width, value);
  return result;
}

void merge_attribute(const std::vector<Geometry>& parts, const Attribute& model, Geometry& all) {
  const Attribute missing = stand_in(model);
  Domain domain = model.domain;
  bool is_same = true;
  for (const Geometry& part : parts) {
    const Attribute* own = part.find_attribute(model.name);
    // Normals can be worked out again, and made-up ones would be believed.
    if (own == nullptr && model.name == "normal") return;
    if (own == nullptr) own = &missing;
    if (own->width != model.width || own->values.index() != model.values.index() ||
        own->labels.empty() != model.labels.empty()) {
      warn(fmt::format("its prims differ in the type of \"{}\", so it is left out.", model.name));
      return;
    }
    is_same = is_same && own->values == model.values && own->labels == model.labels;
    if (domain == Domain::kConstant) {
      domain = own->domain;
    } else if (own->domain != Domain::kConstant && own->domain != domain) {
      domain = all.kind == Kind::kMesh ? Domain::kCorner : Domain::kPoint;
    }
  }
  if (domain == Domain::kConstant && is_same) return all.set_attribute(model);
  if (domain == Domain::kConstant) domain = whole_part_domain(all.kind);
  Attribute result = gathered(model, {}, domain);
  result.labels.clear();
  std::map<std::string, int> label_numbers;
  for (const Geometry& part : parts) {
    const Attribute* own = part.find_attribute(model.name);
    append_values(on_domain(part, own != nullptr ? *own : missing, domain), result, label_numbers);
  }
  all.set_attribute(std::move(result));
}

}  // namespace

Geometry merged(std::vector<Geometry> parts) {
  if (parts.empty()) return {};
  const auto is_empty = [](const Geometry& part) { return part.point_count() == 0; };
  if (std::ranges::all_of(parts, is_empty)) return std::move(parts[0]);
  std::erase_if(parts, is_empty);
  std::vector<Geometry*> named(parts.size());
  std::ranges::transform(parts, named.begin(), [](Geometry& part) { return &part; });
  name_objects_apart(named);
  if (parts.size() == 1) return std::move(parts[0]);
  agree_on_basis(parts);
  Geometry all{.kind = parts[0].kind, .basis = parts[0].basis};
  Eigen::Index count = 0;
  for (const Geometry& part : parts) count += part.point_count();
  Positions positions(3, count);
  int first = 0;
  for (const Geometry& part : parts) {
    positions.middleCols(first, part.point_count()) = part.positions();
    const int first_corner = all.offsets.back();
    for (int e = 1; e <= part.element_count(); ++e)
      all.offsets.push_back(first_corner + part.offsets[e]);
    for (const int point : part.corners) all.corners.push_back(first + point);
    first += part.point_count();
  }
  all.set_positions(positions);
  std::set<std::string> done;
  for (const Geometry& part : parts) {
    for (const Attribute& attribute : part.attributes) {
      if (done.insert(attribute.name).second) merge_attribute(parts, attribute, all);
    }
  }
  return all;
}

}  // namespace sinew::usd
