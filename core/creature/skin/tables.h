#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/creature/skin/carrier.h"
#include "core/creature/skin/contacts.h"
#include "core/creature/skin/energy.h"

namespace sinew {

/// The welded skin after a solve.
struct RelaxedSkin {
  Positions vertices;
  Eigen::VectorXd pushes;  ///< Per vertex: the contacts' Lagrange multiplier.
  double residual = 0;     ///< The longest move of the last iteration.
};

/// What the two solvers share.
struct Skin::Tables {
  /// Throws InputError if `pose` does not fit this skin, or is not finite.
  [[nodiscard]] CarriedSkin carry(const SkinPose& pose) const;

  /// The static solution. It never stops early, which would make it pop.
  [[nodiscard]] RelaxedSkin relax(const CarriedSkin& carried, SkinContacts& contacts,
                                  const std::stop_token& stop) const;

  /// The user's mesh, and the figures.
  [[nodiscard]] Geometry finish(const CarriedSkin& carried, const RelaxedSkin& relaxed,
                                SkinContacts& contacts, Report& report) const;

  SkinBody body;
  SkinCarrier carrier;
  SkinEnergy energy;
  SkinSystem system;
  std::optional<int> iterations;
  bool has_character = false;
  std::vector<std::pair<std::string, int>> beneath;  ///< The source and point count of each.
};

}  // namespace sinew
