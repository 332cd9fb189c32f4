#include "core/creature/first_setup.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/creature/autorig/limb_anatomy.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

// Two rings of six: with fewer over its middle, a segment has nothing to bulge with.
constexpr int kLeastBellyVertices = 12;

bool is_too_coarse(const Flesh& flesh, const LimbSegment& segment) {
  const Vec3 along = segment.along() / segment.length();
  int count = 0;
  for (const auto place : flesh.clean.mesh.vertices.colwise()) {
    const double share = (place - segment.start).dot(along);
    if (share < 0.3 || share > 0.7) continue;
    const FleshSection section = segment.section_at(share);
    if ((place - section.centre).norm() < 1.6 * section.radius) ++count;
  }
  return count < kLeastBellyVertices;
}

void warn_of_coarse_limbs(const Character& character, const Flesh& flesh,
                          const std::vector<Limb>& limbs, Report& report) {
  std::vector<std::string> names;
  for (const Limb& limb : limbs) {
    for (const LimbSegment* segment : {&limb.upper, &limb.lower})
      if (is_too_coarse(flesh, *segment))
        names.push_back(character.joints[segment->joints[0]].name);
  }
  if (names.empty()) return;
  report.warnings.push_back(
      fmt::format("{}: the mesh is too coarse to show a bulge along \"{}\". Subdivide it there.",
                  character.source, fmt::join(names, "\", \"")));
}

void make_names_unique(std::vector<Muscle>& muscles) {
  std::set<std::string> taken;
  for (Muscle& muscle : muscles) {
    const std::string plain = muscle.name;
    for (int copy = 2; !taken.insert(muscle.name).second; ++copy)
      muscle.name = fmt::format("{}_{}", plain, copy);
  }
}

}  // namespace

FirstSetup propose_setup(const Character& character, Report& report, const std::stop_token& stop) {
  const Flesh flesh(character);
  const BodyPlan plan = find_limbs(character, flesh, stop);
  FirstSetup setup{.bones = limb_bones(character, flesh, plan.limbs),
                   .maps = first_maps(character, flesh, plan)};
  for (const Limb& limb : plan.limbs) {
    throw_if_stopped(stop);
    const std::vector<Muscle> muscles = limb_muscles(character, flesh, limb, report);
    setup.muscles.insert(setup.muscles.end(), muscles.begin(), muscles.end());
  }
  make_names_unique(setup.muscles);
  warn_of_coarse_limbs(character, flesh, plan.limbs, report);
  if (plan.limbs.empty()) {
    report.warnings.push_back(fmt::format(
        "{}: no chain of joints has two long bones in slender flesh, so there is no limb to put "
        "muscles in. Add them by hand.",
        character.source));
  }
  return setup;
}

}  // namespace sinew
