#include "core/anatomy/head_search.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/base/easing.h"
#include "core/base/parallel.h"
#include "core/base/scalar.h"

// Each cue adds to a ball's score, as a logarithm of odds would. None is needed, and none decides
// alone. Lengths are in the ball's own radius, unless they are said not to be.
namespace sinew {
namespace {

using Branch = MedialTree::Branch;

/// The least radius of a skull, in that of the largest ball, and in voxels.
constexpr double kSmallestSkull = 0.1;
constexpr double kFewestSkullVoxels = 1.2;
constexpr std::size_t kMostCandidates = 120;
/// A ball with less open air around it lies in the rind of something larger.
constexpr double kLeastExposure = 0.4;
/// What is within this of a ball's centre is cut out, to see what hangs on it.
constexpr double kCutRadius = 1.3;
/// A ball this far behind the best may be the skull of the same head, if it is larger.
constexpr double kSameHeadMargin = 2;
/// The lead at which the runner-up has half a chance of being taken seriously.
constexpr double kSafeLead = 1.5;
/// Under this score, a ball is as likely not a head at all.
constexpr double kLeastHeadScore = -2.5;
/// A head that is turned on a thick neck is this far from symmetrical. More counts against it.
constexpr double kUsualAsymmetry = 0.3;
constexpr double kAsymmetryWeight = 6;
/// What a ball loses for each of its radii that it is from the place where the head is said to be.
constexpr double kPointingWeight = 20;
/// Relief under this is that of a plain box or ball.
constexpr double kLeastRelief = 3;
/// Relief over this is that of armour or scales as often as that of a face.
constexpr double kMostRelief = 50;

/// The share of a sphere around the ball that is outside the solid.
double exposure(const Solid& solid, const Ball& ball) {
  static const Positions kDirections = sphere_directions(200);
  const double reach = 1.7 * ball.radius + solid.voxel();
  int count = 0;
  for (const auto& direction : kDirections.colwise())
    count += solid.depth_at(ball.centre + reach * direction) == 0 ? 1 : 0;
  return count / static_cast<double>(kDirections.cols());
}

class Candidate {
 public:
  Candidate(const Surface& surface, const Body& body, int node)
      : surface_(surface),
        body_(body),
        tree_(body.tree),
        node_(node),
        ball_(tree_[node]),
        volume_(4.19 * square(ball_.radius) * ball_.radius),
        branches_(
            tree_.branches_around({ball_.centre, kCutRadius * ball_.radius + body.solid.voxel()})) {
    for (const auto& detail : surface.details_beside({ball_.centre, 2 * ball_.radius})) {
      if (body.has_piece[detail.piece]) relief_ += relief_of(surface, detail, ball_);
    }
    read_labels();
  }

  /// A trunk stands on legs, or on both halves of a body. A head has only one way to the ground.
  [[nodiscard]] bool stands() const {
    const double ground = tree_.box().min().y() + 0.1 * tree_.box().sizes().y();
    return std::ranges::count_if(branches_, [&](const Branch& branch) {
             return branch.bottom < std::min(ground, ball_.centre.y() - 1.5 * ball_.radius) &&
                    branch.volume > 0.01 * volume_ && radius_of(branch) > 0.1;
           }) > 1;
  }

  /// Whether it has a face, a neck or a name.
  [[nodiscard]] bool has_features() const {
    return has_relief() || (has_body() > 0.5 && neck() < 0.8) || on_head_joint_ > 0.5;
  }
  [[nodiscard]] bool has_relief() const { return relief_ > kLeastRelief; }
  /// Whether the rig has a joint that is named as a head, and that moves none of it.
  [[nodiscard]] bool is_denied() const {
    return surface_.is_skinned && on_head_joint_ < 0.05 &&
           std::ranges::count(surface_.is_head_joint, true) > 0;
  }

  [[nodiscard]] double score(bool has_legs) const {
    return shape_score() + place_score(has_legs) + face_score() + label_score_;
  }

 private:
  [[nodiscard]] double radius_of(const Branch& branch) const {
    return tree_[branch.thickest].radius / ball_.radius;
  }
  [[nodiscard]] Vec3 local(const Vec3& position) const {
    return (position - ball_.centre) / ball_.radius;
  }
  /// From 0 for a creature that is all head, to 1.
  [[nodiscard]] double has_body() const {
    return branches_.empty() ? 0 : eased(branches_[0].volume / volume_, 0.1, 0.4);
  }

  /// The least radius on the way to the body.
  [[nodiscard]] double neck() const {
    if (branches_.empty()) return 1;
    const std::vector<int> path = tree_.path(node_, branches_[0].thickest);
    double width = ball_.radius;
    double length = 0;
    for (std::size_t k = 1; k < path.size() && length < 4 * ball_.radius; ++k) {
      width = std::min(width, tree_.width_between(path[k - 1], path[k]));
      length += (tree_[path[k]].centre - tree_[path[k - 1]].centre).norm();
    }
    return width / ball_.radius;
  }

