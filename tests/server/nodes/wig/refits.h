#pragma once

#include <map>

#include "client/cpp/wig_rig.h"
#include "client/examples/bust.h"
#include "tests/support/wigs.h"

namespace sinew::test::wig_tests {

using Layers = std::map<std::string, Geometry>;

inline Geometry wide_bust() { return examples::bust({{1.35, 0.9, 1.05}, 1, 1, 70, 60}); }

inline client::Rig files_of(const Geometry& source, const Layers& layers, const Geometry& target) {
  client::Rig rig;
  rig.upload("source", source);
  rig.upload("target", target);
  for (const auto& [name, hair] : layers) rig.upload(name, hair);
  return rig;
}

inline client::Frame refit(client::Rig rig, const Layers& layers,
                           client::WigMethod method = client::WigMethod::kCurvenet) {
  std::vector<std::string> names;
  for (const auto& [name, hair] : layers) names.push_back(name);
  client::add_wig_refit(rig, names, method);
  return Service().client.solve(rig);
}

inline client::Frame refit(const Geometry& source, const Layers& layers, const Geometry& target) {
  return refit(files_of(source, layers, target), layers);
}

template <class Number>
const std::vector<Number>& values(const Geometry& geometry, const std::string& name) {
  const Attribute* attribute = geometry.find_attribute(name);
  if (attribute == nullptr) throw std::runtime_error("There is no attribute " + name);
  return std::get<std::vector<Number>>(attribute->values);
}

}  // namespace sinew::test::wig_tests
