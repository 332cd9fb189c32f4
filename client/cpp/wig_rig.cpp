#include "client/cpp/wig_rig.h"

namespace sinew::client {
namespace {

void add_scalp_nodes(Rig& rig, const std::vector<std::string>& layers) {
  v1::ProposeCurvenet& proposal = *rig.node("proposal").mutable_propose_curvenet();
  *proposal.mutable_source() = input("source");
  for (const std::string& layer : layers) *proposal.add_hair() = input(layer);

  v1::FitCurvenet& fit = *rig.node("fit").mutable_fit_curvenet();
  *fit.mutable_source() = input("source");
  *fit.mutable_scalp() = input("proposal", "scalp");
  *fit.mutable_curvenet() = input("proposal", "curvenet");
  *fit.mutable_target() = input("target");

  v1::ProfileMover& profile = *rig.node("profile").mutable_profile_mover();
  *profile.mutable_surface() = input("proposal", "scalp");
  *profile.mutable_rest_curvenet() = input("proposal", "curvenet");
  *profile.mutable_posed_curvenet() = input("fit");

  v1::ConformScalp& scalp = *rig.node("scalp").mutable_conform_scalp();
  *scalp.mutable_rest_scalp() = input("proposal", "scalp");
  *scalp.mutable_posed_scalp() = input("profile");
  *scalp.mutable_target() = input("target");
}

void add_layer_nodes(Rig& rig, const std::string& layer) {
  v1::BuildShell& shell = *rig.node(layer + "_shell").mutable_build_shell();
  *shell.mutable_hair() = input(layer);
  *shell.mutable_scalp() = input("proposal", "scalp");

  v1::RefitShell& refit = *rig.node(layer + "_refit").mutable_refit_shell();
  *refit.mutable_shell() = input(layer + "_shell");
  *refit.mutable_hair() = input(layer);
  *refit.mutable_source() = input("source");
  *refit.mutable_rest_scalp() = input("proposal", "scalp");
  *refit.mutable_posed_scalp() = input("scalp");

  v1::FollowShell& follow = *rig.node(layer + "_follow").mutable_follow_shell();
  *follow.mutable_hair() = input(layer);
  *follow.mutable_rest_shell() = input(layer + "_shell");
  *follow.mutable_posed_shell() = input(layer + "_refit");

  v1::SeatHair& seat = *rig.node(layer + "_seat").mutable_seat_hair();
  *seat.mutable_rest_hair() = input(layer);
  *seat.mutable_posed_hair() = input(layer + "_follow");
  *seat.mutable_source() = input("source");
  *seat.mutable_target() = input("target");
  *seat.mutable_rest_scalp() = input("proposal", "scalp");
  *seat.mutable_posed_scalp() = input("scalp");

  v1::MeasureRefit& quality = *rig.node(layer + "_quality").mutable_measure_refit();
  *quality.mutable_rest_hair() = input(layer);
  *quality.mutable_posed_hair() = input(layer + "_seat");
  *quality.mutable_source() = input("source");
  *quality.mutable_target() = input("target");
}

}  // namespace

void add_wig_refit(Rig& rig, const std::vector<std::string>& layers) {
  add_scalp_nodes(rig, layers);
  for (const std::string& layer : layers) {
    add_layer_nodes(rig, layer);
    rig.add_output(layer, input(layer + "_seat"));
  }
  for (const std::string& layer : layers)
    rig.add_output(layer + "_buried", input(layer + "_quality"));
}

void add_wig_preview(Rig& rig, const std::vector<std::string>& layers,
                     const std::string& source_caption, const std::string& target_caption) {
  v1::Picture& picture = *rig.node("preview").mutable_picture();
  v1::Picture::Panel& before = *picture.add_panels();
  v1::Picture::Panel& after = *picture.add_panels();
  before.set_caption(source_caption);
  after.set_caption(target_caption);
  *before.add_bodies() = input("source");
  *after.add_bodies() = input("target");
  for (const std::string& layer : layers) {
    *before.add_hair() = input(layer);
    *after.add_hair() = input(layer + "_seat");
    *after.add_faults() = input(layer + "_quality");
  }
  rig.add_output("preview", input("preview"));
}

}  // namespace sinew::client
