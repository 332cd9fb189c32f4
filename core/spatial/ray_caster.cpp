#include "core/spatial/ray_caster.h"

#include <embree3/rtcore.h>
#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>

#include "core/base/supervisor.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

RTCDevice shared_device() {
  static auto* const device = [] {
    RTCDevice made = rtcNewDevice(nullptr);
    if (made == nullptr) throw std::bad_alloc();
    return made;
  }();
  return device;
}

template <class Scalar>
Scalar* new_buffer(RTCGeometry geometry, RTCBufferType type, RTCFormat format, int width,
                   std::size_t count) {
  void* buffer = rtcSetNewGeometryBuffer(geometry, type, 0, format, width * sizeof(Scalar), count);
  if (buffer == nullptr && count > 0) throw std::bad_alloc();
  return static_cast<Scalar*>(buffer);
}

/// Makes a quad of each two triangles in a row that fan from one corner, which halves what is
/// indexed. Embree splits a quad from its second corner, and takes a repeated last one for a
/// triangle. Returns each quad's first triangle, and then their count.
std::vector<int> set_paired_triangles(RTCGeometry geometry, const Eigen::Matrix3Xi& triangles) {
  const int count = static_cast<int>(triangles.cols());
  std::vector<int> starts = {0};
  starts.reserve(count / 2 + 1);
  for (int t = 0; t < count; t = starts.back()) {
    const bool is_fan = t + 1 < count && triangles(0, t + 1) == triangles(0, t) &&
                        triangles(1, t + 1) == triangles(2, t);
    starts.push_back(t + (is_fan ? 2 : 1));
  }
  auto* quads =
      new_buffer<int>(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT4, 4, starts.size() - 1);
  for (std::size_t quad = 0; quad + 1 < starts.size(); ++quad) {
    const int t = starts[quad];
    const int far = starts[quad + 1] == t + 2 ? triangles(2, t + 1) : triangles(0, t);
    std::ranges::copy(std::array{triangles(1, t), triangles(2, t), far, triangles(0, t)},
                      quads + 4 * quad);
  }
  return starts;
}

/// From a hit on one of those quads to the same on its triangle.
void unpair(const std::vector<int>& starts, RayHit& hit) {
  const int first = starts[hit.primitive];
  const Eigen::Vector2d uv = hit.uv;
  const bool is_second = uv.sum() > 1 && starts[hit.primitive + 1] == first + 2;
  hit.primitive = is_second ? first + 1 : first;
  hit.uv =
      is_second ? Eigen::Vector2d(1 - uv.y(), uv.sum() - 1) : Eigen::Vector2d(1 - uv.sum(), uv.x());
}

}  // namespace

struct RayCaster::Scene {
  std::unique_ptr<RTCSceneTy, decltype(&rtcReleaseScene)> handle{rtcNewScene(shared_device()),
                                                                 rtcReleaseScene};
  Vec3 centre;
  double size = 1;
  bool is_quick = false;
  double primitive_count = 0;
  struct Object {
    RTCGeometryType type;
    std::vector<int> starts;  // Each segment's first corner, or each quad's first triangle.
  };
  std::vector<Object> objects;

  [[nodiscard]] Eigen::Vector3f local(const Vec3& position) const {
    return ((position - centre) / size).cast<float>();
  }

  void attach(RTCGeometry geometry, Object object) {
    if (is_quick) rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_LOW);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(handle.get(), geometry);
    rtcReleaseGeometry(geometry);
    objects.push_back(std::move(object));
  }

  /// Nothing for a ray that Embree's floats cannot hold, which it would not survive.
  [[nodiscard]] std::optional<RTCRay> ray(const Vec3& from, const Vec3& direction,
                                          double reach) const {
    const Eigen::Vector3f o = local(from);
    const Eigen::Vector3f d = direction.cast<float>();
    if (!(o.array().abs() < 1e12F).all() || !d.allFinite() || !(reach > 0)) return std::nullopt;
    return RTCRay{o.x(), o.y(), o.z(), 0, d.x(), d.y(), d.z(), 0, static_cast<float>(reach / size),
                  ~0U,   0,     0};
  }
};

RayCaster::RayCaster(const Eigen::AlignedBox3d& region, Index index)
    : scene_(std::make_shared<Scene>()) {
  rtcGetDeviceError(shared_device());  // Clears what a failed solve has left on this thread.
  if (!scene_->handle) throw std::bad_alloc();
  scene_->centre = region.center();
  if (region.diagonal().norm() > 0) scene_->size = region.diagonal().norm();
  scene_->is_quick = index == Index::kQuick;
  rtcSetSceneFlags(
      scene_->handle.get(),
      RTC_SCENE_FLAG_ROBUST | (scene_->is_quick ? RTC_SCENE_FLAG_DYNAMIC : RTC_SCENE_FLAG_NONE));
  if (scene_->is_quick) rtcSetSceneBuildQuality(scene_->handle.get(), RTC_BUILD_QUALITY_LOW);
}

