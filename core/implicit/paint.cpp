#include "core/implicit/paint.h"

#include <fmt/format.h>

#include "core/geometry/errors.h"
#include "core/geometry/point_values.h"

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
  Eigen::MatrixXf painted = point_values(geometry, name, static_cast<int>(values.rows()));
  if (geometry.find_attribute(name) == nullptr) painted.setZero(values.rows(), values.cols());
  if (painted.cols() != values.cols()) {
    throw InputError(
        fmt::format("{}: its attribute {:?} is not {} floats per point. Paint under another name.",
                    geometry.source, name, values.rows()));
  }
  painted += (values - painted) * cover.matrix().asDiagonal();
  geometry.set_attribute(point_attribute(name, painted));
}

}  // namespace sinew::implicit
