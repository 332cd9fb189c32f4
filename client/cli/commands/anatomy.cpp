#include "client/cli/commands/anatomy.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/cli/commands/run.h"
#include "client/cli/inputs.h"
#include "client/cli/output/console.h"
#include "client/cli/output/names.h"
#include "client/cpp/standard_rigs.h"
#include "client/formats/formats.h"
#include "client/job/setup.h"
#include "core/anatomy/stored.h"

namespace sinew::cli {
namespace {

/// The node has no limits of its own, because a refit may settle its doubts by the face.
ExitCode tell_doubts(const AnatomyCommand& command) {
  formats::Warnings told_when_written;
  const std::optional<Anatomy> saved =
      read_anatomy(formats::read_geometry(command.output, Kind::kMesh, told_when_written));
  if (!saved) return ExitCode::kFailed;
  ExitCode code = ExitCode::kDone;
  for (const Figure& figure : judge_anatomy(*saved, command.character, "character").figures) {
    if (figure.is_within_limit()) continue;
    print_note(
        fmt::format("poor result: {} is {:.2g}. {}", figure.name, figure.value, figure.advice));
    code = ExitCode::kOutsideLimits;
  }
  return code;
}

}  // namespace

void add_anatomy(client::Rig& rig, const std::string& of, const AnatomyArguments& stated) {
  client::add_standard_rig(rig, "anatomy", {{"of", of}});
  v1::FindAnatomy& node = *rig.node(of + "_anatomy").mutable_find_anatomy();
  if (!stated.head.empty()) wire::set_vector(*node.mutable_head(), Vec3(stated.head.data()));
  for (const std::string& assignment : stated.roles) {
    const std::string role = assignment.substr(0, assignment.find('='));
    if (role == assignment || std::ranges::count(kRoleNames, role) == 0) {
      throw UsageError(fmt::format("{:?} is not ROLE=PARTS with one of these roles: {}.",
                                   assignment, fmt::join(kRoleNames, ", ")));
    }
    const auto* field = v1::FindAnatomy::descriptor()->FindFieldByName(role);
    const std::string before = v1::FindAnatomy::GetReflection()->GetString(node, field);
    v1::FindAnatomy::GetReflection()->SetString(
        &node, field, before + (before.empty() ? "" : ",") + assignment.substr(role.size() + 1));
  }
}

ExitCode anatomy(const AnatomyCommand& command, const SolveArguments& solve) {
  require_extension("-o", command.output, {".ply"});
  job::Setup setup;
  client::Rig& rig = setup.rig;
  add_file(rig, "character", command.character, v1::Geometry::KIND_MESH, command.space);
  add_anatomy(rig, "character", command.stated);
  if (!command.landmarks.empty()) {
    add_file(rig, "landmarks", command.landmarks, v1::Geometry::KIND_POINTS)
        .set_space_of("character");
    *rig.node("character_anatomy").mutable_find_anatomy()->mutable_landmarks() =
        client::input("landmarks");
  }
  rig.add_output("anatomy", client::input("character_anatomy"));
  v1::Picture& picture = *rig.node("preview").mutable_picture();
  for (const char* caption : {"roles", "skeleton"}) {
    v1::Picture::Panel& panel = *picture.add_panels();
    panel.set_caption(caption);
    *panel.add_bodies() = client::input("character_anatomy");
  }
  *picture.mutable_panels(1)->add_interior() = client::input("character_anatomy", "skeleton");
  rig.add_output("preview", client::input("preview"));
  const ExitCode code = bake_job(setup.job(), {.pattern = command.output}, solve);
  return code == ExitCode::kDone ? tell_doubts(command) : code;
}

}  // namespace sinew::cli