  /// A skull is a large, free bulb at the end of a branch.
  [[nodiscard]] double shape_score() const {
    const double share = ball_.radius / tree_[0].radius;
    double neighbour = ball_.radius;
    for (const Ball& other : tree_.nodes()) {
      if ((other.centre - ball_.centre).norm() < other.radius + 1.2 * ball_.radius)
        neighbour = std::max(neighbour, other.radius);
    }
    double beyond = 0;  // What lies on its far side from the body.
    for (const Branch& branch : branches_) {
      const double cosine =
          local(branches_[0].centroid).normalized().dot(local(branch.centroid).normalized());
      beyond += (1 - eased(cosine, -0.2, 0.7)) * branch.volume / volume_;
    }
    const double stalk = neck();
    // A plain knob on a thin stalk is an antenna or a pompom.
    const double is_knob = (1 - eased(stalk * share, 0.12, 0.25)) *
                           (1 - eased(relief_, kLeastRelief, 3 * kLeastRelief)) *
                           (1 - eased(share, 0.4, 0.6));
    return 1.5 * std::log(std::min(2 * share, 1.0)) - 2 * std::log(neighbour / ball_.radius) +
           5 * std::min(exposure(body_.solid, ball_) - 0.85, 0.0) - 1.5 * std::log1p(2 * beyond) +
           2 * (1 - std::max(stalk, 0.6)) - 5 * is_knob;
  }

  /// It is high, in the middle from side to side, far out from the trunk, and most often in front.
  [[nodiscard]] double place_score(bool has_legs) const {
    const double top = ball_.centre.y() + ball_.radius;
    double above = 0;
    double rise = 0;  // Of a smaller bulb, as a head rises over a sitting animal.
    for (const MedialTree::Node& other : tree_.nodes()) {
      const double height = other.centre.y() + other.radius - top;
      above += other.volume * std::clamp(height / (2 * other.radius), 0.0, 1.0);
      if (other.radius > 0.4 * ball_.radius && other.radius < ball_.radius &&
          local(other.centre).norm() > kCutRadius)
        rise = std::max(rise, height / ball_.radius);
    }
    const Vec3 out = (ball_.centre - tree_.centroid()) / tree_.spread();
    // A pose takes the head out of the plane.
    const double symmetry = std::clamp((0.3 - body_.mirror.mismatch) / 0.2, 0.15, 1.0);
    const double aside = std::abs(body_.mirror.side(ball_.centre)) / ball_.radius;
    const double outlying = has_body() * std::min(out.norm(), 1.2) + (1 - has_body()) * 1.2;
    // A bulb with no face, far out at the back, is a bushy tail.
    const double is_tail =
        eased(-out.z(), 0.5, 1) * (1 - eased(relief_, 1.5 * kLeastRelief, 3 * kLeastRelief));
    return -3 * is_tail - 5 * above / tree_.volume() -
           3 * (tree_.box().max().y() - top) / tree_.box().sizes().y() -
           3 * eased(rise, 0, 0.8) * eased(ball_.radius / tree_[0].radius, 0.6, 0.9) -
           2 * symmetry * std::min(aside, 3.0) + 0.8 * std::clamp(out.z(), -1.0, 1.0) +
           1.5 * (has_legs ? outlying : 1) - (stands() ? 3 * has_body() : 0) -
           (has_arms() ? 3 * has_body() : 0);
  }

  /// Whether it is the thickest of the body, and bears something long and thick on each side.
  [[nodiscard]] bool has_arms() const {
    std::array<bool, 2> has_arm{};
    for (std::size_t k = 1; k < branches_.size() && node_ == 0; ++k) {
      const double side = body_.mirror.normal().dot(local(tree_[branches_[k].farthest].centre));
      if (std::abs(side) > 1.8 && radius_of(branches_[k]) > 0.3) has_arm[side > 0 ? 1 : 0] = true;
    }
    return has_arm[0] && has_arm[1];
  }

  /// Whether something thin stands out on each side, as ears and horns do.
  [[nodiscard]] bool has_ears() const {
    std::array<bool, 2> has_ear{};
    for (const Branch& branch : branches_) {
      const Vec3& tip = tree_[branch.farthest].centre;
      const double side = body_.mirror.normal().dot(local(tip));
      const auto holds_tip = [&](const Ball& other) {
        return other.radius > 0.4 * ball_.radius &&
               (other.centre - tip).norm() < other.radius + 0.45 * ball_.radius;
      };
      if (local(tip).norm() > 1.5 && local(tip).norm() < 5 && local(tip).y() > -0.3 &&
          std::abs(side) > 0.3 && radius_of(branch) < 0.45 && branch.volume < 0.4 * volume_ &&
          std::ranges::none_of(tree_.nodes(), holds_tip))
        has_ear[side > 0 ? 1 : 0] = true;
    }
    return has_ear[0] && has_ear[1];
  }