void RayCaster::add_triangles(const TriangleMesh& mesh) {
  Scene::Object object{scene_->is_quick ? RTC_GEOMETRY_TYPE_QUAD : RTC_GEOMETRY_TYPE_TRIANGLE};
  RTCGeometry geometry = rtcNewGeometry(shared_device(), object.type);
  Eigen::Map<Points> vertices(new_buffer<float>(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3,
                                                3, mesh.vertex_count()),
                              3, mesh.vertex_count());
  for (int v = 0; v < mesh.vertex_count(); ++v)
    vertices.col(v) = scene_->local(mesh.vertices.col(v));
  if (scene_->is_quick) {
    object.starts = set_paired_triangles(geometry, mesh.triangles);
  } else {
    Eigen::Matrix3Xi::Map(new_buffer<int>(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, 3,
                                          mesh.triangle_count()),
                          3, mesh.triangle_count()) = mesh.triangles;
  }
  scene_->primitive_count += mesh.triangle_count() / (scene_->is_quick ? 2.0 : 1.0);
  scene_->attach(geometry, std::move(object));
}

void RayCaster::add_tubes(const Geometry& curves, double radius) {
  RTCGeometry geometry = rtcNewGeometry(shared_device(), RTC_GEOMETRY_TYPE_FLAT_LINEAR_CURVE);
  const int corner_count = curves.count(Domain::kCorner);
  Eigen::Map<Eigen::Matrix4Xf> vertices(
      new_buffer<float>(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT4, 4, corner_count), 4,
      corner_count);
  for (int corner = 0; corner < corner_count; ++corner) {
    vertices.col(corner) << scene_->local(curves.position(curves.corners[corner])),
        static_cast<float>(radius / scene_->size);
  }
  std::vector<int> starts;
  for (int curve = 0; curve < curves.element_count(); ++curve) {
    for (int corner = curves.offsets[curve]; corner + 1 < curves.offsets[curve + 1]; ++corner) {
      starts.push_back(corner);
    }
  }
  std::ranges::copy(
      starts, new_buffer<int>(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT, 1, starts.size()));
  scene_->primitive_count += static_cast<double>(starts.size());
  scene_->attach(geometry, {RTC_GEOMETRY_TYPE_FLAT_LINEAR_CURVE, std::move(starts)});
}

void RayCaster::commit() {
  // Embree maps its large blocks itself, so a budget would see them only when they were full.
  constexpr double kBytesPerPrimitive = 100;
  const double bytes = kBytesPerPrimitive * scene_->primitive_count;
  expect_memory(
      {bytes, bytes, fmt::format("casting rays at {:.0f} faces", scene_->primitive_count)});
  // A scene keeps a task group that points for good to the one it was first committed in, and TBB
  // follows that whenever any loop is cancelled. So it is committed in one that never ends.
  static auto* const lasting = new tbb::task_group_context(tbb::task_group_context::isolated);
  RTCError error = RTC_ERROR_NONE;
  const auto commit_scene = [&](int /*only*/) {
    rtcCommitScene(scene_->handle.get());
    error = rtcGetDeviceError(shared_device());
  };
  tbb::parallel_for(0, 1, commit_scene, *lasting);
  if (error == RTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
  if (error != RTC_ERROR_NONE) {
    throw SolveError(fmt::format("Embree could not index the geometry (its error {}).",
                                 static_cast<int>(error)));
  }
}

std::optional<RayHit> RayCaster::trace(const Vec3& from, const Vec3& direction,
                                       double reach) const {
  const std::optional<RTCRay> ray = scene_->ray(from, direction, reach);
  if (!ray) return std::nullopt;
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  RTCRayHit query{*ray, {}};
  query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
  rtcIntersect1(scene_->handle.get(), &context, &query);
  const RTCHit& hit = query.hit;
  if (hit.geomID == RTC_INVALID_GEOMETRY_ID) return std::nullopt;
  RayHit found{static_cast<int>(hit.geomID),
               static_cast<int>(hit.primID),
               query.ray.tfar * scene_->size,
               {hit.u, hit.v},
               {hit.Ng_x, hit.Ng_y, hit.Ng_z}};
  const Scene::Object& object = scene_->objects[hit.geomID];
  if (object.type == RTC_GEOMETRY_TYPE_QUAD) unpair(object.starts, found);
  if (object.type == RTC_GEOMETRY_TYPE_FLAT_LINEAR_CURVE)
    found.primitive = object.starts[hit.primID];
  return found;
}

bool RayCaster::is_blocked(const Vec3& from, const Vec3& direction, double reach) const {
  std::optional<RTCRay> ray = scene_->ray(from, direction, reach);
  if (!ray) return false;
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  rtcOccluded1(scene_->handle.get(), &context, &*ray);
  return ray->tfar < 0;
}

}  // namespace sinew
