#include "core/creature/muscles.h"

#include <fmt/format.h>

#include <cmath>

#include "core/creature/muscle/collisions.h"
#include "core/creature/muscle/timing.h"

namespace sinew {
namespace {

constexpr double kMuscleVolumeLimit = 0.01;
constexpr std::size_t kMostMusclesNamed = 5;

/// One warning for all the muscles that share a fault.
void warn_of_muscles(const std::vector<std::string>& names, std::string_view fault,
                     Report& report) {
  if (names.empty()) return;
  const std::size_t shown = std::min(names.size(), kMostMusclesNamed);
  report.warnings.push_back(fmt::format(
      "Muscle \"{}\"{}: {}", fmt::join(std::span(names).first(shown), "\", \""),
      shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "", fault));
}

/// Narrows the rings where they would fold, and swells the others to `volume`, if there is one.
void unfold_muscle(RingValues bulge, std::optional<double> volume, MuscleRings& rings) {
  constexpr int kRounds = 12;
  for (int round = 0; round < kRounds; ++round) {
    const RingValues room = rings.room_to_bend();
    if (std::ranges::min(room) == 1) return;
    for (int ring = 0; ring < kMuscleRings; ++ring) {
      rings.up[ring] *= room[ring];
      rings.side[ring] *= room[ring];
      bulge[ring] *= square(room[ring]);
    }
    if (volume) rings.swell_to(*volume, bulge);
  }
}

/// Settles `rings` among the colliders at the volume that they should have. Returns the relative
/// error that is left.
double settle_muscle(const MuscleShape& shape, double scale, const MuscleColliders& colliders,
                     MuscleRings& rings) {
  const double kept = shape.rest_volume() * scale * scale * scale;
  const double preservation = kept > 0 ? shape.muscle().volume_preservation : 0;
  const auto wanted_of = [&](const MuscleRings& posed) {
    return preservation < 1 ? std::lerp(posed.volume(), kept, preservation) : kept;
  };
  const auto keep_volume = [&](MuscleRings& posed) {
    if (preservation > 0) posed.swell_to(wanted_of(posed), shape.bulge());
  };
  if (shape.muscle().lift != 0) {
    MuscleRings swollen = rings;
    keep_volume(swollen);
    shape.grow_lift(swollen, rings);
  }
  if (!colliders.empty()) {
    MuscleRings swollen = rings;
    keep_volume(swollen);
    colliders.push(swollen);
    rings.centre = swollen.centre;
  }
  if (preservation == 0) {
    unfold_muscle(shape.bulge(), std::nullopt, rings);
    return 0;
  }
  const double wanted = wanted_of(rings);
  rings.swell_to(wanted, shape.bulge());
  unfold_muscle(shape.bulge(), wanted, rings);
  return std::abs(rings.volume() - wanted) / std::max(wanted, kept);
}

}  // namespace

struct Muscles::Tables {
  std::vector<MuscleShape> shapes;
  std::size_t attachments = 0;
};

Muscles::Muscles(std::vector<Muscle> muscles) {
  auto tables = std::make_shared<Tables>();
  tables->shapes.reserve(muscles.size());
  for (Muscle& muscle : muscles) {
    if (muscle.name.empty()) muscle.name = fmt::format("muscle{}", tables->shapes.size() + 1);
    tables->attachments += muscle.path.size();
    tables->shapes.emplace_back(std::move(muscle));
  }
  tables_ = std::move(tables);
}

Nurbs Muscles::rest() const {
  Nurbs nurbs{.source = "muscles"};
  nurbs.surfaces.reserve(tables_->shapes.size());
  for (const MuscleShape& shape : tables_->shapes) {
    MuscleRings rings = shape.rest();
    const bool keeps_volume = shape.rest_volume() > 0 && shape.muscle().volume_preservation > 0;
    unfold_muscle(shape.bulge(), keeps_volume ? std::optional(shape.rest_volume()) : std::nullopt,
                  rings);
    nurbs.surfaces.push_back(rings.surface(shape.muscle().name));
  }
  return nurbs;
}

Nurbs Muscles::pose(const AttachmentMotion& motion, const MuscleScene& scene,
                    Report& report) const {
  MotionSamples samples(motion, scene, tables_->attachments);
  const MuscleColliders colliders(scene.colliders);
  Nurbs nurbs{.source = "muscles"};
  nurbs.surfaces.reserve(tables_->shapes.size());
  double worst = 0;
  std::vector<std::string> empty;
  std::vector<std::string> strained;
  std::vector<std::string> folded;
  std::vector<std::string> pierced;
  std::size_t first = 0;
  for (const MuscleShape& shape : tables_->shapes) {
    const Muscle& muscle = shape.muscle();
    const AttachmentMaps maps = samples.now().subspan(first, muscle.path.size());
    const MuscleCurve curve(muscle.path, maps);
    const double activation = muscle_activation(shape, first, samples);
    MuscleRings rings = shape.rings(curve, maps, activation);
    add_jiggle(shape, first, samples, curve, activation, rings);
    if (colliders.pierce(rings)) pierced.push_back(muscle.name);
    const double error = settle_muscle(shape, rig_scale(maps), colliders, rings);
    worst = std::max(worst, error);
    if (shape.rest_volume() <= 0) {
      empty.push_back(muscle.name);
    } else if (error > kMuscleVolumeLimit) {
      strained.push_back(muscle.name);
    } else if (rings.folds()) {
      folded.push_back(muscle.name);
    }
    nurbs.surfaces.push_back(rings.surface(muscle.name));
    first += muscle.path.size();
  }
  report.figures.push_back({"volume_error", worst, kMuscleVolumeLimit,
                            "A muscle is too short or too long to keep its volume. Move its "
                            "attachments, or add a point to its path."});
  report.figures.push_back({"folded_count", static_cast<double>(folded.size()), 0,
                            "A muscle crosses itself at a tight bend. Ease its path, or put a "
                            "tendon there."});
  if (!scene.colliders.empty()) {
    report.figures.push_back({"pierced_count", static_cast<double>(pierced.size()), 0,
                              "A muscle runs through the middle of a collider, and may pop to its "
                              "other side. Add a point to its path, or move the collider."});
  }
  warn_of_muscles(pierced, "pierced by a collider.", report);
  warn_of_muscles(empty, "no volume at rest. Part the ends, and give it a radius.", report);
  warn_of_muscles(strained, "too short or too long to keep the volume. Move the attachments.",
                  report);
  warn_of_muscles(folded, "folded at a tight bend.", report);
  return nurbs;
}

}  // namespace sinew
