#include "core/wrap/landmark_pairs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/geometry/errors.h"

namespace sinew {
namespace {

Geometry as_points(const Geometry& landmarks) {
  if (landmarks.kind != Kind::kCurves || landmarks.element_count() == 0) return landmarks;
  std::vector<int> knots(landmarks.element(0).begin(), landmarks.element(0).end());
  if (knots.front() == knots.back()) knots.pop_back();
  return {.source = landmarks.source,
          .origin = landmarks.origin,
          .points = landmarks.points(Eigen::all, knots)};
}

/// Null if they have none.
const Attribute* landmark_names(const Geometry& landmarks) {
  const Attribute* names = landmarks.find_attribute("name");
  return names != nullptr && names->domain == Domain::kPoint && !names->labels.empty() ? names
                                                                                       : nullptr;
}

std::vector<std::string> names_of(const Geometry& landmarks) {
  const Attribute* attribute = landmark_names(landmarks);
  std::vector<std::string> names;
  for (int point = 0; point < landmarks.point_count(); ++point) {
    std::string name =
        attribute != nullptr ? pairing_name(*attribute, point) : std::to_string(point + 1);
    if (std::ranges::count(names, name) > 0) {
      throw InputError(
          fmt::format("{}: two landmarks are named {:?}. Rename one.", landmarks.source, name));
    }
    names.push_back(std::move(name));
  }
  return names;
}

void require_spread(const Geometry& owner, const Positions& positions, std::string_view example) {
  if (are_spread(positions)) return;
  throw InputError(fmt::format("{}: its landmarks lie in a line. Add one off that line{}.",
                               owner.source, example));
}

}  // namespace

std::string pairing_name(const Attribute& names, int index) {
  std::string name = names.labels[std::get<1>(names.values)[index]];
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return name;
}

bool are_spread(const Positions& positions) {
  if (positions.cols() < 3) return false;
  const Positions offsets = positions.colwise() - positions.col(0);
  Eigen::Index farthest = 0;
  const double length = offsets.colwise().norm().maxCoeff(&farthest);
  return offsets.colwise().cross(Vec3(offsets.col(farthest))).colwise().norm().maxCoeff() >
         0.03 * length * length;
}

PointPairs pair_landmarks(const Geometry& of_source, const Geometry& of_target,
                          std::vector<std::string>& warnings, const LandmarkWords& words) {
  const Geometry on_source = as_points(of_source);
  const Geometry on_target = as_points(of_target);
  constexpr int kMostLandmarks = 1000;
  if (std::max(on_source.point_count(), on_target.point_count()) > kMostLandmarks) {
    throw InputError(
        fmt::format("{} and {}: a {} may have {} landmarks. Are these the right files?",
                    on_source.source, on_target.source, words.one, kMostLandmarks));
  }
  const std::vector<std::string> source_names = names_of(on_source);
  const std::vector<std::string> target_names = names_of(on_target);
  std::vector<int> from;
  std::vector<int> to;
  std::vector<std::string> unpaired;
  for (int k = 0; k < std::ssize(source_names); ++k) {
    const auto match = std::ranges::find(target_names, source_names[k]);
    if (match == target_names.end()) {
      unpaired.push_back(source_names[k]);
    } else {
      from.push_back(k);
      to.push_back(static_cast<int>(match - target_names.begin()));
    }
  }
  std::ranges::copy_if(target_names, std::back_inserter(unpaired), [&](const std::string& name) {
    return std::ranges::count(source_names, name) == 0;
  });
  const std::string left_out = unpaired.empty() ? ""
                                                : fmt::format(" On one {} only: {:?}.", words.one,
                                                              fmt::join(unpaired, ", "));
  if (from.size() < 3) {
    throw InputError(
        fmt::format("{} and {}: too few landmarks. {} have the same name on both {}, and a fit "
                    "needs three. Add or rename some.{}",
                    on_source.source, on_target.source, from.size(), words.many, left_out));
  }
  // One set may hold the other. Anything else is a misspelt name, or a row that slipped.
  const bool is_by_order =
      landmark_names(on_source) == nullptr || landmark_names(on_target) == nullptr;
  if (from.size() < std::min(source_names.size(), target_names.size()) ||
      (is_by_order && !unpaired.empty())) {
    throw InputError(
        fmt::format("{} and {}: their landmarks do not pair up.{} Give each the same name on both "
                    "{}, or remove it.",
                    on_source.source, on_target.source, left_out, words.many));
  }
  PointPairs pairs{on_source.positions()(Eigen::all, from), on_target.positions()(Eigen::all, to)};
  require_spread(on_source, pairs.from, words.example);
  require_spread(on_target, pairs.to, words.example);
  if (!unpaired.empty()) {
    warnings.push_back(fmt::format("{} and {}: some landmarks are ignored.{}", on_source.source,
                                   on_target.source, left_out));
  }
  return pairs;
}

}  // namespace sinew
