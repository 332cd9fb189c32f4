#include <fmt/format.h>

#include <sstream>

#include "client/cli/commands/run.h"
#include "client/cpp/standard_rigs.h"
#include "client/formats/files.h"
#include "client/formats/formats.h"
#include "client/job/job.h"
#include "client/job/setup.h"
#include "core/geometry/errors.h"

namespace sinew::cli {
namespace {

/// `assignment` is NAME=X,Y,...
void add_uniform(client::Rig& rig, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  auto& uniforms = *rig.node("field").mutable_glsl_field()->mutable_uniforms();
  uniforms.Add()->set_name(formats::printable(assignment.substr(0, equals)));
  try {
    if (equals == std::string::npos) throw InputError("It is not NAME=VALUE.");
    std::istringstream numbers(assignment.substr(equals + 1));
    for (std::string number; std::getline(numbers, number, ',');) {
      job::set_parameter(rig.message,
                         fmt::format("field.uniforms.{}.value.{}={}", uniforms.size() - 1,
                                     uniforms.rbegin()->value_size(), number));
    }
  } catch (const InputError& error) {
    throw UsageError(fmt::format("--uniform {}: {}", formats::printable(assignment), error.what()));
  }
}

}  // namespace

ExitCode blob_mesh(const BlobArguments& blob, const SolveArguments& solve) {
  job::Setup setup;
  client::Rig& rig = setup.rig;
  job::add_file(rig, "code", blob.file);
  const std::string extension = formats::extension_of(blob.output);
  // These two formats hold no attributes, so none are computed.
  const bool has_attributes = extension != ".obj" && extension != ".vdb";
  client::add_standard_rig(rig, "implicit", {{"part_attributes", has_attributes}});

  v1::GlslField& field = *rig.node("field").mutable_glsl_field();
  wire::set_vector(*field.mutable_bounds()->mutable_min(), Vec3::Constant(-blob.bounds));
  wire::set_vector(*field.mutable_bounds()->mutable_max(), Vec3::Constant(blob.bounds));
  if (blob.voxel) field.set_voxel_size(*blob.voxel);
  for (const std::string& assignment : blob.uniforms) add_uniform(rig, assignment);

  v1::MeshField& mesh = *rig.node("mesh").mutable_mesh_field();
  mesh.set_part(formats::printable(blob.part));
  if (!has_attributes) mesh.set_motion(v1::MeshField::MOTION_NONE);
  // The command writes the first output, "body", whatever the format.
  if (extension == ".vdb")
    *rig.message.mutable_outputs(0)->mutable_from() = client::input("volume");
  return bake_job(setup.job(), {.frames = blob.frames, .pattern = blob.output}, solve);
}

}  // namespace sinew::cli
