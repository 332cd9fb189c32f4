#pragma once

#include "core/anatomy/body.h"

namespace sinew {

struct HeadChoice {
  int node = 0;      ///< The skull, in the body's tree.
  double score = 0;  ///< Like a logarithm of odds. A plain head has about 2.
  bool is_stated = false;
  bool is_plausible = false;  ///< It has a face, a neck or a name, and no rig says otherwise.
  double lead_doubt = 0;      ///< From 0 to 1: that another is as likely.
  std::optional<Vec3> rival;  ///< The centre of the next likeliest.

  /// From 0 to 1: that it is no head.
  [[nodiscard]] double shape_doubt(double asymmetry = 0) const;
};

/// Scores each sizeable ball of the body as a skull. If the user has pointed at the head, only the
/// balls that are `near` that place count.
[[nodiscard]] HeadChoice find_head(const Surface& surface, const Body& body,
                                   const std::optional<Vec3>& near);

/// Whether it is much wider than it is high, as a brow is.
[[nodiscard]] bool is_slender(const Piece& piece);

/// The centres of two small pieces on a head that mirror each other.
struct PiecePair {
  Vec3 first;
  Vec3 second;
  double size;
  bool is_slender;
};
[[nodiscard]] std::vector<PiecePair> paired_pieces(const Surface& surface, const Body& body,
                                                   const Ball& skull);

/// How much of the relief of a face there is around a ball, for each detail. It is free of scale.
[[nodiscard]] double relief_of(const Surface& surface, const Surface::Detail& detail,
                               const Ball& ball);

}  // namespace sinew
