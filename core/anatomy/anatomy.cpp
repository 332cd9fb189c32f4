#include "core/anatomy/anatomy.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "core/anatomy/face/face.h"
#include "core/anatomy/facing.h"
#include "core/anatomy/figures.h"
#include "core/anatomy/head_search.h"
#include "core/anatomy/layers.h"
#include "core/anatomy/limbs.h"
#include "core/anatomy/posture.h"
#include "core/anatomy/roles.h"
#include "core/anatomy/scalp_cap.h"
#include "core/base/similarity.h"
#include "core/geometry/errors.h"
#include "core/geometry/space.h"

namespace sinew {
namespace {

constexpr double kMostDoubt = 0.5;
constexpr double kLeastDoubt = 1e-3;  // Of what is found, and not stated.
/// A head may score this much less once its hair and hat are gone. If it scores less still, they
/// were all that it had of a scalp.
constexpr double kBareHeadMargin = 3;
/// A head that scores this much less is no rival, unless it is plainly a head.
constexpr double kFigureLead = 5;
constexpr double kPlainHeadScore = 2;
/// Of more that stand apart, only the largest are searched.
constexpr std::size_t kMostFigures = 4;

bool covers_head(std::optional<Role> role) {
  return role == Role::kHair || role == Role::kHeadwear;
}

class AnatomyFinder {
 public:
  AnatomyFinder(const Geometry& mesh, const CleanMesh& cleaned, const AnatomyHints& hints)
      : mesh_(mesh),
        cleaned_(cleaned),
        hints_(hints),
        to_scene_{mesh.axes.rotation(), 1, cleaned.mesh.centre(0)},
        surface_(upright_surface(mesh, cleaned, hints, to_scene_.translation)),
        is_present_(body_pieces(surface_)) {
    if (std::ranges::count(is_present_, true) == 0)
      throw InputError(
          fmt::format("{}: none of it is left as skin. Name less of it.", mesh.source));
  }

  Anatomy run() {
    choose_figure();
    if (const auto ball = skull_under_cap(surface_, *body_)) return of_cap(*ball);
    const HeadLayers layers = peel_head(surface_, is_present_, body_->tree[head_.node]);
    const std::vector<Role> roles = piece_roles(surface_, *body_, layers);
    keep_pieces([&](int piece) {
      if (layers.roles[piece]) return layers.roles[piece] == Role::kSkin;
      return body_->has_piece[piece] && roles[piece] != Role::kCarried &&
             !is_sheet(surface_, *body_, piece);
    });
    const Facing facing = find_facing(surface_, *body_, layers.skull, keeps_facing());
    Skull skull{foremost_skull(*body_, {{facing.centre, layers.skull.radius}, facing.axes}),
                facing.axes};

    Anatomy anatomy{face_roles(roles)};
    for (const int t : layers.lining) anatomy.roles[cleaned_.face_of_triangle[t]] = Role::kInner;
    anatomy.landmarks = body_landmarks(surface_, *body_, as_stated(skull));
    if (!is_bind_pose()) skull.axes = pitched_axes(*body_, skull, anatomy.landmarks);
    skull = as_stated(skull);
    anatomy.facing_doubt = facing_doubt(skull, facing, anatomy.landmarks);
    add_head_landmarks(skull, anatomy.landmarks);
    if (head_.rival && head_.lead_doubt > kMostDoubt) anatomy.landmarks[kRivalHead] = *head_.rival;
    finish_landmarks(anatomy.landmarks);
    anatomy.head_doubt = layers.has_scalp || head_.is_stated
                             ? std::max(head_.lead_doubt, head_.shape_doubt(facing.asymmetry))
                             : 1;
    return anatomy;
  }

 private:
  /// A scalp has no face, so it is taken to stand along its file's axes.
  [[nodiscard]] Anatomy of_cap(const Ball& ball) const {
    std::vector<Role> roles(is_present_.size());
    for (std::size_t piece = 0; piece < roles.size(); ++piece)
      roles[piece] =
          surface_.stated[piece].value_or(is_present_[piece] ? Role::kSkin : Role::kIgnored);
    Anatomy anatomy{face_roles(roles)};
    add_head_landmarks(as_stated({ball, Axes{}}), anatomy.landmarks);
    finish_landmarks(anatomy.landmarks);
    return anatomy;
  }

  void finish_landmarks(std::map<std::string, Vec3>& landmarks) const {
    for (auto& [name, place] : landmarks) place = to_scene_(place);
    for (const auto& [name, place] : hints_.landmarks) landmarks[name] = place;
    landmarks.erase(kOnHead);
  }