  /// A modeller spends no fewer triangles on a head than on as much of the rest. A tail gets fewer.
  [[nodiscard]] double sparseness() const {
    Eigen::Array2d near = Eigen::Array2d::Zero();  // A count of samples, and their area.
    Eigen::Array2d all = Eigen::Array2d::Zero();
    for (const Surface::Sample& sample : surface_.samples) {
      if (!body_.has_piece[surface_.pieces.of_triangle[sample.triangle]]) continue;
      all += Eigen::Array2d(1, sample.area);
      if ((sample.position - ball_.centre).squaredNorm() < square(2 * ball_.radius))
        near += Eigen::Array2d(1, sample.area);
    }
    if (all[1] == 0) return 0;
    return std::clamp(std::log((all[0] * near[1] / all[1] + 2) / (near[0] + 2)), -0.2, 0.5);
  }

  [[nodiscard]] double face_score() const {
    return -2 * sparseness() + 1.3 * std::log((std::min(relief_, kMostRelief) + 8) / 20) +
           (has_ears() ? 1 : 0) + (paired_pieces(surface_, body_, ball_).empty() ? 0 : 1);
  }

  /// One joint carries a head and little else. It, or the part, may be named so.
  void read_labels() {
    // By joint, with those below it: the area on the ball, near it, and anywhere.
    std::vector<Vec3> areas(surface_.parents.size(), Vec3::Zero());
    double total = 0;
    double named = 0;
    for (const Surface::Sample& sample : surface_.samples) {
      if (!body_.has_piece[surface_.pieces.of_triangle[sample.triangle]]) continue;
      Vec3 area(0, 0, sample.area);
      if ((sample.position - ball_.centre).squaredNorm() < square(5 * ball_.radius)) {
        const double distance = local(sample.position).norm();
        area = sample.area * Vec3(1 - eased(distance, 1.2, 1.8), 1 - eased(distance, 3, 5), 1);
      }
      total += area[0];
      if (sample.is_named_head) named += area[0];
      if (!areas.empty()) areas[surface_.joints[sample.triangle]] += area;
    }
    if (total == 0) return;
    double carried = 0;
    for (auto joint = std::ssize(areas) - 1; joint >= 0; --joint) {
      const Vec3& area = areas[joint];
      if (area[2] > 0) carried = std::max(carried, area[0] / total * square(area[1] / area[2]));
      if (surface_.is_head_joint[joint]) on_head_joint_ = std::max(on_head_joint_, area[0] / total);
      if (surface_.parents[joint] >= 0) areas[surface_.parents[joint]] += area;
    }
    // Rigid parts may be merged in any way, so they can only speak for a head.
    const double by_joint = std::max(3 * (carried - 0.7), surface_.is_skinned ? -HUGE_VAL : 0);
    label_score_ = by_joint + 4 * on_head_joint_ + 2 * named / total;
  }

