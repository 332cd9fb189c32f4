#include "core/wig/skin/hair_split.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/disjoint_sets.h"
#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/spatial/nearest_points.h"
#include "core/wig/skin/skin_zones.h"

// Lengths are in widths of the cranium.
namespace sinew {
namespace {

/// Hair that comes no nearer the skin than this does not grow there.
constexpr double kRootedGap = 0.04;
/// A larger piece of cards that lies on the body is a lock of long hair.
constexpr double kLargestFurCard = 0.75;
/// A layer is a coat of fur if this share of it grows on the body.
constexpr double kFurShare = 0.25;
/// On the scalp, hair is part of that coat if it is at most this many times as long.
constexpr double kCoatLengthRatio = 2;
/// A crest or a mane spreads sideways by less than this share of its spread along the spine.
constexpr double kManeWidth = 0.3;
/// It grows on one side, so the mean of its roots' normals is longer than this. A lean animal's
/// coat is narrow too, but goes all round.
constexpr double kManeFacing = 0.4;
/// A layer with no more than this share of its strands off the scalp has only strays there, unless
/// they are apart from the others by more than kStrayReach.
constexpr double kStrayShare = 0.05;
constexpr double kStrayReach = 0.12;
constexpr double kAdjoining = 0.25;

/// A strand, or a piece of cards.
struct Lock {
  std::vector<int> points;  // That may be its root.
  double size = 0;
  Vec3 root;
  Vec3 normal = Vec3::Zero();  // Of the skin, unless it is the scalp.
  Zone zone = Zone::kUnsure;
  bool is_rooted = false;
};

std::vector<Lock> locks_of(const Geometry& hair, const Roots& roots) {
  std::vector<Lock> locks;
  const auto size_of = [&](std::span<const int> points) {
    Eigen::AlignedBox3f box;
    for (const int point : points) box.extend(hair.points.col(point));
    return box.diagonal().norm();
  };
  if (hair.kind == Kind::kMesh) {
    for (const std::vector<int>& piece : card_pieces(hair))
      locks.push_back({piece, size_of(piece)});
    return locks;
  }
  locks.resize(hair.element_count());
  parallel_for(hair.element_count(), 2048, [&](int strand) {
    locks[strand] = {{roots.points[strand]}, size_of(hair.element(strand))};
  });
  return locks;
}

void place_locks(const Geometry& hair, const Head& head, std::vector<Lock>& locks) {
  const SkinZones zones(head);
  for (Lock& lock : locks) {
    const auto on_scalp = std::ranges::find(lock.points, Zone::kScalp,
                                            [&](int point) { return zones(hair.position(point)); });
    if (on_scalp == lock.points.end()) continue;
    lock.zone = Zone::kScalp;
    lock.root = hair.position(*on_scalp);
  }
  if (std::ranges::count(locks, Zone::kScalp, &Lock::zone) == std::ssize(locks)) return;
  const ClosestPointQuery body = head.body();
  parallel_for(static_cast<int>(locks.size()), 256, [&](int k) {
    Lock& lock = locks[k];
    if (lock.zone == Zone::kScalp) return;
    // A beard grows on the face, even if it lies closer on the chest.
    std::pair best(true, HUGE_VAL);
    for (const int point : lock.points) {
      const Vec3 position = hair.position(point);
      const SurfacePoint nearest = body.closest(position);
      const double gap = std::abs(nearest.distance) / head.width();
      const std::pair own(gap > kRootedGap || zones(position) != Zone::kFace, gap);
      if (own >= best) continue;
      best = own;
      lock.root = position;
      lock.normal = body.smooth_normal(nearest);
    }
    const Zone zone = zones(lock.root);
    const bool is_long_card = hair.kind == Kind::kMesh && zone != Zone::kFace &&
                              lock.size > kLargestFurCard * head.width();
    lock.is_rooted = best.second < kRootedGap && !is_long_card;
    if (lock.is_rooted) lock.zone = zone;
  });
}

bool is_mane(const std::vector<Lock>& locks, const Head& head) {
  std::vector<Vec3> places;
  Eigen::Vector4d facing = Eigen::Vector4d::Zero();
  for (const Lock& lock : locks) {
    if (lock.zone == Zone::kBody) facing += lock.normal.homogeneous();
    if (lock.zone != Zone::kFace) places.push_back(head.frame().inverse()(lock.root));
  }
  const auto roots = Positions::Map(places.front().data(), 3, std::ssize(places));
  const Vec3 spread = (roots.colwise() - roots.rowwise().mean()).rowwise().norm();
  return spread.x() < kManeWidth * spread.tail<2>().norm() &&
         facing.head<3>().norm() > kManeFacing * facing[3];
}

/// Hair on both the scalp and the body may be a mane, a coat, or long cards that rest on the back.
void settle_body_hair(Kind kind, const Head& head, std::vector<Lock>& locks) {
  std::vector<double> sizes;
  for (const Lock& lock : locks) {
    if (lock.zone == Zone::kBody) sizes.push_back(lock.size);
  }
  if (sizes.empty() || std::ranges::count(locks, Zone::kScalp, &Lock::zone) == 0) return;
  const bool is_coat =
      static_cast<double>(sizes.size()) > kFurShare * static_cast<double>(locks.size());
  const bool is_wig = is_mane(locks, head) || (kind == Kind::kMesh && !is_coat);
  const double longest = kCoatLengthRatio * percentile(std::move(sizes), 0.9);
  for (Lock& lock : locks) {
    if (is_wig && lock.zone == Zone::kBody) lock.zone = Zone::kScalp;
    if (!is_wig && is_coat && lock.zone == Zone::kScalp && lock.size <= longest)
      lock.zone = Zone::kBody;
  }
}

/// The points of the locks that pass a test, with the lock of each.
struct LockIndex {
  template <class Test>
  LockIndex(const Geometry& hair, const std::vector<Lock>& locks, const Test& is_listed) {
    std::vector<int> points;
    for (const Lock& lock : locks) {
      if (!is_listed(lock)) continue;
      points.insert(points.end(), lock.points.begin(), lock.points.end());
      zones.resize(points.size(), lock.zone);
    }
    if (!points.empty()) tree.emplace(hair.points(Eigen::all, points));
  }

