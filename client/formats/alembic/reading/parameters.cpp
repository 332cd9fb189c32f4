#include "client/formats/alembic/reading/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "client/formats/alembic/reading/attributes.h"
#include "client/formats/text.h"

namespace sinew::formats::alembic {
namespace {

constexpr std::size_t kWidestList = 4096;

/// Why a parameter cannot be an attribute.
struct Misfit {
  std::string cause;
};

void take_strings(const std::vector<std::string>& strings, Attribute& attribute) {
  std::map<std::string_view, int> numbers;
  Indices& values = attribute.values.emplace<Indices>();
  values.reserve(strings.size());
  for (const std::string& text : strings) {
    const auto [place, is_new] = numbers.emplace(text, static_cast<int>(numbers.size()));
    if (is_new) attribute.labels.push_back(text);
    values.push_back(place->second);
  }
}

/// The `varying` value of each point, as a place between two values.
struct VaryingPlaces {
  Indices before;
  Indices after;
  Floats shares;
  int count = 0;
};

VaryingPlaces varying_places(const Geometry& curves, Segments segments) {
  VaryingPlaces places;
  const int step = segments.step;
  for (int curve = 0; curve < curves.element_count(); ++curve) {
    const auto size = static_cast<int>(curves.element(curve).size());
    if (size == 0) continue;
    const int count = std::max(1, segments.is_periodic ? size / step : (size - 4) / step + 2);
    const auto index = [&](int k) {
      return places.count +
             (segments.is_periodic ? (k + count) % count : std::clamp(k, 0, count - 1));
    };
    for (int point = 0; point < size; ++point) {
      const int before = step == 1 ? point - 1 : point / step;
      places.before.push_back(index(before));
      places.after.push_back(index(before + 1));
      places.shares.push_back(step > 2 ? static_cast<float>(point % step) / 3 : 0);
    }
    places.count += count;
  }
  return places;
}

class ParameterReader {
 public:
  ParameterReader(FrameReading& reading, Moment moment, Segments segments, Geometry& geometry)
      : reading_(reading), moment_(moment), segments_(segments), geometry_(geometry) {}

  /// `width` is the one that it must have, or else 0.
  void add(const Property& parameter, const std::string& name, int width) {
    const bool is_indexed = parameter.form == Property::Form::kCompound;
    const Property* values = is_indexed ? parameter.find(".vals") : &parameter;
    if (values == nullptr || values->samples.count == 0) return;
    try {
      Attribute attribute = blended(*values, is_indexed ? parameter.find(".indices") : nullptr);
      if (value_count(attribute) == 0) return;
      if (width > 0 && attribute.width != width) throw Misfit{"is of the wrong type"};
      attribute.name = name;
      std::string_view scope = value_in(parameter.metadata, "geoScope");
      if (scope.empty()) scope = value_in(values->metadata, "geoScope");
      place(attribute, scope, width == 0);
      if (geometry_.find_attribute(name) != nullptr) throw Misfit{"has the name of another"};
      geometry_.attributes.push_back(std::move(attribute));
      properties[name] = parameter.name;
    } catch (const Misfit& misfit) {
      reading_.warn(
          fmt::format("\"{}\" {}, so it is left out.", printable(parameter.name), misfit.cause));
    }
  }

  std::map<std::string, std::string> properties;

 private:
  Attribute stored_values(const Property& values, Moment moment) {
    Attribute attribute{.width = std::max(values.extent, 1)};
    const bool is_color = value_in(values.metadata, "interpretation").starts_with("rgb");
    if (is_text(values.pod)) {
      const Sample sample = values.samples[values.bracket(moment).before];
      reading_.spend_on(values, sample);
      take_strings(read_strings(values, sample), attribute);
    } else if (is_integer(values.pod) && !is_color) {
      const auto wide = reading_.numbers<std::int64_t>(&values, moment);
      if (!std::ranges::all_of(wide, [](auto one) { return std::in_range<std::int32_t>(one); }))
        throw Misfit{"has integers of over 32 bits"};
      std::ranges::transform(wide, attribute.values.emplace<Indices>(wide.size()).begin(),
                             [](std::int64_t one) { return static_cast<std::int32_t>(one); });
    } else {
      Floats& numbers = attribute.values.emplace<Floats>(reading_.numbers<float>(&values, moment));
      const auto bad = std::ranges::find_if(numbers, [](float one) { return !std::isfinite(one); });
      if (bad != numbers.end()) throw Misfit{"has numbers that are not finite"};
      if (values.pod == Pod::kUint8) {
        for (float& number : numbers) number /= 255;
      }
    }
    const std::size_t size =
        std::visit([](const auto& own) { return own.size(); }, attribute.values);
    if (size % attribute.width != 0) throw Misfit{"ends within a value"};
    return attribute;
  }

