#include <tbb/collaborative_call_once.h>

#include <map>
#include <mutex>

#include "core/picture/rasteriser.h"

namespace sinew {
namespace {

struct SharedScene {
  tbb::collaborative_once_flag built;
  std::optional<RayCaster> ray_caster;
};

std::mutex scenes_mutex;
std::map<const Drawable*, SharedScene> scenes;  // By the first object of each list.

SharedScene& scene_of(const std::vector<Drawable>& objects) {
  const std::scoped_lock lock(scenes_mutex);
  return scenes[objects.data()];
}

}  // namespace

EmbreeDrawable::~EmbreeDrawable() {
  const std::scoped_lock lock(scenes_mutex);
  scenes.erase(this);
}

EmbreeRays::EmbreeRays(const std::vector<Drawable>& objects, const Camera& camera, int samples,
                       const std::stop_token& /*stop*/)
    : objects_(objects),
      camera_(camera),
      column_width_(1.0 / samples),
      shifts_(1L * samples * camera.size) {
  for (int column = 0; column < std::ssize(shifts_); ++column)
    shifts_[column] = std::fmod(0.5 + (column % samples) * column_width_, 1);
  SharedScene& scene = scene_of(objects);
  // The threads that wait for it help to build it.
  tbb::collaborative_call_once(scene.built, [&] {
    RayCaster& made = scene.ray_caster.emplace(Eigen::AlignedBox3d(
        camera.centre.array() - camera.span, camera.centre.array() + camera.span));
    for (const Drawable& object : objects) {
      if (object.mesh != nullptr) {
        made.add_triangles(*object.mesh);
      } else {
        made.add_tubes(*object.curves, object.radius);
      }
    }
    made.commit();
  });
  ray_caster_ = &*scene.ray_caster;
}

std::optional<RayHit> EmbreeRays::hit(int column, int y) const {
  const Eigen::Vector2d at = place(column, y);
  std::optional<RayHit> hit = ray_caster_->trace(camera_.ray_start(at.x(), at.y()),
                                                 -camera_.towards_eye(), 2 * camera_.reach);
  if (hit && objects_[hit->object].mesh == nullptr) hit->normal = camera_.towards_eye();
  return hit;
}

bool EmbreeRays::hides(const Vec3& position) const {
  return ray_caster_->is_blocked(position, camera_.towards_eye(), 2 * camera_.reach);
}

}  // namespace sinew
