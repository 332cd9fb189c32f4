#pragma once

#include <string>
#include <vector>

#include "core/geometry/surface.h"
#include "core/geometry/tracer.h"

namespace sinew {

/// The skin of a head, a bust or a whole body, ready for queries. Loose eyes, teeth, lashes and
/// fitting aids are left out.
class Head {
 public:
  /// Throws InputError if `mesh` has no face with any area.
  explicit Head(const Geometry& mesh);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Axes& axes() const { return axes_; }
  [[nodiscard]] const Surface& skin() const { return skin_; }
  [[nodiscard]] const Tracer& rays() const { return rays_; }
  [[nodiscard]] std::size_t byte_size() const { return 2 * skin_.byte_size(); }

 private:
  std::string name_;
  Axes axes_;
  Surface skin_;
  Tracer rays_;
};

}  // namespace sinew