  Attribute expanded(const Property& values, const Property* indices, Moment moment) {
    Attribute attribute = stored_values(values, moment);
    const std::string_view text = value_in(values.metadata, "arrayExtent");
    std::size_t group = 1;
    std::from_chars(text.data(), text.data() + text.size(), group);
    if (group > 1 && group <= kWidestList && value_count(attribute) % group == 0)
      attribute.width *= static_cast<int>(group);
    const Indices picks = reading_.numbers<std::int32_t>(indices, moment);
    if (picks.empty()) return attribute;
    const auto [least, most] = std::ranges::minmax(picks);
    if (least < 0 || std::cmp_greater_equal(most, value_count(attribute)))
      throw Misfit{"has an index beyond its values"};
    reading_.spend(picks.size() * attribute.width * sizeof(float));
    return gathered(attribute, picks, attribute.domain);
  }

  Attribute blended(const Property& values, const Property* indices) {
    Attribute from = expanded(values, indices, moment_);
    const Bracket around = values.bracket(moment_);
    auto* numbers = std::get_if<Floats>(&from.values);
    if (around.share == 0 || numbers == nullptr) return from;
    const Moment next{values.times().frame(around.after, moment_.rate), moment_.rate};
    const Floats to = std::get<Floats>(expanded(values, indices, next).values);
    if (to.size() != numbers->size()) return from;
    for (std::size_t k = 0; k < to.size(); ++k)
      (*numbers)[k] = static_cast<float>(std::lerp((*numbers)[k], to[k], around.share));
    if (from.width == 3 && value_in(values.metadata, "interpretation") == "normal") {
      for (std::size_t k = 0; k < to.size(); k += 3)
        Eigen::Vector3f::Map(&(*numbers)[k]).normalize();
    }
    return from;
  }

  [[nodiscard]] Domain domain_of(std::string_view scope) const {
    if (scope == "con") return Domain::kConstant;
    if (scope == "uni")
      return geometry_.kind == Kind::kPoints ? Domain::kConstant : Domain::kElement;
    return scope == "fvr" && geometry_.kind == Kind::kMesh ? Domain::kCorner : Domain::kPoint;
  }

  bool spread_over_points(Attribute& attribute) const {
    const VaryingPlaces places = varying_places(geometry_, segments_);
    if (std::cmp_not_equal(places.count, value_count(attribute))) return false;
    reading_.spend(2 * places.before.size() * attribute.width * sizeof(float));
    const Attribute after = gathered(attribute, places.after, Domain::kPoint);
    attribute = gathered(attribute, places.before, Domain::kPoint);
    if (auto* numbers = std::get_if<Floats>(&attribute.values)) {
      const auto& ends = std::get<Floats>(after.values);
      for (std::size_t k = 0; k < ends.size(); ++k)
        (*numbers)[k] = std::lerp((*numbers)[k], ends[k], places.shares[k / attribute.width]);
    }
    return true;
  }

  // Exporters often leave the scope out or get it wrong, so other programs go by the count too.
  void place(Attribute& attribute, std::string_view scope, bool may_be_list) const {
    const std::size_t count = value_count(attribute);
    const auto take_if_fits = [&](Domain domain) {
      attribute.domain = domain;
      return std::cmp_equal(geometry_.count(domain), count);
    };
    if (take_if_fits(domain_of(scope))) return;
    if (segments_.step > 0 && (scope == "var" || scope == "fvr") && spread_over_points(attribute))
      return;
    for (const Domain domain :
         {Domain::kConstant, Domain::kElement, Domain::kPoint, Domain::kCorner}) {
      if (take_if_fits(domain)) return;
    }
    if (!may_be_list || (scope != "con" && !scope.empty()) || count * attribute.width > kWidestList)
      throw Misfit{"has the wrong number of values"};
    attribute.domain = Domain::kConstant;
    attribute.width *= static_cast<int>(count);
  }