  [[nodiscard]] std::optional<Vec3> stated(const std::string& landmark) const {
    const auto found = hints_.landmarks.find(landmark);
    if (found == hints_.landmarks.end()) return std::nullopt;
    return to_scene_.inverse()(found->second);
  }

  /// An unusual forward axis cannot be a default.
  [[nodiscard]] bool keeps_facing() const {
    return hints_.keeps_facing || mesh_.axes.forward != usual_axes(mesh_.axes.up).forward;
  }

  [[nodiscard]] std::optional<Vec3> place_on_head() const {
    return stated(kSkullCentre) ? stated(kSkullCentre) : stated(kOnHead);
  }

  struct Figure {
    std::unique_ptr<Body> body;
    HeadChoice head;
  };

  [[nodiscard]] Figure figure_of(const Standing& standing) const {
    const auto search = [&](bool is_bare) -> Figure {
      std::vector<bool> kept(is_present_.size());
      for (const int piece : standing.pieces)
        kept[piece] = !is_bare || !covers_head(surface_.named[piece]);
      auto body = std::make_unique<Body>(surface_, std::move(kept));
      const HeadChoice head = find_head(surface_, *body, place_on_head());
      return {std::move(body), head};
    };
    Figure dressed = search(false);
    const auto covers = std::ranges::count_if(
        standing.pieces, [&](int piece) { return covers_head(surface_.named[piece]); });
    if (covers == 0 || covers == std::ssize(standing.pieces)) return dressed;
    Figure bare = search(true);
    return std::move(bare.head.score < dressed.head.score - kBareHeadMargin ? dressed : bare);
  }

  /// Of those that stand apart, the one with the plainest head. The others are ignored.
  void choose_figure() {
    std::vector<Standing> standing = stand_apart(surface_, is_present_);
    const std::optional<Vec3> near = place_on_head();
    if (near) {
      std::ranges::stable_sort(
          standing, {}, [&](const Standing& own) { return own.box.exteriorDistance(*near); });
    }
    std::vector<Figure> figures(near ? 1 : std::min(standing.size(), kMostFigures));
    for (std::size_t k = 0; k < figures.size(); ++k) figures[k] = figure_of(standing[k]);
    const auto best = std::ranges::max_element(figures, {}, [](const Figure& own) {
      return std::pair(own.head.shape_doubt() < kMostDoubt, own.head.score);
    });
    head_ = best->head;
    for (const Figure& other : figures) {
      if (&other == &*best || other.head.shape_doubt() > kMostDoubt ||
          other.head.score < std::min(head_.score - kFigureLead, kPlainHeadScore))
        continue;
      head_.rival = other.body->tree[other.head.node].centre;
      head_.lead_doubt = 1 - other.head.shape_doubt();
    }
    body_ = std::move(best->body);
    standing.erase(standing.begin() + (best - figures.begin()));
    for (const Standing& other : standing) {
      for (const int piece : other.pieces) {
        is_present_[piece] = false;
        surface_.stated[piece] = surface_.stated[piece].value_or(Role::kIgnored);
      }
    }
  }

  template <class Test>
  void keep_pieces(const Test& is_kept) {
    std::vector<bool> kept(is_present_.size());
    for (int piece = 0; piece < std::ssize(kept); ++piece)
      kept[piece] = is_present_[piece] && is_kept(piece);
    if (kept != body_->has_piece && std::ranges::count(kept, true) > 0)
      body_ = std::make_unique<Body>(surface_, std::move(kept));
  }

  /// A repeated or collapsed face is in no piece, and goes with its first point.
  [[nodiscard]] std::vector<Role> face_roles(const std::vector<Role>& of_piece) const {
    std::vector<Role> of_vertex(surface_.mesh.vertex_count());
    for (int t = 0; t < surface_.mesh.triangle_count(); ++t) {
      for (const int vertex : surface_.mesh.triangles.col(t))
        of_vertex[vertex] = of_piece[surface_.pieces.of_triangle[t]];
    }
    std::vector<Role> roles(mesh_.element_count());
    for (int face = 0; face < mesh_.element_count(); ++face) {
      const int vertex = cleaned_.vertex_of_point[mesh_.element(face).front()];
      roles[face] = vertex >= 0 ? of_vertex[vertex] : Role::kIgnored;
    }
    for (int t = 0; t < surface_.mesh.triangle_count(); ++t)
      roles[cleaned_.face_of_triangle[t]] = of_piece[surface_.pieces.of_triangle[t]];
    return roles;
  }

  [[nodiscard]] Skull as_stated(const Skull& found) const {
    const Vec3 centre = stated(kSkullCentre).value_or(found.centre);
    return skull_through(centre, stated(kSkullTop).value_or(centre + found.radius * found.axes.up),
                         stated(kSkullFront).value_or(centre + found.radius * found.axes.forward),
                         mesh_.source);
  }

