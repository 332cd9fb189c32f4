#pragma once

#include <stop_token>
#include <vector>

#include "core/curvenet/profile_mover.h"
#include "core/parameters/wig.h"
#include "core/solve/local_rotations.h"
#include "core/wig/roots.h"
#include "core/wig/scalp.h"

namespace sinew {

/// Twelve knots on the outer wall of a shell: three rings from the roots to the tips, crossed by
/// four rails. Knot 4 * ring + rail; on hanging hair the rails are front left, back left, back
/// right and front right, as the character sees it.
[[nodiscard]] Geometry propose_shaping(const Geometry& shell, const Geometry& hair,
                                       const Roots& roots, const Head& source);

/// An adjustment of one knot, in its own frame: x across the shell, y along it and upwards, and z
/// out of it. It therefore means the same on every target.
struct KnotEdit {
  int knot = 0;                   ///< A point of the curvenet, from 0.
  Vec3 translate = Vec3::Zero();  ///< In shares of the scalp's size.
  Vec3 rotate = Vec3::Zero();     ///< Degrees about x, then y, then z. Turns the knot's handles.
  double scale = parameters::ShapeShell::Edit::kScale.default_value;
};

/// Reshapes a refitted shell by adjusting a curvenet that was drawn on the source shell. The
/// Profile Mover shapes the source shell with its roots pinned, and that change is then turned and
/// scaled to each part of the refitted one. So nothing is bound again for a new target.
class ShellShaper {
 public:
  /// Throws InputError if the net is off the shell.
  ShellShaper(const Geometry& shell, const Geometry& curvenet, const Roots& roots,
              const Head& source, const Scalp& scalp, const std::stop_token& stop = {});

  struct Shaped {
    Geometry shell;         ///< On the target.
    Geometry curvenet;      ///< Carried to the target, with its adjustments.
    Geometry source_shell;  ///< The same adjustments, on the source.
    /// The net on the target with no adjustment. Its point attributes "x_axis", "y_axis" and
    /// "z_axis" are the move that a translation of 1 along that axis gives the knot there.
    Geometry knot_frames;
  };
  /// With no adjustment, both shells come back unchanged. Throws InputError for a knot that the net
  /// does not have, or a value that is out of range.
  [[nodiscard]] Shaped evaluate(const Geometry& posed_shell,
                                const std::vector<KnotEdit>& edits) const;

  [[nodiscard]] std::size_t byte_size() const { return 2 * mover_.byte_size(); }

 private:
  /// The knot's x, y and z axes on the source, as unit columns.
  [[nodiscard]] Mat3 frame_of(int knot) const;
  [[nodiscard]] Eigen::Affine3d transform_of(const KnotEdit& edit) const;
  [[nodiscard]] Geometry adjusted_splines(const std::vector<KnotEdit>& edits) const;

  Geometry shell_;
  Geometry curvenet_;
  Geometry splines_;  // The net as Bézier splines, four points each.
  Axes axes_;
  double size_;
  CleanMesh clean_;
  ClosestPointQuery surface_;
  ProfileMover mover_;
  LocalRotations rotations_;
};

}  // namespace sinew
