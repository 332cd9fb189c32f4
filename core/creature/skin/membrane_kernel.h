#pragma once

#include <array>
#include <cstdint>
#include <span>

// The Highway kernel behind the skin's resistance to stretch. It takes bare arrays, because it is
// compiled once per instruction set and Eigen must not be.
namespace sinew::membrane {

/// Eight triangles of skin, one per SIMD lane. In a triangle's own plane, the gradients of the hat
/// functions of its second and third corners are (along, skew) and (0, across). A spare lane is all
/// zeros.
struct alignas(64) Patches {
  static constexpr int kWidth = 8;
  template <class Number>
  using Lanes = std::array<Number, kWidth>;

  Lanes<double> along{}, skew{}, across{};
  Lanes<double> stiffness{};
  Lanes<double> compress{};  ///< The share of the stiffness that resists compression.
  std::array<Lanes<std::int32_t>, 3> corners{};
  std::array<Lanes<std::int32_t>, 3> slots{};  ///< Where the force on each corner is added.
  int count = 0;                               ///< The number of lanes in use.
};

/// Adds the forces that take each triangle back to `scale` times its rest size, in the order of the
/// triangles. `vertices` and `forces` have three numbers each.
void add_forces(std::span<const Patches> patches, const double* vertices, double scale,
                double* forces);

}  // namespace sinew::membrane
