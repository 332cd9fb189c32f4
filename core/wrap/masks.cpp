#include "core/wrap/masks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/spatial/closest_point.h"

namespace sinew {
namespace {

Eigen::Matrix3Xd lying_on(const Geometry& faces, const Geometry& owner, const TriangleMesh& mesh) {
  const ClosestPointQuery mask(clean(faces).mesh);
  Eigen::Matrix3Xd masked(3, mesh.triangle_count());
  parallel_for(mesh.triangle_count(), 512, [&](int t) {
    const SurfacePoint foot = mask.closest(mesh.centre(t));
    // The slack allows for a bent quad that was split along its other diagonal.
    const double slack = 0.25 * std::sqrt(mesh.vector_area(t).norm());
    masked.col(t).setConstant(!foot.on_border && std::abs(foot.distance) <= slack ? 1 : 0);
  });
  if (masked.isZero()) {
    throw InputError(fmt::format(
        "{}: none of its faces lies on {}. Cut the mask from that mesh, and do not move it.",
        faces.source, owner.source));
  }
  return masked;
}

bool is_weight(const Attribute& attribute) {
  return attribute.domain == Domain::kPoint && attribute.width == 1 && attribute.labels.empty();
}

bool is_face_label(const Attribute& attribute) {
  return attribute.domain == Domain::kElement && attribute.width == 1 && !attribute.labels.empty();
}

/// A face may be in several groups, which its label lists with spaces between.
bool lists(const std::string& label, const std::string& name) {
  return fmt::format(" {} ", label).find(fmt::format(" {} ", name)) != std::string::npos;
}

[[noreturn]] void refuse_name(const Geometry& mesh, const std::string& name) {
  constexpr std::size_t kMostListed = 20;
  std::vector<std::string> known;
  for (const Attribute& attribute : mesh.attributes) {
    if (is_weight(attribute)) known.push_back(attribute.name);
    if (is_face_label(attribute)) {
      std::ranges::remove_copy(attribute.labels, std::back_inserter(known), std::string());
    }
  }
  if (known.size() > kMostListed) {
    known.resize(kMostListed);
    known.emplace_back("...");
  }
  throw InputError(
      fmt::format("{}: it has no group, object, material or point attribute named {:?} to mask. {}",
                  mesh.source, name,
                  known.empty() ? "Export it with its groups, or give the faces as a mask."
                                : fmt::format("It has: {}.", fmt::join(known, ", "))));
}

void mask_named(const Geometry& mesh, const CleanMesh& cleaned, const std::string& name,
                Eigen::Matrix3Xd& masked) {
  bool is_known = false;
  for (const Attribute& attribute : mesh.attributes) {
    if (is_weight(attribute) && attribute.name == name) {
      is_known = true;
      for (Eigen::Index k = 0; k < masked.size(); ++k) {
        const int point = mesh.corners[cleaned.source_corners(k)];
        const double value =
            std::visit([&](const auto& values) { return static_cast<double>(values[point]); },
                       attribute.values);
        masked(k) = std::clamp(value, masked(k), 1.0);
      }
    } else if (is_face_label(attribute)) {
      std::vector<bool> is_named(attribute.labels.size());
      for (std::size_t k = 0; k < is_named.size(); ++k) {
        is_named[k] = lists(attribute.labels[k], name);
        is_known = is_known || is_named[k];
      }
      const auto& label_of_face = std::get<std::vector<std::int32_t>>(attribute.values);
      for (int t = 0; t < cleaned.mesh.triangle_count(); ++t) {
        if (is_named[label_of_face[cleaned.face_of_triangle[t]]]) masked.col(t).setOnes();
      }
    }
  }
  if (!is_known) refuse_name(mesh, name);
}

}  // namespace

Eigen::Matrix3Xd masked_corners(const Geometry& mesh, const CleanMesh& cleaned,
                                const Geometry* faces, const std::vector<std::string>& names) {
  Eigen::Matrix3Xd masked = Eigen::Matrix3Xd::Zero(3, cleaned.mesh.triangle_count());
  if (faces != nullptr) masked = lying_on(*faces, mesh, cleaned.mesh);
  for (const std::string& name : names) mask_named(mesh, cleaned, name, masked);
  return masked;
}

}  // namespace sinew