  const Surface& surface_;
  const Body& body_;
  const MedialTree& tree_;
  int node_;
  Ball ball_;
  double volume_;
  std::vector<Branch> branches_;
  double relief_ = 0;
  double label_score_ = 0;
  double on_head_joint_ = 0;  // The share of its skin.
};

/// Largest first. The root is always one.
std::vector<int> candidate_nodes(const Body& body) {
  const double least =
      std::max(kSmallestSkull * body.tree[0].radius, kFewestSkullVoxels * body.solid.voxel());
  std::vector<int> nodes = {0};
  for (int node = 1; node < body.tree.size(); ++node) {
    if (body.tree[node].radius >= least && exposure(body.solid, body.tree[node]) >= kLeastExposure)
      nodes.push_back(node);
  }
  std::ranges::stable_sort(nodes, std::greater{}, [&](int node) { return body.tree[node].radius; });
  nodes.resize(std::min(nodes.size(), kMostCandidates));
  return nodes;
}

/// As a muzzle and its cranium are: alike in size, near, and with no neck between them.
bool are_one_head(const MedialTree& tree, int a, int b) {
  const auto [small, large] = std::minmax(tree[a].radius, tree[b].radius);
  const double distance = (tree[a].centre - tree[b].centre).norm();
  if (distance < large + small / 2) return true;
  const std::vector<int> path = tree.path(a, b);
  for (std::size_t k = 1; k < path.size(); ++k) {
    if (tree.width_between(path[k - 1], path[k]) < 0.55 * small) return false;
  }
  return large < 2.2 * small && distance < 2.5 * (small + large);
}

}  // namespace

double relief_of(const Surface& surface, const Surface::Detail& detail, const Ball& ball) {
  const double squared = (detail.position - ball.centre).squaredNorm() / square(ball.radius);
  if (squared > 4) return 0;
  if (!detail.is_concave && surface.pieces.all[detail.piece].size() > 1.5 * ball.radius) return 0;
  return (1 - eased(std::sqrt(squared), 1.4, 2)) * detail.turning / ball.radius;
}

bool is_slender(const Piece& piece) {
  const Vec3 sizes = piece.box.sizes();
  return std::max(sizes.x(), sizes.z()) > 1.7 * sizes.y();
}

std::vector<PiecePair> paired_pieces(const Surface& surface, const Body& body, const Ball& skull) {
  constexpr std::size_t kMostSmallPieces = 200;  // More are hair.
  std::vector<const Piece*> small;
  for (std::size_t k = 0; k < body.has_piece.size() && small.size() < kMostSmallPieces; ++k) {
    const Piece& piece = surface.pieces.all[k];
    const double distance = (piece.centroid - skull.centre).norm() / skull.radius;
    const double size = piece.size() / skull.radius;
    if (body.has_piece[k] && distance > 0.4 && distance < 1.8 && size > 0.08 && size < 2)
      small.push_back(&piece);
  }
  std::vector<PiecePair> pairs;
  for (auto a = small.begin(); a != small.end(); ++a) {
    for (auto b = a + 1; b != small.end(); ++b) {
      const Vec3 first = ((*a)->centroid - skull.centre) / skull.radius;
      const Vec3 second = ((*b)->centroid - skull.centre) / skull.radius;
      const Vec3 across = first - second;
      if (std::abs((*a)->area - (*b)->area) < 0.05 * (*a)->area && across.norm() > 0.25 &&
          std::abs(across.y()) < 0.55 * across.norm() &&
          std::abs(first.norm() - second.norm()) < 0.3)
        pairs.push_back({(*a)->centroid, (*b)->centroid, (*a)->size(), is_slender(**a)});
    }
  }
  return pairs;
}

double HeadChoice::shape_doubt(double asymmetry) const {
  if (is_stated) return 0;
  const double odds = score - kAsymmetryWeight * std::max(asymmetry - kUsualAsymmetry, 0.0);
  return is_plausible ? 1 / (1 + std::exp(odds - kLeastHeadScore)) : 1;
}

HeadChoice find_head(const Surface& surface, const Body& body, const std::optional<Vec3>& near) {
  const MedialTree& tree = body.tree;
  const std::vector<int> nodes = candidate_nodes(body);
  const int count = static_cast<int>(nodes.size());
  std::vector<std::unique_ptr<Candidate>> candidates(count);
  parallel_for(count, 1, [&](int k) {
    candidates[k] = std::make_unique<Candidate>(surface, body, nodes[k]);
  });
  const bool has_legs = std::ranges::any_of(candidates, &Candidate::stands);
  Eigen::VectorXd scores(count);
  parallel_for(count, 1, [&](int k) { scores[k] = candidates[k]->score(has_legs); });
  for (int k = 0; k < count && near; ++k) {
    const Ball& ball = tree[nodes[k]];
    scores[k] -= kPointingWeight * std::max((ball.centre - *near).norm() / ball.radius - 1, 0.0);
  }

  int best = 0;
  HeadChoice choice{.score = scores.maxCoeff(&best)};
  int skull = best;
  double lead = HUGE_VAL;
  for (int k = 0; k < count; ++k) {
    const double behind = choice.score - scores[k];
    if (!are_one_head(tree, nodes[best], nodes[k])) {
      if (behind < lead) choice.rival = tree[nodes[k]].centre;
      lead = std::min(lead, behind);
      continue;
    }
    // A muzzle may outscore its cranium, which is larger and no lower. So may the bare top of a
    // tall head.
    const Ball& own = tree[nodes[k]];
    const Ball& chosen = tree[nodes[skull]];
    const bool is_its_top = !candidates[skull]->has_relief() && candidates[k]->has_relief() &&
                            (own.centre - chosen.centre).norm() < own.radius + chosen.radius / 2;
    if (behind < kSameHeadMargin && own.radius > 1.15 * chosen.radius &&
        (own.centre.y() > chosen.centre.y() - 0.3 * chosen.radius || is_its_top))
      skull = k;
  }
  choice.node = nodes[skull];
  choice.is_stated = near.has_value();
  if (near) return choice;
  choice.lead_doubt = 1 / (1 + std::exp(lead - kSafeLead));
  choice.is_plausible = candidates[skull]->has_features() && !candidates[skull]->is_denied();
  return choice;
}

}  // namespace sinew