  /// The distance of the nearest, and its zone.
  [[nodiscard]] std::pair<float, Zone> nearest(const Geometry& hair, const Lock& lock) const {
    std::pair best(HUGE_VALF, lock.is_rooted ? Zone::kFace : Zone::kScalp);
    for (std::size_t k = 0; tree && k < lock.points.size(); ++k) {
      const auto [index, distance] = tree->nearest(hair.points.col(lock.points[k]));
      if (distance < best.first) best = {distance, zones[index]};
    }
    return best;
  }

  std::vector<Zone> zones;
  std::optional<NearestPoints<3>> tree;
};

/// With no features to go by, what adjoins scalp hair is more of it. The head may even lie down.
void settle_muzzle(const Geometry& hair, const Head& head, std::vector<Lock>& locks) {
  const auto is_facial = [](const Lock& lock) { return lock.zone == Zone::kFace; };
  if (face_of(head.anatomy()) || std::ranges::none_of(locks, is_facial)) return;
  const LockIndex scalp(hair, locks, [](const Lock& lock) { return lock.zone == Zone::kScalp; });
  const bool adjoins = std::ranges::any_of(locks, [&](const Lock& lock) {
    return is_facial(lock) && scalp.nearest(hair, lock).first < kAdjoining * head.width();
  });
  for (Lock& lock : locks) {
    if (adjoins && is_facial(lock)) lock.zone = Zone::kScalp;
  }
}

/// What is unsure, such as a sideburn, goes with the nearest hair that is not.
void settle_borders(const Geometry& hair, const Head& head, std::vector<Lock>& locks) {
  const auto count = static_cast<int>(locks.size());
  const auto off_scalp = count - std::ranges::count(locks, Zone::kScalp, &Lock::zone);
  if (off_scalp == 0) return;
  const auto is_sure_of_skin = [](const Lock& lock) {
    return lock.zone == Zone::kFace || lock.zone == Zone::kBody;
  };
  if (static_cast<double>(std::ranges::count_if(locks, is_sure_of_skin)) < kStrayShare * count) {
    const LockIndex others(hair, locks, std::not_fn(is_sure_of_skin));
    const auto is_stray = [&](const Lock& lock) {
      return !is_sure_of_skin(lock) ||
             others.nearest(hair, lock).first < kStrayReach * head.width();
    };
    if (off_scalp < count && std::ranges::all_of(locks, is_stray)) {
      for (Lock& lock : locks) lock.zone = Zone::kScalp;
      return;
    }
  }
  const LockIndex sure(hair, locks, [](const Lock& lock) { return lock.zone != Zone::kUnsure; });
  parallel_for(count, 256, [&](int k) {
    if (locks[k].zone == Zone::kUnsure) locks[k].zone = sure.nearest(hair, locks[k]).second;
  });
}

}  // namespace

std::vector<std::vector<int>> card_pieces(const Geometry& cards) {
  DisjointSets joined(cards.point_count());
  std::vector<bool> is_used(cards.point_count());
  for (int face = 0; face < cards.element_count(); ++face) {
    for (const int point : cards.element(face)) {
      joined.join(point, cards.element(face).front());
      is_used[point] = true;
    }
  }
  const CleanMesh cleaned = clean(cards);
  std::vector<int> first_point(cleaned.mesh.vertex_count(), -1);
  for (int point = 0; point < cards.point_count(); ++point) {
    const int vertex = cleaned.vertex_of_point[point];
    if (vertex < 0) continue;
    if (first_point[vertex] < 0) first_point[vertex] = point;
    joined.join(point, first_point[vertex]);
  }
  const auto [piece_of, count] = joined.labels();
  std::vector<std::vector<int>> pieces(count);
  for (int point = 0; point < cards.point_count(); ++point) {
    if (is_used[point]) pieces[piece_of[point]].push_back(point);
  }
  std::erase_if(pieces, [](const std::vector<int>& piece) { return piece.empty(); });
  return pieces;
}

HairSplit::HairSplit(const Geometry& hair, const Roots& roots, const Head& head) {
  std::vector<Lock> locks = locks_of(hair, roots);
  place_locks(hair, head, locks);
  settle_body_hair(hair.kind, head, locks);
  settle_muzzle(hair, head, locks);
  settle_borders(hair, head, locks);

  std::vector<bool> rides(hair.point_count());
  for (const Lock& lock : locks) {
    for (const int point : lock.points) rides[point] = lock.zone != Zone::kScalp;
  }
  std::vector<bool> is_on_scalp(hair.point_count());
  std::vector<bool> is_on_skin(hair.point_count());
  for (int element = 0; element < hair.element_count(); ++element) {
    const bool own =
        rides[hair.kind == Kind::kMesh ? hair.element(element).front() : roots.points[element]];
    (own ? skin_ : scalp_).elements.push_back(element);
    for (const int point : hair.element(element)) (own ? is_on_skin : is_on_scalp)[point] = true;
  }
  for (int point = 0; point < hair.point_count(); ++point) {
    const bool is_loose = !is_on_skin[point] && !is_on_scalp[point];
    if (is_on_skin[point] || (is_loose && scalp_.elements.empty())) skin_.points.push_back(point);
    if (is_on_scalp[point] || (is_loose && !scalp_.elements.empty()))
      scalp_.points.push_back(point);
  }
}

Geometry HairSplit::joined(const Geometry& hair, const Geometry& scalp,
                           const Geometry& skin) const {
  const Geometry& first = scalp_.points.empty() ? skin : scalp;
  Points points(3, hair.point_count());
  for (const auto& [part, subset] : {std::pair{&scalp, &scalp_}, {&skin, &skin_}}) {
    if (part->point_count() != std::ssize(subset->points)) {
      throw InputError(fmt::format(
          "{}: its {} hair has {} points, and {} were given. Connect that part of a split_hair.",
          hair.source, subset == &skin_ ? "skin" : "scalp", subset->points.size(),
          part->point_count()));
    }
    const Eigen::Vector3f shift = (part->origin - first.origin).cast<float>();
    for (int k = 0; k < part->point_count(); ++k)
      points.col(subset->points[k]) = part->points.col(k) + shift;
  }
  Geometry whole = deformed(hair, first.origin, std::move(points));
  whole.axes = first.axes;
  return whole;
}

std::size_t HairSplit::byte_size() const {
  return sizeof(int) * (scalp_.points.size() + scalp_.elements.size() + skin_.points.size() +
                        skin_.elements.size());
}

}  // namespace sinew
