#include "core/tail/placement.h"

#include "core/base/hashed.h"

namespace sinew::tail {
namespace {

using std::numbers::pi;

double biased(double place, double bias) {
  const double inside = std::clamp(place, 0.0, 1.0);
  return place - inside + inside / ((1 / bias - 2) * (1 - inside) + 1);
}

double gathered_at(double place, const Gather& gather) {
  const auto moved = [&](double from) {
    const double z = std::clamp((from - gather.at) / gather.radius, -1.0, 1.0);
    return from - 0.98 * gather.amount * gather.radius * z * (1 - z * z * (2.0 / 3 - z * z / 5));
  };
  return (moved(place) - moved(0)) / (moved(1) - moved(0));
}

/// 0 on the left of a split, and 1 on its right. As the split moves, feathers must cross its gap,
/// and they do so between hundredths. So the gap is clear at any place of two decimals.
double side_of(double place, double split) {
  const double below = std::floor(100 * split);
  const auto side = [&](double hundredths) { return 100 * place > hundredths ? 1.0 : 0.0; };
  return std::lerp(side(below), side(below + 1), fade_in((100 * split - below - 0.1) / 0.8));
}

std::vector<double> even_places(const std::vector<FeatherInstance>& layer,
                                const Controls& controls) {
  std::vector<double> places(layer.size());
  double total = 1e-9;
  for (std::size_t k = 0; k < layer.size(); ++k) {
    const double presence = presence_of(layer[k], controls);
    places[k] = total + presence * (0.5 + layer[k].jitter);
    total += presence;
  }
  for (double& place : places) place /= total;
  return places;
}

/// Two waves that travel across a layer and down its feathers, like wind over wheat.
class Sway {
 public:
  Sway(const Controls& controls, int layer, double length, double seconds) : controls_(controls) {
    for (int row = 0; row < kRows; ++row) {
      const double along = (row - 1.0) / kSegments / length;
      for (int wave = 0; wave < 2; ++wave) {
        const double cycles = (1 + 0.7 * wave) * (controls.sway_frequency * seconds - 0.3 * along) +
                              hashed(layer, wave, 0);
        const double size = controls.sway * (wave == 0 ? 0.7 : 0.3) * fade_in(along / 1.5);
        waves_.block<1, 2>(row, 2L * wave) << size * std::sin(2 * pi * cycles),
            size * std::cos(2 * pi * cycles);
      }
    }
  }

  /// `inner` runs from 0 to 1 between the layer's outer feathers.
  [[nodiscard]] Eigen::Matrix<double, kRows, 1> shifts(double inner) const {
    const Eigen::Vector4d phases(std::cos(3 * pi * inner), -std::sin(3 * pi * inner),
                                 std::cos(4 * pi * inner), std::sin(4 * pi * inner));
    return waves_ * (std::lerp(std::sin(pi * inner), 1, controls_.sway_overshoot) * phases);
  }

 private:
  const Controls& controls_;
  Eigen::Matrix<double, kRows, 4> waves_;
};

}  // namespace

double overhang_of(const Controls& controls) {
  return controls.spread / 2 + (1 + controls.spread) * controls.sway * controls.sway_overshoot;
}

Eigen::Matrix<double, kRows, Eigen::Dynamic> place_layer(const std::vector<FeatherInstance>& layer,
                                                         int index, const Controls& c,
                                                         double seconds) {
  Eigen::Matrix<double, kRows, Eigen::Dynamic> places(kRows, layer.size());
  if (layer.empty()) return places;
  const std::vector<double> even = even_places(layer, c);
  const Sway sway(c, index, std::ranges::max(layer, {}, &FeatherInstance::length).length, seconds);
  for (int k = 0; k < std::ssize(layer); ++k) {
    // A feather's side comes from its place among all that may show, so it never changes.
    const double among_all = (k + 0.5 + layer[k].jitter) / static_cast<double>(layer.size());
    double gaps = 0;
    double gaps_before = 0;
    for (const Split& split : c.splits) {
      gaps += split.gap;
      gaps_before += split.gap * side_of(among_all, split.at);
    }
    places.col(k) =
        even[k] +
        sway.shifts((even[k] - even.front()) / (even.back() - even.front() + 1e-12)).array();
    for (double& place : places.col(k)) {
      place = biased(place, c.bias);
      for (const Gather& gather : c.gathers) place = gathered_at(place, gather);
      place = 0.5 + (1 + c.spread) * (place * (1 - gaps) + gaps_before - 0.5);
      place += c.bunch * (c.bunch_at - place);
    }
  }
  return places;
}

}  // namespace sinew::tail
