#include "tests/fuzz/subjects.h"

#include <map>

#include "core/geometry/errors.h"

namespace sinew::fuzz {
namespace {

const std::map<std::string, Subject (*)()>& subject_makers() {
  static const std::map<std::string, Subject (*)()> makers = {
      {"alembic", alembic_subject},
      {"checkpoint", checkpoint_subject},
      {"fbx", fbx_subject},
      {"frames", frames_subject},
      {"glsl_program", glsl_program_subject},
      {"glsl_text", glsl_text_subject},
      {"gltf", gltf_subject},
      {"gltf_asset", gltf_asset_subject},
      {"hair", hair_subject},
      {"job", job_subject},
      {"landmarks", landmarks_subject},
      {"mtl", mtl_subject},
      {"nurbs", nurbs_subject},
      {"obj", obj_subject},
      {"obj_rewrite", obj_rewrite_subject},
      {"ply", ply_subject},
      {"ply_rewrite", ply_rewrite_subject},
      {"request", request_subject},
      {"rig", rig_subject},
      {"stl", stl_subject},
      {"strand_data", strand_data_subject},
      {"tfx", tfx_subject}};
  return makers;
}

}  // namespace

bool Subject::accepts(std::string_view bytes) const {
  try {
    exercise(bytes);
    return true;
  } catch (const InputError& error) {
    require(std::string_view(error.what()).size() > 10, "a refusal gives its reason");
    return false;
  } catch (const SolveError&) {
    return false;
  } catch (const Cancelled&) {
    return false;
  }
}

std::vector<std::string> subject_names() {
  std::vector<std::string> names;
  names.reserve(subject_makers().size());
  for (const auto& [name, make] : subject_makers()) names.push_back(name);
  return names;
}

Subject subject_named(const std::string& name) { return subject_makers().at(name)(); }

std::string seed_path(const std::string& name) { return SINEW_SEED_JOBS "/" + name; }

}  // namespace sinew::fuzz
