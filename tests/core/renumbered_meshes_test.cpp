#include "core/creature/muscles.h"
#include "core/wig/shell/shell_binding.h"
#include "core/wrap/surface_binding.h"
#include "tests/support/checks.h"
#include "tests/support/messy_input.h"

namespace sinew::test::messy {
namespace {

TEST(Bindings, RefuseTheirMeshRenumbered) {
  const Geometry mesh = egg(10);
  const Geometry other = shuffled(mesh, 1);
  EXPECT_THAT([&] { return ShellBinding(strands_in_egg(), mesh).evaluate(other); },
              is_refused("renumbered"));
  EXPECT_THAT([&] { return SurfaceBinding(strands_in_egg(), mesh).evaluate(other); },
              is_refused("renumbered"));
  const std::vector<Muscle> muscles = {{"one", {{-Vec3::UnitY()}, {Vec3::UnitY()}}}};
  Report report;
  EXPECT_THAT(
      [&] {
        return Muscles(muscles).pose(
            mesh_motion(muscles, mesh, [&](double) -> const Geometry& { return other; }), {},
            report);
      },
      is_refused("renumbered"));
}

}  // namespace
}  // namespace sinew::test::messy
