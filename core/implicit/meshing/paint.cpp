#include "core/implicit/meshing/paint.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/geometry/errors.h"

namespace sinew::implicit {

Eigen::VectorXf paint_value(const std::string& name, const std::vector<double>& value) {
  Eigen::VectorXf numbers = Eigen::VectorXd::Map(value.data(), std::ssize(value)).cast<float>();
  if (!name.empty() && numbers.size() >= 1 && numbers.size() <= 4 && numbers.allFinite())
    return numbers;
  throw InputError(
      fmt::format("The attribute {:?} needs a name, and from one to four finite numbers.", name));
}

void paint(Geometry& geometry, const std::string& name, const Eigen::MatrixXf& values,
           const Eigen::ArrayXf& cover) {
  const int width = static_cast<int>(values.rows());
  if (geometry.find_attribute(name) == nullptr)
    geometry.set_attribute({name, Domain::kPoint, width, std::vector<float>(width * cover.size())});
  Attribute& attribute = *std::ranges::find(geometry.attributes, name, &Attribute::name);
  auto* const painted = std::get_if<std::vector<float>>(&attribute.values);
  if (painted == nullptr || attribute.domain != Domain::kPoint || attribute.width != width) {
    throw InputError(
        fmt::format("{}: its attribute {:?} is not {} floats per point. Paint under another name.",
                    geometry.source, name, values.rows()));
  }
  for (Eigen::Index point = 0; point < cover.size(); ++point) {
    if (cover[point] == 0) continue;
    for (int k = 0; k < width; ++k) {
      float& old = (*painted)[point * width + k];
      old += (values(k, values.cols() == 1 ? 0 : point) - old) * cover[point];
    }
  }
}

}  // namespace sinew::implicit
