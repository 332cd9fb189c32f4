#include "core/anatomy/stored.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/geometry/errors.h"
#include "core/geometry/parts.h"
#include "core/geometry/point_values.h"

namespace sinew {
namespace {

/// Linear, in the order of Role.
constexpr std::array<std::array<float, 3>, kRoleNames.size()> kRoleColours = {{
    {0.72F, 0.60F, 0.52F},
    {0.90F, 0.80F, 0.15F},
    {0.45F, 0.18F, 0.04F},
    {0.55F, 0.15F, 0.65F},
    {0.20F, 0.40F, 0.80F},
    {0.15F, 0.60F, 0.25F},
    {0.35F, 0.35F, 0.35F},
    {0.10F, 0.10F, 0.10F},
}};

const std::vector<std::int32_t>* labels_on(const Attribute* attribute, Domain domain) {
  if (attribute == nullptr || attribute->domain != domain || attribute->labels.empty())
    return nullptr;
  return std::get_if<std::vector<std::int32_t>>(&attribute->values);
}

}  // namespace

Geometry stored_anatomy(const Geometry& mesh, const Anatomy& anatomy) {
  Geometry stored = mesh;
  std::erase_if(stored.attributes, [](const Attribute& attribute) {
    const bool is_by_point =
        attribute.domain == Domain::kPoint || attribute.domain == Domain::kCorner;
    return attribute.name == "color" || (is_by_point && attribute.name != "uv");
  });
  const int count = mesh.point_count() + static_cast<int>(anatomy.landmarks.size());
  stored.points.conservativeResize(3, count);
  for (Attribute& attribute : stored.attributes) {
    if (attribute.domain == Domain::kPoint)
      std::visit([&](auto& values) { values.resize(1L * count * attribute.width); },
                 attribute.values);
  }
  std::vector<std::string> names = {"none"};
  std::vector<std::int32_t> name_of_point(mesh.point_count());
  for (const auto& [name, place] : anatomy.landmarks) {
    stored.points.col(std::ssize(name_of_point)) = (place - stored.origin).cast<float>();
    name_of_point.push_back(static_cast<std::int32_t>(names.size()));
    names.push_back(name);
  }
  stored.set_attribute({"landmark", Domain::kPoint, 1, std::move(name_of_point), std::move(names)});
  std::vector<std::int32_t> roles(anatomy.roles.size());
  std::ranges::transform(anatomy.roles, roles.begin(),
                         [](Role role) { return static_cast<std::int32_t>(role); });
  stored.set_attribute(
      {"role", Domain::kElement, 1, std::move(roles), {kRoleNames.begin(), kRoleNames.end()}});
  std::vector<float> colours;
  for (const Role role : anatomy.roles)
    std::ranges::copy(kRoleColours.at(static_cast<std::size_t>(role)), std::back_inserter(colours));
  stored.set_attribute({"color", Domain::kElement, 3, std::move(colours)});
  stored.set_attribute(constant_attribute("head_doubt", anatomy.head_doubt));
  stored.set_attribute(constant_attribute("facing_doubt", anatomy.facing_doubt));
  return stored;
}

std::vector<std::optional<Role>> stored_roles(const Geometry& stored) {
  const Attribute* attribute = stored.find_attribute("role");
  const auto* values = labels_on(attribute, Domain::kElement);
  if (values == nullptr) return {};
  std::vector<std::optional<Role>> roles;
  roles.reserve(values->size());
  for (const int value : *values) {
    const std::string& label = attribute->labels[value];
    const auto* name = std::ranges::find(kRoleNames, label);
    if (name == kRoleNames.end()) {
      throw InputError(fmt::format("{}: face {} has the role {:?}. Give it one of {}.",
                                   stored.source, roles.size(), label,
                                   fmt::join(kRoleNames, ", ")));
    }
    roles.emplace_back(static_cast<Role>(name - kRoleNames.begin()));
  }
  return roles;
}

std::map<std::string, Vec3> named_points(const Geometry& geometry, std::string_view attribute) {
  const Attribute* names = geometry.find_attribute(attribute);
  const auto* values = labels_on(names, Domain::kPoint);
  std::map<std::string, Vec3> points;
  for (int point = 0; values != nullptr && point < geometry.point_count(); ++point) {
    const std::string& name = names->labels[(*values)[point]];
    if (name != "none") points[name] = geometry.position(point);
  }
  return points;
}

std::optional<Anatomy> read_anatomy(const Geometry& stored) {
  if (stored.find_attribute("landmark") == nullptr || stored.find_attribute("role") == nullptr)
    return std::nullopt;
  Anatomy anatomy{{},
                  named_points(stored),
                  constant_value(stored, "head_doubt"),
                  constant_value(stored, "facing_doubt")};
  for (const std::optional<Role> role : stored_roles(stored))
    anatomy.roles.push_back(role.value_or(Role::kSkin));
  const auto is_missing = [&](const char* name) { return !anatomy.landmarks.contains(name); };
  if (std::ssize(anatomy.roles) != stored.element_count() ||
      std::ranges::any_of(std::array{kSkullCentre, kSkullTop, kSkullFront}, is_missing)) {
    throw InputError(
        fmt::format("{}: an anatomy needs a role for each face, and the landmarks {}, {} and {}. "
                    "Find it again.",
                    stored.source, kSkullCentre, kSkullTop, kSkullFront));
  }
  return anatomy;
}

Anatomy anatomy_of(const Geometry& geometry, const CleanMesh& cleaned) {
  std::optional<Anatomy> stored = read_anatomy(geometry);
  return stored ? std::move(*stored) : find_anatomy(geometry, cleaned);
}

Geometry bare_body(const Geometry& stored) {
  const std::vector<std::optional<Role>> roles = stored_roles(stored);
  Subset kept;
  for (int face = 0; face < std::ssize(roles); ++face) {
    if (roles[face] != Role::kSkin && roles[face] != Role::kInner && roles[face] != Role::kWorn)
      continue;
    kept.elements.push_back(face);
    std::ranges::copy(stored.element(face), std::back_inserter(kept.points));
  }
  std::ranges::sort(kept.points);
  kept.points.erase(std::ranges::unique(kept.points).begin(), kept.points.end());
  Geometry bare = restricted(stored, kept);
  std::erase_if(bare.attributes, [](const Attribute& attribute) {
    return attribute.name == "color" || attribute.name == "landmark" ||
           attribute.name.ends_with("_doubt");
  });
  return bare;
}

Geometry without_landmarks(const Geometry& stored) {
  const Attribute* names = stored.find_attribute("landmark");
  const auto* values = labels_on(names, Domain::kPoint);
  int count = stored.point_count();
  while (values != nullptr && count > 0 && names->labels[(*values)[count - 1]] != "none") --count;
  if (!stored.corners.empty()) count = std::max(count, std::ranges::max(stored.corners) + 1);
  Subset kept{std::vector<int>(stored.element_count()), std::vector<int>(count)};
  std::iota(kept.elements.begin(), kept.elements.end(), 0);
  std::iota(kept.points.begin(), kept.points.end(), 0);
  return restricted(stored, kept);
}

std::vector<std::string> parts_in_role(const Geometry& stored, Role role) {
  const std::vector<std::optional<Role>> roles = stored_roles(stored);
  std::vector<std::string> names;
  for (const char* attribute : {"object", "group", "material"}) {
    const Attribute* labels = stored.find_attribute(attribute);
    const auto* values = labels_on(labels, Domain::kElement);
    if (values == nullptr) continue;
    std::vector<bool> is_in_role(labels->labels.size());
    for (std::size_t face = 0; face < roles.size(); ++face) {
      if (roles[face] == role) is_in_role[(*values)[face]] = true;
    }
    for (std::size_t k = 0; k < is_in_role.size(); ++k) {
      if (is_in_role[k]) names.push_back(labels->labels[k]);
    }
    break;
  }
  return names;
}

Geometry stick_figure(const Geometry& stored) {
  const std::map<std::string, Vec3> landmarks = named_points(stored);
  std::vector<std::vector<std::string>> chains = {{kSkullTop, kSkullCentre, kSkullFront},
                                                  {kSkullCentre, "neck", "chest", "waist", "hips"}};
  for (const auto& [name, place] : landmarks) {
    if (!name.ends_with("_root")) continue;
    const std::string limb = name.substr(0, name.rfind('_'));
    chains.push_back({name, limb + "_middle", limb + "_tip"});
  }
  Geometry figure{.source = stored.source, .kind = Kind::kCurves, .axes = stored.axes};
  std::vector<Vec3> places;
  for (std::vector<std::string>& chain : chains) {
    std::erase_if(chain, [&](const std::string& name) { return !landmarks.contains(name); });
    if (chain.size() < 2) continue;
    std::vector<std::int32_t> points;
    for (const std::string& name : chain) {
      points.push_back(static_cast<std::int32_t>(places.size()));
      places.push_back(landmarks.at(name));
    }
    figure.add_element(points);
  }
  if (!places.empty())
    figure.set_positions(Positions::Map(places[0].data(), 3, std::ssize(places)));
  return figure;
}

}  // namespace sinew
