#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "core/implicit/expression/batch.h"
#include "core/implicit/glsl/program.h"
#include "server/glsl/compile.h"

namespace sinew::implicit::glsl_tests {

using Formula = std::function<double(double x, double y, double z)>;

#define OF_XYZ(...)                                                                     \
  []([[maybe_unused]] double x, [[maybe_unused]] double y, [[maybe_unused]] double z) { \
    return static_cast<double>(__VA_ARGS__);                                            \
  }

inline void scatter(Batch& batch, unsigned seed) {
  std::mt19937 random(seed);
  for (Batch::Row& axis : batch.position) {
    for (float& value : axis) value = std::uniform_real_distribution<float>(-2, 2)(random);
  }
}

struct Lowered {
  explicit Lowered(const std::string& text, const std::vector<Uniform>& uniforms = {},
                   double seconds = 0)
      : terms(server::compile_glsl(text, "blob.glsl").lower(graph, uniforms, seconds)) {}

  // At random points of [-2, 2]^3. The tolerance allows for some tens of roundings to float.
  void expect(Graph::Id term, const Formula& formula, bool per_second = false) const {
    Batch batch(graph.tape({term}));
    scatter(batch, /*seed=*/7);
    batch.run_with_slopes();
    const Batch::Row& found = per_second ? batch.slope(0, 3) : batch.value(0);
    const auto& [x, y, z] = batch.position;
    for (int i = 0; i < Batch::kLanes; ++i) {
      const double expected = formula(x[i], y[i], z[i]);
      ASSERT_NEAR(found[i], expected, 1e-4 * std::max(1.0, std::abs(expected)))
          << "at " << x[i] << ", " << y[i] << ", " << z[i];
    }
  }
  void expect(const Formula& formula) const { expect(terms.whole, formula); }

  [[nodiscard]] std::vector<Op> ops() const {
    const Tape tape = graph.tape({terms.whole});
    std::vector<Op> result(tape.code.size());
    std::ranges::transform(tape.code, result.begin(), &Instruction::op);
    return result;
  }

  Graph graph;
  GlslProgram::Terms terms;
};

}  // namespace sinew::implicit::glsl_tests
