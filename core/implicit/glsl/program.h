#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/implicit/expression/graph.h"

namespace sinew::implicit {

/// A uniform's numbers at one instant. Matrices run column by column, and arrays and structs in
/// the order of their members.
struct Uniform {
  std::string name;
  std::vector<double> values;
  std::vector<double> rates;  ///< The change of each per second. None means still.
};

/// A user's GLSL, which defines `float sdf(vec3 p)` and perhaps parts, `float sdf_NAME(vec3 p)`.
/// Immutable, cheap to copy, and safe to use from many threads.
class GlslProgram {
 public:
  /// `compile` gives unoptimised SPIR-V with line numbers, or throws glsl::Diagnostic. `source` is
  /// what messages call the text. Throws InputError, with the line, for a text that is refused.
  static GlslProgram load(const std::function<std::vector<std::uint32_t>()>& compile,
                          const std::string& source);

  struct Terms {
    Graph::Id whole = 0;
    std::map<std::string, Graph::Id> parts;
    /// Every uniform's constants, whether they were given, initialised in the text, or left zero.
    std::map<std::string, std::vector<Graph::Id>> uniforms;
    std::vector<std::string> warnings;
  };

  /// Adds the functions to `graph` as they are at `seconds`, with loops unrolled and branches made
  /// choices. Throws InputError, with the construct and its line, for what cannot be run so, and
  /// for a uniform that the text lacks or that has another size.
  [[nodiscard]] Terms lower(Graph& graph, const std::vector<Uniform>& uniforms, double seconds,
                            double frames_per_second = 24, const std::stop_token& stop = {}) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  struct Module;
  std::shared_ptr<const Module> module_;
};

}  // namespace sinew::implicit
