#pragma once

#include <stop_token>
#include <vector>

#include "core/parameters/wig.h"
#include "core/solve/arap_solver.h"
#include "core/wig/drape/drape.h"
#include "core/wig/roots.h"
#include "core/wig/scalp.h"

namespace sinew {

struct ShellRefitOptions {
  /// The count is fixed so that the result varies smoothly.
  int iterations = parameters::RefitShells::kIterations.default_value;
};

/// The character that shells are carried to, beyond its scalp.
struct ShellTarget {
  const Head& source;
  const Head& head;
  const Collider& collider;
};

/// The vertices of a shell that lie under the skin where its roots are.
[[nodiscard]] std::vector<int> root_vertices(const TriangleMesh& shell, const Roots& roots,
                                             const Head& head);

/// Carries the shells of a groom to a new scalp. Their vertices under the roots follow the scalp,
/// and the rest deform as rigidly as possible (ARAP), with struts to keep the thickness. Shells are
/// linked wherever they overlap, so layers keep their order, and one that is rooted in another
/// layer or in an accessory travels with it.
class ShellRefit {
 public:
  struct Layer {
    const Geometry& shell;
    const Geometry& hair;
    const Roots& roots;
  };

  /// There must be a layer. Throws InputError if a shell has no face with any area.
  ShellRefit(const std::vector<Layer>& layers, const Head& source, const Scalp& scalp);

  /// One shell per layer, for a pose of the bound scalp. With a `target`, they hang on its body and
  /// are pushed out of it. Throws InputError if an option is out of range.
  [[nodiscard]] std::vector<Geometry> evaluate(const ScalpPose& scalp, const ShellTarget* target,
                                               const ShellRefitOptions& options = {},
                                               const std::stop_token& stop = {}) const;

  [[nodiscard]] std::size_t byte_size() const {
    return 2 * solver_.byte_size() + (drape_ ? drape_->byte_size() : 0);
  }

 private:
  struct Shell {
    Geometry geometry;
    std::vector<int> vertex_of_point;  // In `rest_`, or -1.
    int end;                           // One past its last vertex in `rest_`.
  };

  void hang(const ShellTarget& target, const Similarity& to_target, VectorField& positions) const;
  void push_out(const Collider& collider, const Similarity& to_target,
                const Eigen::VectorXd& floors, VectorField& positions) const;

  std::vector<Shell> shells_;
  Positions rest_;
  std::vector<std::pair<int, Anchor>> anchors_;
  // The least height over the skin of the hair at each vertex. Minus infinity if it is held.
  Eigen::VectorXd floors_;
  ArapSolver solver_;
  Positions to_hair_;  // From each vertex to the hair just inside it.
  std::optional<Drape> drape_;
  bool has_cards_ = false;
};

}  // namespace sinew
