#pragma once

#include <array>
#include <string>
#include <variant>
#include <vector>

namespace sinew {

/// Settings that together cure a fault. They are data, so that each client can put them in its own
/// terms. The message that they come with must make sense without them.
struct Remedy {
  struct Setting {
    std::string field;
    std::variant<std::string, double, std::array<double, 3>> value;
  };

  /// The solver's input that is wrongly placed, such as "target". The settings are then fields of a
  /// job's file node, measured on that input as the solver got it. Empty if they are the solver's
  /// own parameters.
  std::string input;
  std::vector<Setting> settings;
  std::string node;  ///< The node of the rig that takes the settings. A server fills it in.
};

}  // namespace sinew
