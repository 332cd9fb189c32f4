#include "tests/support/wigs.h"

#include "client/cpp/wig_rig.h"
#include "client/examples/bust.h"
#include "client/formats/formats.h"
#include "tests/support/checks.h"

namespace sinew::test {

Geometry load(const std::string& name, Kind preferred) {
  formats::Warnings ignored;
  return formats::read_geometry(data(name), preferred, ignored);
}

client::Rig wig_rig(const Geometry& source, const Geometry& hair, const Geometry& target) {
  client::Rig rig;
  rig.upload("source", source);
  rig.upload("hair", hair);
  rig.upload("target", target);
  client::add_wig_refit(rig, {"hair"});
  return rig;
}

client::Rig generated_wig_rig() {
  return wig_rig(examples::bust(), examples::bob(150),
                 examples::bust({{1.3, 1, 1.1}, 1, 1, 70, 60}));
}

double figure(const client::Frame& frame, const std::string& name) {
  const auto found = std::ranges::find(frame.figures, name, &v1::Figure::name);
  if (found == frame.figures.end()) throw std::runtime_error("There is no figure " + name);
  return found->value();
}

std::vector<std::string> failed_figures(const client::Frame& frame) {
  std::vector<std::string> names;
  for (const v1::Figure& figure : frame.figures) {
    if (figure.has_advice()) names.push_back(figure.name());
  }
  return names;
}

}  // namespace sinew::test
