#include "server/plan.h"

#include "client/job/setup.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

using client::input;

TEST(Plan, NamesTheNodeAndFieldOfEachFaultInARig) {
  const Service service;
  const auto edited = [&](const std::function<void(client::Rig&)>& edit) {
    return [&service, edit] {
      client::Rig rig = generated_wig_rig();
      edit(rig);
      return service.client.solve(rig);
    };
  };
  using client::Rig;
  EXPECT_THAT(edited([](Rig& r) { r.node("fit").mutable_fit_curvenet()->clear_target(); }),
              is_refused("\"fit\"", "target is not connected"));
  EXPECT_THAT(edited([](Rig& r) {
                *r.node("fit").mutable_fit_curvenet()->mutable_target() = input("tarjet");
              }),
              is_refused("\"fit\"", "tarjet"));
  EXPECT_THAT(edited([](Rig& r) {
                *r.node("fit").mutable_fit_curvenet()->mutable_scalp() = input("proposal", "x");
              }),
              is_refused("curvenet, scalp"));
  EXPECT_THAT(edited([](Rig& r) {
                *r.node("fit").mutable_fit_curvenet()->mutable_scalp() = input("scalp");
              }),
              is_refused("depends on itself"));
  EXPECT_THAT(edited([](Rig& r) { *r.message.add_nodes() = r.node("fit"); }),
              is_refused("name of its own"));
  EXPECT_THAT(edited([](Rig& r) { r.node("seat").mutable_seat_hair()->set_clearance(NAN); }),
              is_refused("clearance", "\"seat\""));
  EXPECT_THAT(edited([](Rig& r) {
                r.upload("target", Image{"photo", 1, 1, 1, {0}});
              }),
              is_refused("not geometry"));
  EXPECT_THAT(edited([](Rig& r) {
                auto* node = r.node("hair_shell").mutable_build_shell();
                node->GetReflection()->MutableUnknownFields(node)->AddVarint(99, 1);
              }),
              is_refused("\"hair_shell\"", "field 99 of sinew.v1.BuildShell"));
  EXPECT_THAT(edited([](Rig& r) {
                r.node("hair")
                    .mutable_upload()
                    ->mutable_value()
                    ->mutable_geometry()
                    ->mutable_points()
                    ->set_size_bytes(1ULL << 40);
              }),
              is_refused("may upload"));
}

TEST(Plan, ANulInANameDoesNotCutAMessageShort) {
  v1::BakeRequest::Start start;
  start.mutable_rig()->add_nodes()->set_name(std::string("a\0b", 3));
  EXPECT_THAT([&] { server::Plan plan(start); }, is_refused("a?b", "it has no kind"));
}

TEST(Plan, ATrackCannotAddAMemberThatLacksItsInput) {
  client::Rig rig;
  *rig.node("region").mutable_isolate_region()->add_terms()->mutable_mesh() =
      rig.upload("ball", sphere(8));
  job::add_track(rig.node("region"), "terms.1.offset", {{1, 0}, {2, 1}});
  rig.add_output("region", client::input("region"));
  EXPECT_THAT([&] { return Service().client.solve(rig); },
              fails_with("terms[1].mesh is not connected"));
}

}  // namespace
}  // namespace sinew::test
