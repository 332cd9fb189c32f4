#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/cli/commands/contents.h"
#include "client/cli/inputs.h"
#include "client/cli/output/console.h"
#include "client/cli/session.h"
#include "client/formats/dependencies.h"
#include "client/formats/files.h"
#include "client/formats/reading.h"
#include "client/formats/usd.h"
#include "client/job/arrays.h"
#include "client/job/frames.h"
#include "client/job/job.h"
#include "client/job/uploading.h"
#include "core/anatomy/face/face.h"
#include "core/anatomy/posing.h"
#include "core/anatomy/stored.h"
#include "core/geometry/defects.h"
#include "core/geometry/errors.h"
#include "sinew/v1/inspection.pb.h"

namespace sinew::cli {
namespace {

constexpr std::ptrdiff_t kMostListed = 100;
constexpr int kMostPrinted = 10;

std::string domain_name(Domain domain, Kind kind) {
  if (domain == Domain::kElement) return kind == Kind::kMesh ? "face" : "curve";
  return domain == Domain::kConstant ? "constant" : domain == Domain::kPoint ? "point" : "corner";
}

v1::Inspection::Part describe(const Geometry& geometry) {
  v1::Inspection::Part part;
  part.set_kind(kind_name(geometry.kind));
  part.set_point_count(geometry.point_count());
  part.set_face_count(geometry.kind == Kind::kMesh ? geometry.element_count() : 0);
  part.set_curve_count(geometry.kind == Kind::kCurves ? geometry.element_count() : 0);
  for (int axis = 0; axis < 3 && geometry.point_count() > 0; ++axis) {
    part.add_min(geometry.origin[axis] + geometry.points.row(axis).minCoeff());
    part.add_max(geometry.origin[axis] + geometry.points.row(axis).maxCoeff());
  }
  for (const Attribute& attribute : geometry.attributes) {
    if (attribute.name == formats::kUnitAttribute) continue;
    v1::Inspection::Attribute& message = *part.add_attributes();
    message.set_name(formats::printable(attribute.name));
    message.set_domain(domain_name(attribute.domain, geometry.kind));
    message.set_type(!attribute.labels.empty()       ? "label"
                     : attribute.values.index() == 0 ? "float"
                                                     : "integer");
    message.set_width(attribute.width);
  }
  for (const Defect& defect : find_defects(geometry)) {
    v1::Inspection::Defect& message = *part.add_defects();
    message.set_name(defect.name);
    message.set_description(defect.description);
    message.set_element(domain_name(defect.domain, geometry.kind));
    message.set_count(static_cast<int>(defect.indices.size()));
    message.mutable_first()->Assign(
        defect.indices.begin(),
        defect.indices.begin() + std::min(kMostListed, std::ssize(defect.indices)));
  }
  for (const Part& named : parts_of(geometry)) {
    constexpr std::array kRoles = {"object", "subset", "material"};
    v1::Inspection::NamedPart& message = *part.add_named_parts();
    message.set_role(kRoles.at(static_cast<int>(named.role)));
    message.set_name(formats::printable(named.name));
    message.set_count(named.count);
  }
  return part;
}

void describe(const formats::Asset& asset, v1::Inspection& found) {
  if (asset.rig) {
    found.set_joint_count(static_cast<int>(asset.rig->character.joints.size()));
    found.set_morph_count(static_cast<int>(asset.rig->character.morphs.size()));
  }
  for (const formats::Clip& clip : asset.clips) found.add_clips(formats::printable(clip.name));
  std::set<std::string> textures;
  for (const formats::Material& material : asset.materials) {
    for (const formats::Texture* map : material.maps())
      textures.insert(formats::printable(map->name));
  }
  found.mutable_textures()->Assign(textures.begin(), textures.end());
  for (const formats::Extra& extra : asset.extras) {
    v1::Inspection::Extra& message = *found.add_extras();
    message.set_sort(formats::printable(extra.sort));
    for (const std::string& name : extra.names) message.add_names(formats::printable(name));
  }
}

/// Nothing for a mesh with no area.
void describe_anatomy(const Geometry& mesh, const formats::Asset& asset, v1::Inspection& found) {
  Geometry stored;
  try {
    stored = read_anatomy(mesh)
                 ? mesh
                 : find_stored_anatomy(mesh, {asset.rig ? &asset.rig->character : nullptr});
  } catch (const InputError&) {
    return;
  }
  const Anatomy anatomy = read_anatomy(stored).value_or(Anatomy{});
  v1::Inspection::Anatomy& message = *found.mutable_anatomy();
  for (std::size_t k = 0; k < kRoleNames.size(); ++k) {
    const auto count = std::ranges::count(anatomy.roles, static_cast<Role>(k));
    if (count == 0) continue;
    v1::Inspection::Anatomy::Role& role = *message.add_roles();
    role.set_name(kRoleNames.at(k));
    role.set_face_count(static_cast<int>(count));
    for (const std::string& name : parts_in_role(stored, static_cast<Role>(k)))
      role.add_parts(formats::printable(name));
  }
  for (const auto& [name, place] : anatomy.landmarks) {
    v1::Inspection::Anatomy::Landmark& landmark = *message.add_landmarks();
    landmark.set_name(formats::printable(name));
    landmark.mutable_position()->Assign(place.begin(), place.end());
  }
  message.set_head_doubt(anatomy.head_doubt);
  message.set_facing_doubt(anatomy.facing_doubt);
}

v1::Inspection inspect_geometry(const std::string& path, formats::Warnings& warnings) {
  const v1::File file = file_message(path, v1::Geometry::KIND_UNSPECIFIED);
  const Contents contents = read_contents(file, file.path(), warnings);
  v1::Inspection found;
  if (contents.space.meters_per_unit) found.set_meters_per_unit(*contents.space.meters_per_unit);
  if (contents.space.up) found.set_up(axis_name(*contents.space.up));
  if (!contents.frames.empty())
    found.set_frames(fmt::format("{:g}-{:g}", contents.frames.front(), contents.frames.back()));
  for (const Geometry& part : contents.kinds) *found.add_parts() = describe(part);
  describe(contents.asset, found);
  if (!contents.kinds.empty() && contents.kinds[0].kind == Kind::kMesh)
    describe_anatomy(contents.kinds[0], contents.asset, found);
  if (contents.nurbs)
    found.set_nurbs_surface_count(static_cast<int>(contents.nurbs->surfaces.size()));
  return found;
}

v1::Inspection inspect_job(const std::string& path, formats::Warnings& warnings) {
  const v1::Job job = job::read_job(path);
  client::Rig rig = job::with_arrays(job.rig(), path);
  if (!job.frames().empty()) {
    // Its inputs must cover its own first and last frames.
    const auto [first, last] = std::ranges::minmax(job::parse_frames(job.frames()));
    job::Needs ends{.frames = {first, last}, .units = job.units()};
    for (const v1::Output& output : job.rig().outputs()) ends.outputs.push_back(output.name());
    client::Rig trial = rig;
    formats::Warnings told_below;
    job::upload_needed(trial, ends, told_below);
  }
  const job::Inputs inputs = job::upload_files(rig, {}, warnings, job.units());
  Session({}).client().validate(rig);
  v1::Inspection found;
  if (inputs.meters_per_unit) found.set_meters_per_unit(*inputs.meters_per_unit);
  found.set_frames(job.frames());
  found.set_node_count(job.rig().nodes_size());
  for (const v1::Output& output : job.rig().outputs()) found.add_outputs(output.name());
  for (const v1::Node& node : rig.message.nodes()) {
    const v1::Upload& upload = node.upload();
    const v1::Value& value = upload.samples().empty() ? upload.value() : upload.samples(0).value();
    if (!value.has_geometry() && !value.character().has_mesh()) continue;
    const v1::Geometry& geometry =
        value.has_geometry() ? value.geometry() : value.character().mesh();
    (*found.add_parts() = describe(wire::decode(geometry, rig.blobs))).set_node(node.name());
  }
  return found;
}

void print_part(const v1::Inspection::Part& part) {
  fmt::print("{}{}: {} points", part.node().empty() ? "" : formats::printable(part.node()) + ", ",
             part.kind(), part.point_count());
  if (part.kind() == "mesh") fmt::print(", {} faces", part.face_count());
  if (part.kind() == "curves") fmt::print(", {} curves", part.curve_count());
  if (part.point_count() > 0)
    fmt::print("\n  from ({:g}) to ({:g})", fmt::join(part.min(), ", "),
               fmt::join(part.max(), ", "));
  fmt::print("\n");
  const char* counted = part.face_count() > 0    ? "faces"
                        : part.curve_count() > 0 ? "curves"
                                                 : "points";
  for (const v1::Inspection::NamedPart& named : part.named_parts())
    fmt::print("  {} {}: {} {}\n", named.role(), named.name(), named.count(), counted);
  for (const v1::Inspection::Attribute& attribute : part.attributes()) {
    fmt::print("  attribute {}: {} {}, {}\n", attribute.name(), attribute.width(), attribute.type(),
               attribute.domain() == "constant" ? "constant" : "per " + attribute.domain());
  }
  for (const v1::Inspection::Defect& defect : part.defects()) {
    const auto first = defect.first().begin();
    fmt::print("  {} {}: {} {}{}\n", defect.count(), defect.description(), defect.element(),
               fmt::join(first, first + std::min(kMostPrinted, defect.count()), ", "),
               defect.count() > kMostPrinted ? ", ..." : "");
  }
}

void print_anatomy(const v1::Inspection::Anatomy& anatomy) {
  std::map<std::string, Vec3> places;
  std::vector<std::string> limbs;
  for (const auto& landmark : anatomy.landmarks()) {
    const std::string& name = landmark.name();
    places[name] = Vec3(landmark.position().data());
    if (name.ends_with("_tip")) limbs.push_back(name.substr(0, name.rfind('_')));
  }
  if (anatomy.head_doubt() == 1) return fmt::print("anatomy: it has no head\n");
  const Skull skull =
      skull_through(places[kSkullCentre], places[kSkullTop], places[kSkullFront], "");
  const auto rounded = [](const Vec3& axis) -> Vec3 {
    return (100 * axis).array().round() / 100 + 0.0;
  };
  fmt::print(
      "anatomy\n  skull at ({:.3g}), {:.3g} wide{}\n  facing ({:g}){}, with up ({:g})\n",
      fmt::join(skull.centre, ", "), 2 * skull.radius,
      anatomy.head_doubt() > 0.5 ? ", in doubt" : "", fmt::join(rounded(skull.axes.forward), ", "),
      anatomy.facing_doubt() > 0.5 ? ", in doubt" : "", fmt::join(rounded(skull.axes.up), ", "));
  const auto print_feature = [&](const std::string& name) {
    if (places.contains(name))
      fmt::print("  {} at ({:.3g})\n", name, fmt::join(places[name], ", "));
  };
  std::ranges::for_each(feature_names(), print_feature);
  if (!limbs.empty()) fmt::print("  limbs: {}\n", fmt::join(limbs, ", "));
  for (const auto& role : anatomy.roles()) {
    const auto first = role.parts().begin();
    fmt::print("  {}: {} faces{}{}{}\n", role.name(), role.face_count(),
               role.parts().empty() ? "" : " of ",
               fmt::join(first, first + std::min(kMostPrinted, role.parts_size()), ", "),
               role.parts_size() > kMostPrinted ? ", ..." : "");
  }
}

void print_inspection(const v1::Inspection& found) {
  fmt::print("{}\nunits: {}\n", found.file(),
             found.has_meters_per_unit() ? fmt::format("{:g} m", found.meters_per_unit())
                                         : "not declared");
  if (found.has_up()) fmt::print("up: {}\n", found.up());
  if (!found.frames().empty()) fmt::print("frames: {}\n", found.frames());
  for (const auto& [name, count] : {std::pair{"joints", found.joint_count()},
                                    {"morphs", found.morph_count()},
                                    {"NURBS surfaces", found.nurbs_surface_count()},
                                    {"nodes", found.node_count()}}) {
    if (count > 0) fmt::print("{}: {}\n", name, count);
  }
  if (!found.clips().empty()) fmt::print("clips: {}\n", fmt::join(found.clips(), ", "));
  if (!found.textures().empty()) fmt::print("textures: {}\n", fmt::join(found.textures(), ", "));
  for (const v1::Inspection::Extra& extra : found.extras())
    fmt::print("also {}{}{}\n", extra.sort(), extra.names().empty() ? "" : ": ",
               fmt::join(extra.names(), ", "));
  for (const std::string& output : found.outputs())
    fmt::print("output: {}\n", formats::printable(output));
  std::ranges::for_each(found.parts(), print_part);
  if (found.has_anatomy()) print_anatomy(found.anatomy());
}

}  // namespace

ExitCode check(const std::string& file, bool as_json) {
  formats::Warnings warnings;
  v1::Inspection found = formats::extension_of(file) == ".json" ? inspect_job(file, warnings)
                                                                : inspect_geometry(file, warnings);
  found.set_file(formats::printable(file));
  if (as_json) {
    if (const auto path = formats::parse_source(file).path; formats::is_usd(path)) {
      for (const auto& named : formats::dependencies_of({path}))
        found.add_named_files(formats::printable(named.string()));
    }
    for (const std::string& warning : std::set(warnings.begin(), warnings.end()))
      found.add_warnings(warning);
    fmt::print("{}", job::to_json(found, /*with_defaults=*/true));
  } else {
    print_inspection(found);
    print_warnings(warnings);
  }
  return ExitCode::kDone;
}

}  // namespace sinew::cli