  FrameReading& reading_;
  Moment moment_;
  Segments segments_;
  Geometry& geometry_;
};

/// Gives the first attribute that passes a test the name that Sinew knows it by, unless one has it.
template <class Test>
void adopt(const std::string& name, Geometry& geometry,
           std::map<std::string, std::string>& properties, const Test& test) {
  const auto found = std::ranges::find_if(geometry.attributes, [&](const Attribute& own) {
    return std::holds_alternative<Floats>(own.values) && test(own);
  });
  if (found == geometry.attributes.end() || geometry.find_attribute(name) != nullptr) return;
  properties[name] = properties[found->name];
  properties.erase(std::exchange(found->name, name));
}

void split_alpha(Geometry& geometry, std::map<std::string, std::string>& properties) {
  const Attribute* color = geometry.find_attribute("color");
  if (color == nullptr || color->width != 4 || geometry.find_attribute("alpha") != nullptr) return;
  const auto* numbers = std::get_if<Floats>(&color->values);
  if (numbers == nullptr) return;
  Floats colors;
  Floats alphas;
  for (std::size_t k = 0; k < numbers->size(); ++k)
    (k % 4 == 3 ? alphas : colors).push_back((*numbers)[k]);
  const Domain domain = color->domain;
  geometry.set_attribute({"color", domain, 3, std::move(colors)});
  geometry.set_attribute({"alpha", domain, 1, std::move(alphas)});
  properties["alpha"] = properties["color"];
}

void adopt_known_names(const Property& arbitrary, Geometry& geometry,
                       std::map<std::string, std::string>& properties) {
  const auto named = [](int width, std::vector<std::string_view> names) {
    return [width, names = std::move(names)](const Attribute& own) {
      return own.width == width && std::ranges::count(names, own.name) > 0;
    };
  };
  adopt("normal", geometry, properties, named(3, {"N"}));
  adopt("uv", geometry, properties, named(2, {"st"}));
  adopt("alpha", geometry, properties, named(1, {"Alpha"}));
  adopt("color", geometry, properties, named(3, {"Cd", "Cs", "displayColor"}));
  adopt("color", geometry, properties, [&](const Attribute& own) {
    const Property* parameter = arbitrary.find(own.name);
    return parameter != nullptr && (own.width == 3 || own.width == 4) &&
           !own.name.starts_with("groom_") && !own.name.starts_with("color_") &&
           value_in(parameter->metadata, "interpretation").starts_with("rgb");
  });
  split_alpha(geometry, properties);
  // Unreal takes groom_width for the width, but other formats know only "width".
  const Attribute* width = geometry.find_attribute("groom_width");
  if (width != nullptr && width->width == 1 && geometry.find_attribute("width") == nullptr)
    geometry.set_attribute({"width", width->domain, 1, width->values, width->labels});
}

}  // namespace

std::string as_attribute_name(const std::string& name) {
  const std::string escaped = printable(name);
  return escaped.find("\\x") == std::string::npos ? name : escaped;
}

std::string noted_name(const Metadata& metadata, const std::string& fallback) {
  const std::string_view noted = value_in(metadata, kNameKey);
  return noted.empty() ? fallback : percent_decoded(noted);
}

std::map<std::string, std::string> read_parameters(FrameReading& reading, const Object& shape,
                                                   Moment moment, Segments segments,
                                                   Geometry& geometry) {
  const Property* schema = shape.properties.find(".geom");
  if (schema == nullptr) return {};
  ParameterReader reader(reading, moment, segments, geometry);
  for (const StandardProperty& standard : kStandardProperties) {
    const Property* own = schema->find(standard.property);
    if (own != nullptr && shape.is(standard.schema))
      reader.add(*own, std::string(standard.attribute), standard.width);
  }
  const Property* ids = schema->find(".pointIds");
  if (ids != nullptr && value_in(ids->metadata, kFillerKey).empty()) reader.add(*ids, "id", 1);
  const Property* arbitrary = schema->find(".arbGeomParams");
  if (arbitrary == nullptr) return reader.properties;
  for (const Property& own : arbitrary->children)
    reader.add(own, as_attribute_name(noted_name(own.metadata, own.name)), 0);
  adopt_known_names(*arbitrary, geometry, reader.properties);
  return reader.properties;
}

}  // namespace sinew::formats::alembic
