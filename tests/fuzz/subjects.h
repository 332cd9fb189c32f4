#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sinew::fuzz {

/// Something that takes bytes from outside, and must answer or refuse them whatever they are.
struct Subject {
  /// Sound inputs, to start from.
  std::function<std::vector<std::string>()> seeds;
  /// Throws InputError, SolveError or Cancelled to refuse. Anything else that it throws is a fault.
  std::function<void(std::string_view)> exercise;
  /// Its bytes are read as Choices, so any will do.
  bool takes_choices = false;

  [[nodiscard]] bool accepts(std::string_view bytes) const;
};

[[nodiscard]] std::vector<std::string> subject_names();
[[nodiscard]] Subject subject_named(const std::string& name);

// One for each name.
Subject alembic_subject();
Subject obj_subject();
Subject nurbs_subject();
Subject obj_rewrite_subject();
Subject mtl_subject();
Subject ply_subject();
Subject ply_rewrite_subject();
Subject strand_data_subject();
Subject gltf_subject();
Subject fbx_subject();
Subject stl_subject();
Subject gltf_asset_subject();
Subject tfx_subject();
Subject hair_subject();
Subject landmarks_subject();
Subject frames_subject();
Subject job_subject();
Subject checkpoint_subject();
Subject glsl_text_subject();
Subject glsl_program_subject();
Subject request_subject();
Subject rig_subject();

inline void require(bool condition, std::string_view what) {
  if (!condition) throw std::logic_error(fmt::format("It is not so that {}.", what));
}

/// Runs `work`, for which a refusal is a fault too.
template <class Work>
auto without_fail(std::string_view what, const Work& work) {
  try {
    return work();
  } catch (const std::runtime_error& error) {
    throw std::logic_error(fmt::format("It failed to {}: {}", what, error.what()));
  }
}

/// The path of a small job, or of one of its files.
[[nodiscard]] std::string seed_path(const std::string& name);

/// Reads bytes as a series of choices, so that a small change to them is a small change to what is
/// chosen. Past their end, each choice is the first.
class Choices {
 public:
  explicit Choices(std::string_view bytes) : rest_(bytes) {}

  int below(std::size_t count) {
    std::size_t number = 0;
    for (std::size_t range = 1; range < count && !rest_.empty(); range *= 256) {
      number = 256 * number + static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
    }
    return count == 0 ? 0 : static_cast<int>(number % count);
  }

  template <class List>
  auto among(const List& list) {
    return *std::next(std::begin(list), below(std::size(list)));
  }
  template <class Item>
  Item among(std::initializer_list<Item> list) {
    return list.begin()[below(list.size())];
  }

 private:
  std::string_view rest_;
};

}  // namespace sinew::fuzz
