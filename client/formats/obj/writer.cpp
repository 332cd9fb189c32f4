#include "client/formats/obj/writer.h"

#include "client/formats/obj/library_writer.h"
#include "client/formats/obj/spelling.h"

namespace sinew::formats {
namespace {

/// Writes the distinct values of an attribute, so that UV islands stay joined.
class ObjPool {
 public:
  ObjPool(const Geometry& geometry, const Attribute* attribute, std::string_view keyword)
      : geometry_(geometry), attribute_(attribute), keyword_(keyword) {}

  /// Those of the next object, which ends before that element and that point.
  void write_up_to(int element, int point, std::string& out) {
    if (attribute_ == nullptr) return;
    const std::span values(std::get<std::vector<float>>(attribute_->values));
    const std::size_t width = attribute_->width;
    const std::size_t end =
        attribute_->domain == Domain::kPoint ? point : geometry_.offsets[element];
    ObjValueNumbers known;
    for (std::size_t index = numbers_.size(); index < end; ++index) {
      const auto value = values.subspan(index * width, width);
      ObjValue key{};
      std::ranges::copy(value, key.begin());
      const auto [entry, is_new] = known.try_emplace(key, written_ + 1);
      numbers_.push_back(entry->second);
      if (!is_new) continue;
      ++written_;
      out += keyword_;
      for (const float number : value) append_obj_number(' ', number, out);
      out += '\n';
    }
  }

  [[nodiscard]] int number_at(int element, int corner) const {
    return attribute_ == nullptr
               ? 0
               : numbers_[geometry_.value_index(attribute_->domain, element, corner)];
  }

 private:
  const Geometry& geometry_;
  const Attribute* attribute_;
  std::string_view keyword_;
  std::vector<int> numbers_;
  int written_ = 0;
};

/// Writes a statement such as `g NAME` whenever an element's name differs from the last.
struct LabelRun {
  std::string_view keyword;
  std::vector<const Attribute*> attributes;  // Their labels are joined by spaces.
  std::string current;

  /// Returns whether it wrote one. Some importers forget groups and materials at each object.
  bool write(int element, bool starts_object, std::string& out) {
    const auto has_changed = [&](const Attribute* own) {
      return element == 0 || value(*own, element) != value(*own, element - 1);
    };
    if (!starts_object && std::ranges::none_of(attributes, has_changed)) return false;
    std::string name = name_of(element);
    if (name == current && (name.empty() || !starts_object)) return false;
    const bool is_no_material = name.empty() && keyword == "usemtl";
    out += fmt::format("{} {}\n", keyword, is_no_material ? kNoObjMaterial : name);
    current = std::move(name);
    return true;
  }

  static int value(const Attribute& attribute, int element) {
    return std::get<std::vector<std::int32_t>>(attribute.values)[element];
  }

  [[nodiscard]] std::string name_of(int element) const {
    std::string name;
    for (const Attribute* attribute : attributes) {
      const int number = value(*attribute, element);
      const std::string label =
          attribute->labels.empty() ? std::to_string(number) : attribute->labels[number];
      // "default" means no group, so any other label takes its place.
      if (label.empty() || (label == "default" && !name.empty())) continue;
      if (name == "default") name.clear();
      name += name.empty() ? label : ' ' + label;
    }
    return as_obj_name(name);
  }
};

class ObjWriter {
 public:
  ObjWriter(const Geometry& geometry, AttributeSource& attributes, std::string& out)
      : geometry_(geometry),
        attributes_(attributes),
        out_(out),
        is_mesh_(geometry.kind == Kind::kMesh),
        is_far_(is_far_from_origin(geometry)),
        colours_(attributes.take<float>("color", 3, {Domain::kPoint})),
        uvs_(geometry, take_on_corners("uv", 2), "vt"),
        normals_(geometry, is_mesh_ ? take_on_corners("normal", 3) : nullptr, "vn"),
        objects_{"o", take_labels("object")},
        groups_{"g", take_labels("group")},
        materials_{"usemtl", take_labels("material")} {
    for (const Attribute& attribute : geometry.attributes) {
      if (attribute.labels.empty() || attribute.name == kSchemeAttribute ||
          attributes.was_taken(attribute.name))
        continue;
      std::ranges::copy(take_labels(attribute.name), std::back_inserter(groups_.attributes));
    }
  }

  void write() {
    const std::vector<NamedSubset> objects =
        is_mesh_ ? separate_objects(geometry_) : std::vector<NamedSubset>();
    if (objects.empty()) write_up_to(geometry_.element_count(), geometry_.point_count(), false);
    for (const auto& [name, subset] : objects) {
      const bool is_named = objects_.write(next_element_, false, out_);
      write_up_to(subset.elements.back() + 1, subset.points.back() + 1, is_named);
    }
    if (is_mesh_) write_creases();
  }

