#pragma once

#include <string>
#include <vector>

#include "client/cpp/rig.h"

namespace sinew::test {

/// Fields that rightly do nothing in a scene.
struct IdleFields {
  std::string pattern;  ///< A regular expression for names such as "beneath.weight".
  std::string reason;
  std::string
      mode;  ///< If not empty, they are idle only with this choice, such as "SOLVER_STATIC".
};

/// How to make a small rig in which as many of one node's fields as can be have something to do.
struct SceneRecipe {
  std::string kind;        ///< Such as "skin".
  client::Rig (*stock)();  ///< Makes the node's inputs. It may have the node already.
  std::string node;
  double frame;
  std::string fields;  ///< In protobuf's text format. They are merged into the node's own message.
  std::string tracks;  ///< The same, for the Node.
  std::vector<IdleFields> idle;
};

struct SchemaScene {
  std::string name;
  client::Rig rig;  ///< Its outputs are what the node gives.
  std::string node;
  double frame;
  std::vector<IdleFields> idle;
};

/// The kinds that need scenes.
[[nodiscard]] std::vector<std::string> solving_kinds();

[[nodiscard]] const google::protobuf::Descriptor& kind_type(const std::string& kind);

/// A constant of this type, in any test file, gives its scenes to the tests of the whole schema.
/// Those need at least one for every kind of node.
class SchemaScenes {
 public:
  explicit SchemaScenes(std::vector<SceneRecipe> (*recipes)()) noexcept;

  /// Each scene of that kind, once for each of its solvers or modes.
  [[nodiscard]] static std::vector<SchemaScene> of_kind(const std::string& kind);

 private:
  std::vector<SceneRecipe> (*recipes_)();
  const SchemaScenes* earlier_;
};

}  // namespace sinew::test