  void add_head_landmarks(const Skull& skull, std::map<std::string, Vec3>& landmarks) const {
    landmarks[kSkullCentre] = skull.centre;
    landmarks[kSkullTop] = skull.centre + skull.radius * skull.axes.up;
    landmarks[kSkullFront] = skull.centre + skull.radius * skull.axes.forward;
    // Brows are paired too, but lie higher, and ears further back.
    const Mat3 to_head = skull.axes.rotation().transpose() / skull.radius;
    double best = 0;
    for (const auto& [first, second, size, is_slender] : paired_pieces(surface_, *body_, skull)) {
      const Vec3 middle = to_head * ((first + second) / 2 - skull.centre);
      const double across = (to_head * (first - second)).x();
      const double worth = fade_out(std::abs(middle.y() + 0.1) / 0.9) * std::min(middle.z(), 0.6) *
                           (is_slender ? 0.2 : 1);
      if (std::abs(middle.x()) > 0.2 || middle.z() < 0.25 || worth <= best) continue;
      best = worth;
      landmarks["left_eye"] = across > 0 ? first : second;
      landmarks["right_eye"] = across > 0 ? second : first;
    }
  }

  /// In it, a character stands upright and looks level.
  [[nodiscard]] bool is_bind_pose() const { return surface_.joint_places.cols() > 0; }

  [[nodiscard]] double facing_doubt(const Skull& skull, const Facing& facing,
                                    const std::map<std::string, Vec3>& landmarks) const {
    if (!hints_.keeps_up && !stated(kSkullTop) && lies_down(*body_, skull, landmarks)) return 1;
    return keeps_facing() || stated(kSkullFront) ? 0 : std::max(facing.doubt, kLeastDoubt);
  }

  const Geometry& mesh_;
  const CleanMesh& cleaned_;
  const AnatomyHints& hints_;
  Similarity to_scene_;
  Surface surface_;
  std::vector<bool> is_present_;
  std::unique_ptr<Body> body_;
  HeadChoice head_;
};

}  // namespace

Skull skull_through(const Vec3& centre, const Vec3& top, const Vec3& front,
                    const std::string& source) {
  const Vec3 up = (top - centre).normalized();
  if (!(up.cross(front - centre).norm() > 1e-3 * (top - centre).norm())) {
    throw InputError(fmt::format("{}: its landmarks {}, {} and {} lie in a line. Move them apart.",
                                 source, kSkullCentre, kSkullTop, kSkullFront));
  }
  return {{centre, (top - centre).norm()}, {up, unit_across(up, front - centre)}};
}

Report judge_anatomy(const Anatomy& anatomy, const std::string& source, const std::string& input) {
  const auto in_words = [](const Vec3& place) {
    return fmt::format("({:.3g})", fmt::join(place, ", "));
  };
  const std::optional<Vec3> rival = anatomy.landmark(kRivalHead);
  const std::string which = fmt::format(
      "{}: {} The one at {} was taken. Give a place on the right head, or take only its parts.",
      source,
      rival ? fmt::format("it may have another head, at {}.", in_words(*rival))
            : "nothing in it is plainly a head.",
      in_words(anatomy.landmarks.at(kSkullCentre)));
  const bool lies = anatomy.facing_doubt == 1;
  const std::string way =
      lies ? source + ": it seems to lie on its face or its back. State its up axis."
           : fmt::format(
                 "{}: it is not plain which way its head faces, and {} was taken. State its "
                 "forward axis.",
                 source, axis_name(anatomy.skull(source).axes.forward));
  Report report{{{"head_doubt", anatomy.head_doubt, kMostDoubt, which},
                 {"facing_doubt", anatomy.facing_doubt, kMostDoubt, way}}};
  if (rival && anatomy.head_doubt > kMostDoubt)
    report.remedies[which] = {input, {{kOnHead, std::array{rival->x(), rival->y(), rival->z()}}}};
  return report;
}

Anatomy find_anatomy(const Geometry& mesh, const CleanMesh& cleaned, const AnatomyHints& hints) {
  Anatomy anatomy = AnatomyFinder(mesh, cleaned, hints).run();
  add_face_features(cleaned, anatomy);
  // A nose, a mouth and a chin show that it is a head, though not that it is the only one.
  if (face_of(anatomy) && !anatomy.landmarks.contains(kRivalHead))
    anatomy.head_doubt = std::min(anatomy.head_doubt, kLeastDoubt);
  return anatomy;
}

}  // namespace sinew
