#include "core/geometry/tracer.h"

#include <embree3/rtcore.h>
#include <fmt/format.h>

#include "core/geometry/errors.h"

namespace sinew {
namespace {

RTCDevice shared_device() {
  static auto* const device = rtcNewDevice(nullptr);
  return device;
}

template <class Scalar>
Scalar* new_buffer(RTCGeometry geometry, RTCBufferType type, RTCFormat format, int width,
                   std::size_t count) {
  void* buffer = rtcSetNewGeometryBuffer(geometry, type, 0, format, width * sizeof(Scalar), count);
  if (buffer == nullptr && count > 0) throw std::bad_alloc();
  return static_cast<Scalar*>(buffer);
}

}  // namespace

struct Tracer::Scene {
  std::unique_ptr<RTCSceneTy, decltype(&rtcReleaseScene)> handle{rtcNewScene(shared_device()),
                                                                 rtcReleaseScene};
  Vec3 centre;
  double size = 1;
  std::vector<std::vector<int>> first_corners;  // Of each object's segments; empty for triangles.

  [[nodiscard]] Eigen::Vector3f local(const Vec3& position) const {
    return ((position - centre) / size).cast<float>();
  }

  void attach(RTCGeometry geometry, std::vector<int> corners) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(handle.get(), geometry);
    rtcReleaseGeometry(geometry);
    first_corners.push_back(std::move(corners));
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

Tracer::Tracer(const Eigen::AlignedBox3d& region) : scene_(std::make_shared<Scene>()) {
  scene_->centre = region.center();
  if (region.diagonal().norm() > 0) scene_->size = region.diagonal().norm();
  rtcSetSceneFlags(scene_->handle.get(), RTC_SCENE_FLAG_ROBUST);
}

void Tracer::add_triangles(const TriangleMesh& mesh) {
  RTCGeometry geometry = rtcNewGeometry(shared_device(), RTC_GEOMETRY_TYPE_TRIANGLE);
  Eigen::Map<Points> vertices(new_buffer<float>(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3,
                                                3, mesh.vertex_count()),
                              3, mesh.vertex_count());
  for (int v = 0; v < mesh.vertex_count(); ++v)
    vertices.col(v) = scene_->local(mesh.vertices.col(v));
  Eigen::Matrix3Xi::Map(
      new_buffer<int>(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, 3, mesh.triangle_count()),
      3, mesh.triangle_count()) = mesh.triangles;
  scene_->attach(geometry, {});
}

void Tracer::add_tubes(const Geometry& curves, double radius) {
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
  scene_->attach(geometry, std::move(starts));
}

void Tracer::commit() {
  rtcCommitScene(scene_->handle.get());
  if (const RTCError error = rtcGetDeviceError(shared_device()); error != RTC_ERROR_NONE) {
    throw SolveError(fmt::format("Embree could not index the geometry (its error {}).",
                                 static_cast<int>(error)));
  }
}

std::optional<RayHit> Tracer::trace(const Vec3& from, const Vec3& direction, double reach) const {
  const std::optional<RTCRay> ray = scene_->ray(from, direction, reach);
  if (!ray) return std::nullopt;
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  RTCRayHit query{*ray, {}};
  query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
  rtcIntersect1(scene_->handle.get(), &context, &query);
  const RTCHit& hit = query.hit;
  if (hit.geomID == RTC_INVALID_GEOMETRY_ID) return std::nullopt;
  const std::vector<int>& corners = scene_->first_corners[hit.geomID];
  return RayHit{static_cast<int>(hit.geomID),
                corners.empty() ? static_cast<int>(hit.primID) : corners[hit.primID],
                query.ray.tfar * scene_->size,
                {hit.u, hit.v},
                {hit.Ng_x, hit.Ng_y, hit.Ng_z}};
}

bool Tracer::is_blocked(const Vec3& from, const Vec3& direction, double reach) const {
  std::optional<RTCRay> ray = scene_->ray(from, direction, reach);
  if (!ray) return false;
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  rtcOccluded1(scene_->handle.get(), &context, &*ray);
  return ray->tfar < 0;
}

}  // namespace sinew