 private:
  const Attribute* take_on_corners(const char* name, int width) {
    return attributes_.take<float>(name, width, {Domain::kPoint, Domain::kCorner});
  }

  std::vector<const Attribute*> take_labels(const std::string& name) {
    const Attribute* found = attributes_.take<std::int32_t>(name, 1, {Domain::kElement});
    return std::vector(found != nullptr ? 1 : 0, found);
  }

  void write_vertex(int point) {
    out_ += 'v';
    // As many digits as the floats hold, which is more than nine only far from the origin.
    const Vec3 position = geometry_.position(point);
    for (const double number : position) {
      is_far_ ? append_obj_number(' ', number, out_)
              : append_obj_number(' ', static_cast<float>(number), out_);
    }
    if (colours_ != nullptr) {
      const std::span values(std::get<std::vector<float>>(colours_->values));
      for (const float number : values.subspan(3UL * point, 3))
        append_obj_number(' ', number, out_);
    }
    out_ += '\n';
  }

  void write_up_to(int end_element, int end_point, bool starts_object) {
    while (next_point_ < end_point) write_vertex(next_point_++);
    uvs_.write_up_to(end_element, end_point, out_);
    normals_.write_up_to(end_element, end_point, out_);
    for (; next_element_ < end_element; ++next_element_, starts_object = false) {
      const int element = next_element_;
      if (objects_.write(element, false, out_)) starts_object = true;
      groups_.write(element, starts_object, out_);
      materials_.write(element, starts_object, out_);
      out_ += is_mesh_ ? 'f' : 'l';
      for (int k = geometry_.offsets[element]; k < geometry_.offsets[element + 1]; ++k) {
        append_obj_corner(geometry_.corners[k] + 1, uvs_.number_at(element, k),
                          normals_.number_at(element, k), out_);
      }
      out_ += '\n';
    }
  }

  void write_creases() {
    attributes_.take<float>(kCreaseAttribute, 1, {Domain::kCorner});
    attributes_.take<float>(kCornerAttribute, 1, {Domain::kPoint});
    const std::size_t before = out_.size();
    append_crease_tags(creases_of(geometry_), "\n", out_);
    // Tags are read back as Catmull-Clark.
    const Attribute* scheme = geometry_.find_attribute(kSchemeAttribute);
    if (out_.size() > before && scheme != nullptr && scheme->labels.size() == 1 &&
        scheme->labels[0] == "catmullClark")
      attributes_.mark_taken(kSchemeAttribute);
  }

  const Geometry& geometry_;
  AttributeSource& attributes_;
  std::string& out_;
  bool is_mesh_;
  bool is_far_;
  const Attribute* colours_;
  ObjPool uvs_;
  ObjPool normals_;
  LabelRun objects_;
  LabelRun groups_;
  LabelRun materials_;
  int next_element_ = 0;
  int next_point_ = 0;
};

}  // namespace

void append_crease_tags(const Creases& creases, std::string_view line_end, std::string& out) {
  for (std::size_t k = 0; k < creases.sharpnesses.size(); ++k) {
    out += fmt::format("t crease 2/1/0 {} {} {}{}", creases.indices[2 * k],
                       creases.indices[2 * k + 1], creases.sharpnesses[k], line_end);
  }
  for (std::size_t k = 0; k < creases.corner_indices.size(); ++k) {
    out += fmt::format("t corner 1/1/0 {} {}{}", creases.corner_indices[k],
                       creases.corner_sharpnesses[k], line_end);
  }
}

OutputFile write_obj(const Geometry& geometry, AttributeSource& attributes, const Asset& asset,
                     const Writing& writing) {
  constexpr std::size_t kLettersPerByte = 4;
  std::string out;
  out.reserve(kLettersPerByte * geometry.byte_size());
  SideFiles files(writing.path);
  const Attribute* named =
      attributes.take<std::int32_t>("material_library", 1, {Domain::kConstant});
  if (const std::string library = write_library(geometry, asset, files, writing);
      !library.empty()) {
    out += fmt::format("mtllib {}\n", library);
  } else if (named != nullptr) {
    for (const std::string& file : named->labels)
      out += fmt::format("mtllib {}\n", as_obj_name(file));
  }
  ObjWriter(geometry, attributes, out).write();
  return std::move(files).finish(std::move(out));
}

}  // namespace sinew::formats
