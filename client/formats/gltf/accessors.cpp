#include "client/formats/gltf/accessors.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

namespace sinew::formats::gltf {
namespace {

constexpr std::array<std::pair<std::string_view, int>, 7> kTypeWidths = {
    {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT2", 4}, {"MAT3", 9}, {"MAT4", 16}}};

std::string type_of_width(Eigen::Index width) {
  return std::string(
      std::ranges::find(kTypeWidths, width, [](const auto& own) { return own.second; })->first);
}

/// Calls `visit` with a zero of the component's C++ type.
template <class Visit>
auto with_component(int component, const Visit& visit) {
  if (component == kInt8) return visit(std::int8_t{});
  if (component == kUint8) return visit(std::uint8_t{});
  if (component == kInt16) return visit(std::int16_t{});
  if (component == kUint16) return visit(std::uint16_t{});
  if (component == kInt32) return visit(std::int32_t{});
  if (component == kUint32) return visit(std::uint32_t{});
  if (component == kFloat) return visit(float{});
  if (component == kDouble) return visit(double{});
  throw Damage(fmt::format("an accessor has the unknown component type {}", component));
}

template <class Stored>
double stored_at(const std::string& bytes, std::size_t index) {
  Stored number;
  std::memcpy(&number, bytes.data() + index * sizeof number, sizeof number);
  return static_cast<double>(number);
}

/// `count` elements of `size` bytes, once they are known to lie inside the view that `owner` names.
std::string packed_bytes(const Document& document, const Json& owner, std::size_t count,
                         std::size_t size, const std::string& what) {
  const int index = index_in(owner, "bufferView");
  const Json& view = document.item("bufferViews", index);
  const std::string_view bytes = document.bytes_of(view);
  const std::size_t offset = size_in(owner, "byteOffset");
  const std::size_t stated = size_in(view, "byteStride");
  const std::size_t stride = stated == 0 ? size : stated;
  if (stride < size) throw Damage(what + " has elements wider than its stride");
  if (count == 0) return {};
  if (offset > bytes.size() || size > bytes.size() - offset ||
      count - 1 > (bytes.size() - offset - size) / stride)
    throw Damage(fmt::format("{} runs past the end of buffer view {}", what, index));
  if (stride == size) return std::string(bytes.substr(offset, count * size));
  std::string packed(count * size, '\0');
  for (std::size_t k = 0; k < count; ++k)
    std::memcpy(&packed[k * size], &bytes[offset + k * stride], size);
  return packed;
}

std::string accessor_in_words(int accessor, std::string_view use) {
  return fmt::format("accessor {} ({})", accessor, printable(use));
}

template <class Number>
Eigen::MatrixX<Number> numbers_of(const Elements& elements, const std::string& what) {
  Eigen::MatrixX<Number> numbers(elements.width(), static_cast<Eigen::Index>(elements.count()));
  with_component(elements.component, [&]<class Stored>(Stored) {
    const bool is_fraction =
        elements.is_normalized && std::is_integral_v<Stored> && std::is_floating_point_v<Number>;
    for (Eigen::Index k = 0; k < numbers.size(); ++k) {
      double number = stored_at<Stored>(elements.bytes, k);
      if (is_fraction) number = std::max(number / std::numeric_limits<Stored>::max(), -1.0);
      if (!(std::abs(number) <= std::numeric_limits<Number>::max())) {
        throw Damage(fmt::format("element {} of {} is {}, which is not finite or is too large",
                                 k / numbers.rows(), what, number));
      }
      numbers(k) = static_cast<Number>(number);
    }
  });
  return numbers;
}

void apply_sparse(const Document& document, const Json& sparse, const std::string& what,
                  Elements& elements) {
  const std::size_t count = size_in(sparse, "count");
  const std::size_t size = elements.element_size();
  if (count > elements.count()) throw Damage(what + " has a sparse part that is too long");
  const Json& indices = member(sparse, "indices");
  Elements stored{index_in(indices, "componentType"), "SCALAR"};
  stored.bytes = packed_bytes(document, indices, count, stored.element_size(), what);
  const Eigen::MatrixXi places = numbers_of<int>(stored, what);
  const std::string values = packed_bytes(document, member(sparse, "values"), count, size, what);
  const auto end = static_cast<int>(elements.count());
  for (std::size_t k = 0; k < count; ++k) {
    const int place = places.data()[k];
    if (place < 0 || place >= end)
      throw Damage(fmt::format("{} replaces element {}, but has {}", what, place, end));
    std::memcpy(&elements.bytes[place * size], &values[k * size], size);
  }
}

int add_view(Document& document, std::string bytes) {
  return append_to(document.json, "bufferViews", document.store(std::move(bytes)));
}

Json sparse_part(Document& document, const Elements& elements) {
  const std::size_t size = elements.element_size();
  const std::size_t count = elements.count();
  std::vector<int> places;
  for (std::size_t k = 0; k < count; ++k) {
    if (std::string_view(elements.bytes).substr(k * size, size).find_first_not_of('\0') < size)
      places.push_back(static_cast<int>(k));
  }
  if (places.empty()) places.push_back(0);  // glTF allows no empty one.
  Json sparse;
  sparse["count"] = places.size();
  sparse["indices"]["componentType"] = kUint32;
  sparse["indices"]["bufferView"] = add_view(document, integer_elements(places, 1, kUint32).bytes);
  sparse["values"]["bufferView"] = add_view(document, elements.at(places).bytes);
  return sparse;
}

}  // namespace

int Elements::width() const {
  for (const auto& [name, numbers] : kTypeWidths) {
    if (name == type) return numbers;
  }
  throw Damage(fmt::format("an accessor has the unknown type {:?}", type.substr(0, 20)));
}

std::size_t Elements::element_size() const {
  return width() * with_component(component, [](auto zero) { return sizeof zero; });
}

Elements Elements::at(std::span<const int> indices) const {
  Elements some{component, type, is_normalized};
  const std::size_t size = element_size();
  some.bytes.reserve(indices.size() * size);
  for (const int index : indices) some.bytes.append(bytes, index * size, size);
  return some;
}

Elements float_elements(const Eigen::MatrixXf& columns) {
  return {
      kFloat, type_of_width(columns.rows()), false,
      std::string(reinterpret_cast<const char*>(columns.data()), columns.size() * sizeof(float))};
}

Elements integer_elements(std::span<const int> numbers, int width, int component) {
  Elements elements{component, type_of_width(width)};
  with_component(component, [&]<class Stored>(Stored) {
    elements.bytes.resize(numbers.size() * sizeof(Stored));
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      const auto number = static_cast<Stored>(numbers[k]);
      std::memcpy(&elements.bytes[k * sizeof number], &number, sizeof number);
    }
  });
  return elements;
}

Elements read_elements(const Document& document, int accessor, std::string_view use, int width,
                       int count) {
  const Json& source = document.item("accessors", accessor);
  const std::string what = accessor_in_words(accessor, use);
  Elements elements{index_in(source, "componentType"), std::string(text_in(source, "type")),
                    flag_in(source, "normalized")};
  const std::size_t stated = size_in(source, "count");
  if (width >= 0 && elements.width() != width) {
    throw Damage(
        fmt::format("{} has {} numbers in each element, not {}", what, elements.width(), width));
  }
  if (count >= 0 && stated != static_cast<std::size_t>(count))
    throw Damage(fmt::format("{} has {} elements, not {}", what, stated, count));
  if (index_in(source, "bufferView") != -1) {
    elements.bytes = packed_bytes(document, source, stated, elements.element_size(), what);
    document.claim(stated * elements.width());
  } else {
    if (count < 0 && stated > document.stored_bytes())
      throw Damage(fmt::format("{} has {} elements, but no data", what, stated));
    document.claim(stated * elements.width());
    elements.bytes.resize(stated * elements.element_size());
  }
  if (const Json& sparse = member(source, "sparse"); sparse.is_object())
    apply_sparse(document, sparse, what, elements);
  return elements;
}

Eigen::MatrixXf read_floats(const Document& document, int accessor, std::string_view use, int width,
                            int count) {
  return numbers_of<float>(read_elements(document, accessor, use, width, count),
                           accessor_in_words(accessor, use));
}

Eigen::MatrixXi read_integers(const Document& document, int accessor, std::string_view use,
                              int width, int count) {
  return numbers_of<int>(read_elements(document, accessor, use, width, count),
                         accessor_in_words(accessor, use));
}

std::pair<Json, Json> bounds_of(const Elements& elements) {
  const int width = elements.width();
  const std::size_t count = elements.count();
  std::vector<double> least(width, std::numeric_limits<double>::max());
  std::vector<double> most(width, std::numeric_limits<double>::lowest());
  with_component(elements.component, [&]<class Stored>(Stored) {
    for (std::size_t k = 0; k < count; ++k) {
      for (int row = 0; row < width; ++row) {
        const double number = stored_at<Stored>(elements.bytes, k * width + row);
        least[row] = std::min(least[row], number);
        most[row] = std::max(most[row], number);
      }
    }
  });
  const auto listed = [&](const std::vector<double>& numbers) {
    Json list = as_list(numbers);
    if (elements.component >= kFloat || count == 0) return list;
    for (Json& number : list) number = number.get<std::int64_t>();
    return list;
  };
  return {listed(least), listed(most)};
}

void set_elements(Document& document, int accessor, Elements elements, Storage storage) {
  Json& target = document.item("accessors", accessor);
  for (const char* key : {"bufferView", "byteOffset", "normalized", "sparse"}) target.erase(key);
  target["componentType"] = elements.component;
  target["type"] = elements.type;
  target["count"] = elements.count();
  if (elements.is_normalized && elements.component < kInt32) target["normalized"] = true;
  if (storage == Storage::kSparse && !elements.bytes.empty()) {
    target["sparse"] = sparse_part(document, elements);
  } else {
    target["bufferView"] = add_view(document, std::move(elements.bytes));
  }
}

int add_elements(Document& document, Elements elements, Storage storage) {
  const int accessor = append_to(document.json, "accessors", Json::object());
  set_elements(document, accessor, std::move(elements), storage);
  return accessor;
}

int add_floats(Document& document, const Eigen::MatrixXf& columns, Storage storage) {
  return add_elements(document, float_elements(columns), storage);
}

Storage storage_of(const Document& document, int accessor) {
  const bool has_view = index_in(document.item("accessors", accessor), "bufferView") != -1;
  return has_view ? Storage::kDense : Storage::kSparse;
}

}  // namespace sinew::formats::gltf
