#include "client/formats/fbx/scene.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "client/formats/fbx/extras.h"
#include "client/formats/fbx/materials.h"
#include "client/formats/fbx/skins.h"
#include "client/formats/files.h"
#include "client/formats/names.h"
#include "core/geometry/errors.h"
#include "core/geometry/pose.h"

namespace sinew::formats::fbx {
namespace {

/// The most that linear blending may differ from dual quaternions, as a share of the size.
constexpr double kLinearSkinTolerance = 0.01;

/// Whether it moves a node that has no keys of its own. Baking gives it those.
bool is_unbaked_constraint(const Object& constraint) {
  if (constraint.type != "Constraint" || constraint.number("Active", 1) == 0) return false;
  return std::ranges::any_of(constraint.sources, [](const Object::Link& link) {
    const auto has_keys = [](const Object::Link& input) {
      return input.property.starts_with("Lcl ") && !input.object->sources.empty();
    };
    return (link.property == "Constrained Object" || link.property == "First Joint") &&
           link.object->subtype.starts_with("Limb") &&
           std::ranges::none_of(link.object->sources, has_keys);
  });
}

/// Nothing if the file states none.
std::optional<double> frame_rate_of(const Object& settings) {
  constexpr double kCustom = 0;
  constexpr double kNtsc = 1 / 1.001;
  constexpr std::array<double, 19> kByTimeMode = {
      30, 120, 100,  60,         50,      48, 30, 30,         30 * kNtsc, 30 * kNtsc,
      25, 24,  1000, 24 * kNtsc, kCustom, 96, 72, 60 * kNtsc, 120 * kNtsc};
  const double mode = settings.number("TimeMode", -1);
  if (!(mode >= 0 && mode < kByTimeMode.size())) return std::nullopt;
  double rate = kByTimeMode.at(static_cast<std::size_t>(mode));
  if (rate == kCustom) rate = settings.number("CustomFrameRate");
  return rate >= 1 && rate <= 1000 ? std::optional(rate) : std::nullopt;
}

void set_timing(const Document& document, const Take& take, TimedCharacter& rig) {
  constexpr double kFarthestFrame = 1e8;
  const std::optional<double> rate = frame_rate_of(document.settings());
  if (!rate) return;
  rig.frames_per_second = *rate;
  const double start = take.start() * *rate;
  // Blender moves each action to time 0 as it exports, and back to frame 1 as it imports.
  if ((start == 0 && document.is_made_by("Blender")) || !(std::abs(start) < kFarthestFrame)) return;
  rig.start_frame = rig.end_frame = static_cast<double>(std::lround(start));
}

}  // namespace

Scene::Scene(const std::filesystem::path& path)
    : document_(path),
      takes_(Take::all_in(document_)),
      nodes_(read_nodes(document_, takes_)),
      meshes_(read_instances(document_, nodes_)),
      no_take_(document_),
      saved_(nodes_, no_take_),
      skeleton_(document_, nodes_, saved_),
      character_{.source = document_.name()} {
  read_rig();
  surfaces_ = read_surfaces(document_, meshes_);
  character_.mesh = join_meshes(document_, meshes_, surfaces_, materials_);
  gather_weights(document_, meshes_, character_);
  declare_space();
  validate(character_);
}

// In Maya, keys on a skinned mesh's own node move it on top of its joints. Elsewhere they do not.
bool Scene::carries_own_skin(const Instance& mesh) {
  return document_.is_made_by("Maya") && std::ranges::any_of(takes_, [&](Take& take) {
           return std::ranges::any_of(
               std::array{"Lcl Translation", "Lcl Rotation", "Lcl Scaling"}, [&](const char* key) {
                 return take.property(*mesh.model, key, Vec3::Zero()).moves();
               });
         });
}

void Scene::read_rig() {
  for (int node = 0; node < std::ssize(nodes_); ++node) {
    const std::string_view kind = nodes_[node].model->subtype;
    if (kind != "Mesh" && kind != "Light" && !kind.starts_with("Camera")) skeleton_.joint_of(node);
  }
  for (Instance& mesh : meshes_) {
    if (!mesh.geometry->sources_of("Deformer", "Skin").empty())
      read_skin(document_, skeleton_, mesh, carries_own_skin(mesh));
    if (!mesh.is_skinned) skeleton_.joint_of(mesh.node);
  }
  if (meshes_.empty()) skeleton_.bind_by_poses();
  skeleton_.bind_the_rest();
  character_.joints = skeleton_.joints();
  for (Instance& mesh : meshes_) {
    if (!mesh.is_skinned) {
      const int joint = skeleton_.joint_of(mesh.node);
      mesh.to_scene = character_.joints[joint].bind * geometric_transform(*mesh.model);
      mesh.influences.resize(mesh.points.cols());
      for (int point = 0; point < mesh.points.cols(); ++point)
        mesh.influences[point] = {point, joint, 1};
    }
    read_shapes(document_, mesh, sliders_, character_.morphs);
  }
}

void Scene::declare_space() {
  const Object& settings = document_.settings();
  const auto axis = [&](const std::string& key, int usual) -> Vec3 {
    const double own = settings.number(key, usual);
    Vec3 direction = Vec3::Zero();
    direction[own == 0   ? 0
              : own == 1 ? 1
              : own == 2 ? 2
                         : usual] = settings.number(key + "Sign", 1) < 0 ? -1 : 1;
    return direction;
  };
  const Axes usual = character_.mesh.axes = usual_axes(axis("UpAxis", 1));
  Axes axes = usual;
  if (const Vec3 front = axis("FrontAxis", 2); front.dot(axes.up) == 0) axes.forward = front;
  const Vec3 side = axis("CoordAxis", 0);
  if (axes.up.cross(axes.forward).dot(side) < 0) to_usual_axes_.turn -= 2 * side * side.transpose();
  // An exporter turns the whole scene to suit the front axis that it declares. So that axis says
  // how the scene was turned, and not that a character in it faces some other way.
  to_usual_axes_.turn = usual.rotation() * axes.rotation().transpose() * to_usual_axes_.turn;
  const double centimetres = settings.number("UnitScaleFactor", 1);
  if (!(centimetres > 1e-12 && centimetres < 1e12))
    document_.refuse(fmt::format("its unit is {} cm", centimetres));
  set_meters_per_unit(character_.mesh, centimetres / 100);
}

Geometry Scene::still() const {
  if (meshes_.empty()) {
    throw InputError(fmt::format(
        "{}: it has no polygon mesh. {}.", document_.name(),
        takes_.empty()
            ? "Convert its surfaces to polygons, and export it again"
            : fmt::format("To play one of its clips ({}) on a character, give it as that "
                          "character's animation",
                          clips_in_words(take_names()))));
  }
  Geometry mesh = character_.mesh;
  if (std::ranges::any_of(character_.morphs, [](const Morph& own) { return own.weight != 0; }))
    mesh.set_positions(morphed_positions(character_, std::nullopt));
  change_space(mesh, to_usual_axes_);
  return mesh;
}

std::vector<std::string> Scene::take_names() const {
  std::vector<std::string> names(takes_.size());
  std::ranges::transform(takes_, names.begin(), &Take::name);
  return names;
}

std::span<Take> Scene::takes_for(const std::string& wanted) {
  if (wanted.empty()) return takes_;
  return {&takes_[find_clip(take_names(), wanted, document_.name())], 1};
}

std::vector<Channel> Scene::channels_of(Take& take) {
  Character bare{.source = character_.source,
                 .joints = character_.joints,
                 .morphs = std::vector<Morph>(character_.morphs.size()),
                 .channels = bake_take(document_, take, nodes_, skeleton_, sliders_)};
  validate(bare);
  return std::move(bare.channels);
}

void Scene::require_playable(const Character& character, Warnings& warnings) const {
  const auto refuse = [&](std::string_view cause, const std::string& name) {
    throw InputError(fmt::format("{}: {}, and export it again.", document_.name(),
                                 fmt::format(fmt::runtime(cause), printable(name))));
  };
  for (const Object& object : document_.objects()) {
    if (object.subtype == "VertexCacheDeformer" && object.number("Active", 1) != 0)
      refuse("the point cache \"{}\" moves it. Bake that to joints or to Alembic", object.name);
    if (is_unbaked_constraint(object))
      refuse("the constraint \"{}\" moves a joint. Bake the animation", object.name);
    if (object.subtype == "Cluster" && object["Mode"].text() == "Additive")
      refuse("the cluster \"{}\" is additive. Bind the skin with normalised weights", object.name);
  }
  for (const Instance& mesh : meshes_) {
    const auto has_clusters = [](const Object* skin) { return !skin->sources.empty(); };
    if (std::ranges::count_if(mesh.geometry->sources_of("Deformer", "Skin"), has_clusters) > 1)
      refuse("the mesh \"{}\" has several skins. Merge them", mesh.model->name);
  }
  const auto is_linear = [](const Instance& mesh) { return mesh.dual_quaternion_shares.empty(); };
  if (std::ranges::all_of(meshes_, is_linear)) return;
  const double error = dual_quaternion_error(character, meshes_);
  if (error > kLinearSkinTolerance) {
    refuse(
        "it is skinned with dual quaternions, and Sinew's linear blending would pose it {}% of "
        "its size off. Set its skinning to linear",
        fmt::format("{:.1f}", 100 * error));
  }
  warnings.push_back(
      document_.name() +
      ": it is skinned with dual quaternions, and Sinew blends its joints linearly.");
}

Character Scene::character(const std::string& clip, Warnings& warnings) {
  if (character_.joints.empty()) document_.refuse("its scene has no skeleton and no mesh");
  Character character = character_;
  // Exporters add takes that change nothing, and such a one is played only if it is named.
  const Take* played = nullptr;
  for (Take& take : takes_for(clip)) {
    character.channels = channels_of(take);
    played = &take;
    if (!character.channels.empty()) break;
  }
  if (played != nullptr && clip.empty() && takes_.size() > 1) {
    warnings.push_back(fmt::format("{}: no clip was named, so \"{}\" was taken. Its clips are {}.",
                                   document_.name(), printable(played->name()),
                                   clips_in_words(take_names())));
  }
  if (played != nullptr && played->extrapolates()) {
    throw InputError(document_.name() +
                     ": a curve repeats or runs on past its keys. Bake the animation, and export "
                     "it again.");
  }
  require_playable(character, warnings);
  change_space(character, to_usual_axes_);
  return character;
}

Asset Scene::asset(const std::string& clip) {
  Asset asset{.materials = read_materials(document_, materials_, surfaces_)};
  const Take* first = nullptr;
  for (Take& take : takes_for(clip)) {
    Clip own{legible(take.name()), channels_of(take)};
    if (own.name.empty()) own.name = fmt::format("clip_{}", &take - takes_.data());
    if (take.extrapolates()) document_.leave_out("repeats of curves past their keys", take.name());
    if (own.channels.empty()) continue;
    if (first == nullptr) first = &take;
    asset.clips.push_back(std::move(own));
  }
  Character character = character_;
  if (!asset.clips.empty()) character.channels = asset.clips.front().channels;
  if (character.is_skinned() || !character.morphs.empty() || !asset.clips.empty())
    asset.rig = TimedCharacter{std::move(character)};
  if (asset.rig && first != nullptr) set_timing(document_, *first, *asset.rig);
  for (const Instance& mesh : meshes_) {
    if (!mesh.dual_quaternion_shares.empty())
      document_.leave_out("dual quaternion skinning", mesh.model->name);
  }
  note_unread(document_, meshes_);
  asset.extras = document_.extras();
  change_space(asset, to_usual_axes_);
  return asset;
}

}  // namespace sinew::formats::fbx
