#include "core/tail/instanced_geometry.h"

#include <fmt/format.h>

#include <numeric>

#include "core/base/supervisor.h"
#include "core/geometry/errors.h"

namespace sinew::tail {
namespace {

constexpr double kMostTailCorners = 2e8;

void add_ids(const FeatherInstances& instances, int elements_each, Geometry& all) {
  std::vector<std::int32_t> ids(all.element_count());
  std::vector<std::int32_t> layers(ids.size());
  for (int layer = 0; layer < std::ssize(instances); ++layer) {
    for (const FeatherInstance& instance : instances[layer]) {
      std::fill_n(ids.begin() + 1L * instance.id * elements_each, elements_each, instance.id);
      std::fill_n(layers.begin() + 1L * instance.id * elements_each, elements_each, layer);
    }
  }
  all.set_attribute({"id", Domain::kElement, 1, std::move(ids)});
  all.set_attribute({"layer", Domain::kElement, 1, std::move(layers)});
}

Attribute repeated(Attribute attribute, const FeatherInstances& instances, int count) {
  if (attribute.domain == Domain::kConstant) return attribute;
  std::visit(
      [&](auto& values) {
        const std::size_t size = values.size();
        values.resize(size * count);
        for (int k = 1; k < count; ++k) std::copy_n(values.begin(), size, &values[k * size]);
      },
      attribute.values);
  auto* colours = std::get_if<std::vector<float>>(&attribute.values);
  if (attribute.name != "color" || colours == nullptr) return attribute;
  auto each = Eigen::MatrixXf::Map(colours->data(), std::ssize(*colours) / count, count);
  for (const auto& layer : instances) {
    for (const FeatherInstance& instance : layer) each.col(instance.id) *= instance.shade;
  }
  return attribute;
}

}  // namespace

Geometry instanced_faces(const Feather& feather, const FeatherInstances& instances, int count) {
  const Geometry& one = feather.mesh;
  if (count * static_cast<double>(one.corners.size() + one.point_count()) > kMostTailCorners) {
    throw InputError(
        fmt::format("{}: {} copies of its {} faces pass the limit of {:g} corners. Use fewer, or a "
                    "lighter feather.",
                    one.source, count, one.element_count(), kMostTailCorners));
  }
  // These faces, and a pose's copy of them with velocities.
  const double bytes = count * (static_cast<double>(one.byte_size()) + 12.0 * one.element_count());
  expect_memory({2 * bytes, 3.3 * bytes, fmt::format("a tail of {} feathers", count)});
  Geometry all{.source = "the feathers", .kind = Kind::kMesh};
  all.corners.reserve(count * one.corners.size());
  all.offsets.reserve(1L * count * one.element_count() + 1);
  for (int id = 0; id < count; ++id) {
    for (int face = 1; face <= one.element_count(); ++face)
      all.offsets.push_back(id * one.offsets.back() + one.offsets[face]);
    for (const int point : one.corners) all.corners.push_back(id * one.point_count() + point);
  }
  for (const Attribute& attribute : one.attributes)
    all.set_attribute(repeated(attribute, instances, count));
  add_ids(instances, one.element_count(), all);
  // The same, for formats that hold only names.
  Attribute groups{"group", Domain::kElement, 1, all.find_attribute("id")->values};
  for (int id = 0; id < count; ++id) groups.labels.push_back(fmt::format("feather_{}", id));
  all.set_attribute(std::move(groups));
  return all;
}

Geometry instanced_curves(const FeatherInstances& instances, const Layout& layout) {
  Geometry all{.source = "the feathers' joints", .kind = Kind::kCurves};
  all.corners.resize(1L * layout.count * layout.joints);
  std::iota(all.corners.begin(), all.corners.end(), 0);
  for (int id = 1; id <= layout.count; ++id) all.offsets.push_back(id * layout.joints);
  add_ids(instances, 1, all);
  return all;
}

}  // namespace sinew::tail
