#include "client/cpp/wig_rig.h"

#include <utility>

namespace sinew::client {
namespace {

bool is_animated(const Rig& rig) { return rig.has_node("animated_target"); }
v1::Input target_now(const Rig& rig) {
  return input(is_animated(rig) ? "animated_target" : "target");
}
v1::Input scalp_now(const Rig& rig) { return input(is_animated(rig) ? "moving_scalp" : "scalp"); }
v1::Input rest_scalp() { return input("proposal", "scalp"); }

void add_fit(Rig& rig, const std::vector<std::string>& layers) {
  v1::ProposeCurvenet& proposal = *rig.node("proposal").mutable_propose_curvenet();
  *proposal.mutable_source() = input("source");
  for (const std::string& layer : layers) *proposal.add_hair() = input(layer);

  v1::FitCurvenet& fit = *rig.node("fit").mutable_fit_curvenet();
  *fit.mutable_source() = input("source");
  *fit.mutable_scalp() = rest_scalp();
  *fit.mutable_curvenet() = input(rig.has_node("unedited_source") ? "unedited_source" : "proposal");
  *fit.mutable_target() = input("target");
  if (rig.has_node("source_landmarks")) *fit.mutable_source_landmarks() = input("source_landmarks");
  if (rig.has_node("target_landmarks")) *fit.mutable_target_landmarks() = input("target_landmarks");
  if (rig.has_node("target_scalp")) *fit.mutable_target_scalp() = input("target_scalp");
}

void add_scalp(Rig& rig) {
  const bool is_edited = rig.has_node("target_curvenet");
  if (is_edited) {
    v1::CarryCurvenet& carry = *rig.node("carry").mutable_carry_curvenet();
    *carry.mutable_curvenet() = input("target_curvenet");
    *carry.mutable_fit_before() = input("unedited_target");
    *carry.mutable_fit_now() = input("fit");
    *carry.mutable_target() = input("target");
  }
  v1::ProfileMover& profile = *rig.node("profile").mutable_profile_mover();
  *profile.mutable_surface() = rest_scalp();
  *profile.mutable_rest_curvenet() = input(is_edited ? "source_curvenet" : "proposal");
  *profile.mutable_posed_curvenet() = input(is_edited ? "carry" : "fit");

  v1::ConformScalp& scalp = *rig.node("scalp").mutable_conform_scalp();
  *scalp.mutable_rest_scalp() = rest_scalp();
  *scalp.mutable_posed_scalp() = input("profile");
  *scalp.mutable_target() = input("target");
  if (!is_animated(rig)) return;

  v1::FollowSurface& moving = *rig.node("moving_scalp").mutable_follow_surface();
  *moving.mutable_geometry() = input("scalp");
  *moving.mutable_rest_surface() = input("target");
  *moving.mutable_posed_surface() = target_now(rig);
}

v1::Input add_follow(Rig& rig, const std::string& name, const std::string& layer,
                     const v1::Input& shell) {
  v1::FollowShell& follow = *rig.node(name).mutable_follow_shell();
  *follow.mutable_hair() = input(layer);
  *follow.mutable_rest_shell() = input(layer + "_shell");
  *follow.mutable_posed_shell() = shell;
  return input(name);
}

/// The layer as it would be on the source with its shaping, which is what a refit should keep.
v1::Input shaped_source(const Rig& rig, const std::string& layer) {
  return input(rig.has_node(layer + "_shape") ? layer + "_shaped" : layer);
}

/// Adds the nodes from the shells to the seat, named with `prefix`, for one target and its scalp.
void add_solve(Rig& rig, const std::vector<std::string>& layers, const std::string& prefix,
               const v1::Input& target, const v1::Input& scalp) {
  v1::RefitShells& shells = *rig.node(prefix + "shells").mutable_refit_shells();
  *shells.mutable_source() = input("source");
  *shells.mutable_rest_scalp() = rest_scalp();
  *shells.mutable_posed_scalp() = scalp;
  v1::SeatHair seat;
  *seat.mutable_source() = input("source");
  *seat.mutable_target() = target;
  *seat.mutable_rest_scalp() = rest_scalp();
  *seat.mutable_posed_scalp() = scalp;

  for (const std::string& layer : layers) {
    v1::RefitShells::Layer& shell = *shells.add_layers();
    shell.set_name(layer);
    *shell.mutable_shell() = input(layer + "_shell");
    *shell.mutable_hair() = input(layer);
    v1::SeatHair::Layer& seated = *seat.add_layers();
    seated.set_name(layer);
    *seated.mutable_rest_hair() = input(layer);
    v1::Input posed_shell = input(prefix + "shells", layer);
    // The shaping is that of the frame, so with an animated target only the moving hair gets it.
    if (rig.has_node(layer + "_shaping") && target.node() == target_now(rig).node()) {
      v1::ShapeShell& shape = *rig.node(layer + "_shape").mutable_shape_shell();
      *shape.mutable_rest_shell() = input(layer + "_shell");
      *shape.mutable_posed_shell() = std::exchange(posed_shell, input(layer + "_shape"));
      *shape.mutable_curvenet() = input(layer + "_shaping");
      *shape.mutable_hair() = input(layer);
      *shape.mutable_source() = input("source");
      *shape.mutable_rest_scalp() = rest_scalp();
      *seated.mutable_shaped_hair() =
          add_follow(rig, layer + "_shaped", layer, input(layer + "_shape", "source_shell"));
    }
    *seated.mutable_posed_hair() = add_follow(rig, prefix + layer + "_follow", layer, posed_shell);
  }
  *rig.node(prefix + "seat").mutable_seat_hair() = seat;
}

void add_curvenet_method(Rig& rig, const std::vector<std::string>& layers) {
  add_scalp(rig);
  for (const std::string& layer : layers) {
    if (rig.has_node(layer + "_shell")) continue;
    v1::BuildShell& shell = *rig.node(layer + "_shell").mutable_build_shell();
    *shell.mutable_hair() = input(layer);
    *shell.mutable_scalp() = rest_scalp();
  }
  add_solve(rig, layers, "", input("target"), input("scalp"));
  if (is_animated(rig)) add_solve(rig, layers, "moving_", target_now(rig), scalp_now(rig));
}

v1::Input add_landmark_method(Rig& rig, const std::string& layer) {
  const bool has_landmarks = rig.has_node("source_landmarks");
  v1::LandmarkRefit& refit = *rig.node(layer + "_rigid").mutable_landmark_refit();
  *refit.mutable_hair() = input(layer);
  *refit.mutable_source() = input("source");
  *refit.mutable_target() = input("target");
  *refit.mutable_source_landmarks() = input(has_landmarks ? "source_landmarks" : "proposal");
  *refit.mutable_target_landmarks() = input(has_landmarks ? "target_landmarks" : "fit");
  return input(layer + "_rigid");
}

}  // namespace

void add_wig_refit(Rig& rig, const std::vector<std::string>& layers, WigMethod method) {
  add_fit(rig, layers);
  if (method == WigMethod::kCurvenet) add_curvenet_method(rig, layers);
  for (const std::string& layer : layers) {
    const v1::Input refitted =
        method == WigMethod::kCurvenet ? input("seat", layer) : add_landmark_method(rig, layer);
    v1::AttachHair& result = *rig.node(layer + "_result").mutable_attach_hair();
    *result.mutable_rest_hair() = input(layer);
    *result.mutable_posed_hair() = refitted;
    *result.mutable_source() = input("source");
    *result.mutable_target() = input("target");
    if (rig.has_node("moving_seat")) *result.mutable_moving_hair() = input("moving_seat", layer);
    rig.add_output(layer, input(layer + "_result"));

    v1::MeasureRefit& quality = *rig.node(layer + "_quality").mutable_measure_refit();
    *quality.mutable_rest_hair() = shaped_source(rig, layer);
    *quality.mutable_posed_hair() = input(layer + "_result");
    *quality.mutable_source() = input("source");
    *quality.mutable_target() = target_now(rig);
  }
  for (const std::string& layer : layers)
    rig.add_output(layer + "_buried", input(layer + "_quality"));
}

void add_wig_shaping(Rig& rig, const std::string& layer) {
  v1::ProposeShaping& shaping = *rig.node(layer + "_shaping").mutable_propose_shaping();
  *shaping.mutable_shell() = input(layer + "_shell");
  *shaping.mutable_hair() = input(layer);
  *shaping.mutable_source() = input("source");
}

void add_render_hair(Rig& rig, const std::string& layer) {
  v1::GrowHair& grow = *rig.node(layer + "_grow").mutable_grow_hair();
  *grow.mutable_rest_guides() = input(layer);
  *grow.mutable_posed_guides() = input(layer + "_result");
  *grow.mutable_source() = input("source");
  *grow.mutable_target() = target_now(rig);
  *grow.mutable_rest_scalp() = rest_scalp();
  *grow.mutable_posed_scalp() = scalp_now(rig);
  grow.add_operators()->mutable_clump()->set_strength(0.4);
  grow.add_operators()->mutable_curl()->set_radius(0);
  grow.add_operators()->mutable_frizz();
  grow.add_operators()->mutable_length()->set_variation(0.1);
  grow.add_operators()->mutable_width();
  rig.add_output(layer + "_render", input(layer + "_grow"));
  if (!rig.has_node(layer + "_density")) return;

  *grow.mutable_density() = input(layer + "_density");
  v1::TransferMap& map = *rig.node(layer + "_map").mutable_transfer_map();
  *map.mutable_map() = input(layer + "_density");
  *map.mutable_source() = input("source");
  *map.mutable_target() = input("target");
  *map.mutable_rest_scalp() = rest_scalp();
  *map.mutable_posed_scalp() = input("scalp");
  rig.add_output(layer + "_density", input(layer + "_map"));
}

void add_wig_preview(Rig& rig, const std::vector<std::string>& layers,
                     const std::string& source_caption, const std::string& target_caption) {
  v1::Picture& picture = *rig.node("preview").mutable_picture();
  v1::Picture::Panel& before = *picture.add_panels();
  v1::Picture::Panel& after = *picture.add_panels();
  before.set_caption(source_caption);
  after.set_caption(target_caption);
  *before.add_bodies() = input("source");
  *after.add_bodies() = target_now(rig);
  for (const std::string& layer : layers) {
    *before.add_hair() = input(layer);
    *after.add_hair() = input(layer + "_result");
    *after.add_faults() = input(layer + "_quality");
  }
  rig.add_output("preview", input("preview"));
}

}  // namespace sinew::client
