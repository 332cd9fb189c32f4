#include "core/spatial/triangle_bvh.h"

namespace sinew {
namespace {

using Corners = std::array<Eigen::Array4f, 3>;

/// By the Voronoi regions of the triangle's corners and edges, as in Embree's own tutorial.
float squared_distance_to(const Corners& corners, const Eigen::Array4f& p) {
  const auto dot = [](const Eigen::Array4f& u, const Eigen::Array4f& v) { return (u * v).sum(); };
  const auto& [a, b, c] = corners;
  const Eigen::Array4f ab = b - a;
  const Eigen::Array4f ac = c - a;
  const Eigen::Array4f ap = p - a;
  const auto at = [&](float v, float w) { return (ap - v * ab - w * ac).square().sum(); };
  const float d1 = dot(ab, ap);
  const float d2 = dot(ac, ap);
  if (d1 <= 0 && d2 <= 0) return dot(ap, ap);
  const float d3 = dot(ab, p - b);
  const float d4 = dot(ac, p - b);
  if (d3 >= 0 && d4 <= d3) return dot(p - b, p - b);
  const float d5 = dot(ab, p - c);
  const float d6 = dot(ac, p - c);
  if (d6 >= 0 && d5 <= d6) return dot(p - c, p - c);
  const float vc = d1 * d4 - d3 * d2;
  if (vc <= 0 && d1 >= 0 && d3 <= 0) return at(d1 / (d1 - d3), 0);
  const float vb = d5 * d2 - d1 * d6;
  if (vb <= 0 && d2 >= 0 && d6 <= 0) return at(0, d2 / (d2 - d6));
  const float va = d3 * d6 - d5 * d4;
  if (va <= 0 && d4 >= d3 && d5 >= d6) {
    const float w = (d4 - d3) / (d4 - d3 + d5 - d6);
    return at(1 - w, w);
  }
  const float share = 1 / (va + vb + vc);
  return at(vb * share, vc * share);
}

struct PointSearch {
  Eigen::Array4f point;
  const Corners* corners;
  float least_square = HUGE_VALF;
  int nearest = 0;
};

bool test_triangle(RTCPointQueryFunctionArguments* arguments) {
  auto& search = *static_cast<PointSearch*>(arguments->userPtr);
  const float square = squared_distance_to(search.corners[arguments->primID], search.point);
  if (!(square < search.least_square)) return false;
  search.least_square = square;
  search.nearest = static_cast<int>(arguments->primID);
  arguments->query->radius = std::sqrt(square);
  return true;
}

}  // namespace

EmbreeTriangles::EmbreeTriangles(const TriangleMesh& mesh) : corners_(mesh.triangle_count()) {
  static auto* const device = rtcNewDevice(nullptr);
  const Eigen::AlignedBox3d box = bounds(mesh.vertices);
  centre_ = box.center();
  inverse_size = 1 / box.diagonal().norm();
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  Eigen::Map<Points> vertices(
      static_cast<float*>(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0,
                                                  RTC_FORMAT_FLOAT3, 12, mesh.vertex_count())),
      3, mesh.vertex_count());
  vertices = ((mesh.vertices.colwise() - centre_) * inverse_size).cast<float>();
  std::copy_n(mesh.triangles.data(), mesh.triangles.size(),
              static_cast<int*>(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0,
                                                        RTC_FORMAT_UINT3, 12, corners_.size())));
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    for (int k = 0; k < 3; ++k) corners_[t][k] << vertices.col(mesh.triangles(k, t)), 0;
  }
  scene_ = {rtcNewScene(device), rtcReleaseScene};
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene_.get(), geometry);
  rtcReleaseGeometry(geometry);
  rtcCommitScene(scene_.get());
}

int EmbreeTriangles::nearest(double x, double y, double z) const {
  const Eigen::Vector3f p = ((Vec3(x, y, z) - centre_) * inverse_size).cast<float>();
  PointSearch search{{p.x(), p.y(), p.z(), 0}, corners_.data()};
  RTCPointQuery query{p.x(), p.y(), p.z(), 0, HUGE_VALF};
  RTCPointQueryContext context;
  rtcInitPointQueryContext(&context);
  rtcPointQuery(scene_.get(), &query, &context, test_triangle, &search);
  return search.nearest;
}

}  // namespace sinew
