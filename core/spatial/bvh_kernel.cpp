#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/spatial/triangle_bvh.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/spatial/bvh_kernel.cpp"
#include <hwy/foreach_target.h>

#include "core/base/vector_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

constexpr int kWidth = TriangleBvh::kWidth;
using Tag = hn::CappedTag<float, kWidth>;
using Floats = hn::Vec<Tag>;
using Vector = VectorLanes<Tag>;

HWY_INLINE Vector load(const TriangleBvh::Vectors& vectors, std::size_t lane) {
  const Tag d;
  return {hn::Load(d, &vectors[0][lane]), hn::Load(d, &vectors[1][lane]),
          hn::Load(d, &vectors[2][lane])};
}

HWY_INLINE Floats squared_distance(const Vector& p, const TriangleBvh::Boxes& boxes,
                                   std::size_t lane) {
  const Vector below = load(boxes.low, lane) - p;
  const Vector above = p - load(boxes.high, lane);
  const Floats zero = hn::Zero(Tag());
  const Vector gap{hn::Max(hn::Max(below.x, above.x), zero),
                   hn::Max(hn::Max(below.y, above.y), zero),
                   hn::Max(hn::Max(below.z, above.z), zero)};
  return dot(gap, gap);
}

HWY_INLINE Floats squared_distance(const Vector& p, const TriangleBvh::Triangles& triangles,
                                   std::size_t lane) {
  const Tag d;
  const Vector normal = load(triangles.normal, lane);
  Floats to_edges = hn::Set(d, std::numeric_limits<float>::max());
  Floats inside = to_edges;
#pragma GCC unroll 3
  for (int k = 0; k < 3; ++k) {
    const Vector start = load(triangles.corners[k], lane);
    const Vector edge = load(triangles.corners[(k + 1) % 3], lane) - start;
    const Vector offset = p - start;
    const Floats along = dot(offset, edge) * hn::Load(d, &triangles.inverse_squared_edges[k][lane]);
    const Vector gap = offset - edge * hn::Min(hn::Max(along, hn::Zero(d)), hn::Set(d, 1));
    to_edges = hn::Min(to_edges, dot(gap, gap));
    inside = hn::Min(inside, dot(cross(edge, offset), normal));
  }
  const Floats height = dot(p - load(triangles.corners[0], lane), normal);
  return hn::IfThenElse(inside > hn::Zero(d), height * height, to_edges);
}

/// A squared distance with its lane in the last four bits. Such keys sort as their distances do,
/// so one minimum finds both.
using Key = std::int32_t;
using KeyTag = hn::RebindToSigned<Tag>;
constexpr Key kNoKey = 0x7f800000;  // Infinity.

HWY_INLINE int lane_of(Key key) { return key & (kWidth - 1); }

HWY_INLINE void store_keys(Floats squared_distances, std::size_t lane, Key* keys) {
  const KeyTag d;
  const auto bits = hn::And(hn::BitCast(d, squared_distances), hn::Set(d, ~(kWidth - 1)));
  hn::Store(hn::Or(bits, hn::Iota(d, lane)), d, keys + lane);
}

template <class Packet>
HWY_INLINE void store_keys(const Vector& p, const Packet& packet, Key* keys) {
  for (std::size_t lane = 0; lane < kWidth; lane += hn::Lanes(Tag()))
    store_keys(squared_distance(p, packet, lane), lane, keys);
}

HWY_INLINE Key least_above(const Key* keys, Key floor) {
  const KeyTag d;
  auto least = hn::Set(d, kNoKey);
  for (std::size_t lane = 0; lane < kWidth; lane += hn::Lanes(d)) {
    const auto key = hn::Load(d, keys + lane);
    least = hn::Min(least, hn::IfThenElse(key > hn::Set(d, floor), key, least));
  }
  return hn::GetLane(hn::MinOfLanes(d, least));
}

struct Search {
  const TriangleBvh& bvh;
  const float* point;
  Key best = kNoKey;
  int best_leaf = 0;
};

/// Branch and bound: depth first, and the nearest box first.
void visit_triangles(Search& search, int level, int node) {
  const Tag d;
  const Vector p{hn::Set(d, search.point[0]), hn::Set(d, search.point[1]),
                 hn::Set(d, search.point[2])};
  HWY_ALIGN std::array<Key, kWidth> keys;
  store_keys(p, search.bvh.levels[level][node], keys.data());
  for (Key key = least_above(keys.data(), -1); key < search.best;
       key = least_above(keys.data(), key)) {
    const int child = node * kWidth + lane_of(key);
    if (level > 0) {
      visit_triangles(search, level - 1, child);
      continue;
    }
    HWY_ALIGN std::array<Key, kWidth> triangle_keys;
    store_keys(p, search.bvh.leaves[child], triangle_keys.data());
    if (const Key nearest = least_above(triangle_keys.data(), -1); nearest < search.best) {
      search.best = nearest;
      search.best_leaf = child;
    }
  }
}

int nearest_lane(const TriangleBvh& bvh, const float* point) {
  Search search{bvh, point};
  visit_triangles(search, static_cast<int>(bvh.levels.size()) - 1, 0);
  return search.best_leaf * kWidth + lane_of(search.best);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

HWY_EXPORT(nearest_lane);

int TriangleBvh::nearest(double x, double y, double z) const {
  // Written so that NaN, too, becomes a finite coordinate.
  const auto local = [&](double value, int axis) {
    return static_cast<float>(std::max(-1e9, std::min((value - centre[axis]) * inverse_size, 1e9)));
  };
  const std::array<float, 3> point = {local(x, 0), local(y, 1), local(z, 2)};
  return triangle_of_lane[HWY_DYNAMIC_DISPATCH(nearest_lane)(*this, point.data())];
}

}  // namespace sinew
#endif
