#include <fmt/format.h>

#include <sstream>

#include "client/cli/commands/run.h"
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
  v1::GlslField& field = *rig.node("field").mutable_glsl_field();
  *field.mutable_code() = client::input("code");
  wire::set_vector(*field.mutable_bounds()->mutable_min(), Vec3::Constant(-blob.bounds));
  wire::set_vector(*field.mutable_bounds()->mutable_max(), Vec3::Constant(blob.bounds));
  if (blob.voxel) field.set_voxel_size(*blob.voxel);
  for (const std::string& assignment : blob.uniforms) add_uniform(rig, assignment);

  v1::MeshField& mesh = *rig.node("mesh").mutable_mesh_field();
  *mesh.mutable_field() = client::input("field");
  mesh.set_part(formats::printable(blob.part));
  const std::string extension = formats::extension_of(blob.output);
  std::string last = "mesh";
  if (extension == ".obj" || extension == ".vdb") {
    // Neither holds attributes, so none are computed.
    mesh.set_motion(v1::MeshField::MOTION_NONE);
  } else {
    v1::PartMasks& masks = *rig.node(last = "masks").mutable_part_masks();
    *masks.mutable_mesh() = client::input("mesh");
    *masks.mutable_field() = client::input("field");
  }
  if (extension == ".vdb") {
    *rig.node(last = "volume").mutable_mesh_to_volume()->mutable_mesh() = client::input("mesh");
    *rig.node("preview").mutable_picture()->add_panels()->add_bodies() = client::input("mesh");
  }
  rig.add_output("body", client::input(last));
  if (rig.has_node("preview")) rig.add_output("preview", client::input("preview"));
  return bake_job(setup.job(), {.frames = blob.frames, .pattern = blob.output}, solve);
}

}  // namespace sinew::cli
