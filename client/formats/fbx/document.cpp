#include "client/formats/fbx/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "client/formats/files.h"
#include "client/formats/input_limits.h"
#include "client/formats/text.h"
#include "core/geometry/errors.h"

namespace sinew::formats::fbx {
namespace {

constexpr std::uintmax_t kMostFbxBytes = std::uintmax_t{4} << 30;
constexpr double kMostFbxNumbers = 1 << 29;

Object object_of(const Record& record) {
  Object object{&record, record.name, record.text(2)};
  for (const Record& property : record["Properties70"].children)
    object.properties[property.text()] = &property;
  return object;
}

/// Text has "Model::hip", and binary has "hip", two control characters and "Model".
std::string without_class(std::string_view name, bool is_text) {
  if (!is_text) return std::string(name.substr(0, name.find(std::string_view("\0\1", 2))));
  const std::size_t colons = name.find("::");
  std::string own(colons == std::string_view::npos ? name : name.substr(colons + 2));
  constexpr std::string_view kQuote = "&quot;";
  for (std::size_t at = own.find(kQuote); at != std::string::npos; at = own.find(kQuote, at))
    own.replace(at, kQuote.size(), "\"");
  return own;
}

}  // namespace

std::vector<const Object*> Object::sources_of(std::string_view of_type,
                                              std::string_view of_subtype) const {
  std::vector<const Object*> found;
  for (const auto& [object, key] : sources) {
    if (object->type == of_type && (of_subtype.empty() || object->subtype == of_subtype))
      found.push_back(object);
  }
  return found;
}

const Record& Object::property(std::string_view key) const {
  static const Record kNone;
  if (const auto found = properties.find(key); found != properties.end()) return *found->second;
  return defaults != nullptr ? defaults->property(key) : kNone;
}

double Object::number(std::string_view key, double otherwise) const {
  return property(key).number(kFirstValue, otherwise);
}

Vec3 Object::vector(std::string_view key, double otherwise) const {
  const Record& own = property(key);
  return {own.number(kFirstValue, otherwise), own.number(kFirstValue + 1, otherwise),
          own.number(kFirstValue + 2, otherwise)};
}

Document::Document(const std::filesystem::path& path)
    : path_(path),
      name_(printable(path.string())),
      bytes_(read_within(path, kMostFbxBytes, "FBX")) {
  root_ =
      is_text() ? parse_text(without_byte_order_mark(bytes_), name_) : parse_binary(bytes_, name_);
  require_version();
  if (!root_["Objects"].exists() || !root_["Connections"].exists())
    refuse("the file is cut off or damaged: its objects or their connections are missing");
  // Since 2019, a file may count time in other ticks, and then says so.
  constexpr std::int64_t kOldTicks = 127;
  if (root_["FBXHeaderExtension"]["OtherFlags"]["TCDefinition"].integer(0, kOldTicks) != kOldTicks)
    ticks_per_second_ = 141'120'000;
  settings_ = object_of(root_["GlobalSettings"]);
  scene_ = object_of(root_);
  read_objects();
  read_connections();
}

std::int64_t Document::version() const {
  return root_["FBXHeaderExtension"]["FBXVersion"].integer();
}

void Document::require_version() const {
  if (!root_["FBXHeaderExtension"].exists()) {
    throw InputError(
        name_ +
        ": it has no FBX header, so it is damaged, or older than FBX 2011, or not FBX. "
        "Export it again as FBX 2011 or later.");
  }
  if (version() >= 7000 && version() < 8000) return;
  throw InputError(
      fmt::format("{}: it is FBX version {}, and Sinew reads 7000 to 7999. Export it again as FBX "
                  "2011 to 2020.",
                  name_, version()));
}

void Document::read_objects() {
  for (const Record& type : root_["Definitions"].children)
    templates_.try_emplace(type.text(), object_of(type["PropertyTemplate"]));
  const std::vector<Record>& records = root_["Objects"].children;
  objects_.reserve(records.size());
  for (const Record& record : records) {
    Object& object = objects_.emplace_back(object_of(record));
    object.name = without_class(record.text(1), is_text());
    if (const auto found = templates_.find(record.name); found != templates_.end())
      object.defaults = &found->second;
    by_id_[record.integer()] = &object;
  }
  by_id_[0] = &scene_;
}

void Document::read_connections() {
  for (const Record& connection : root_["Connections"].children) {
    const std::string_view kind = connection.text();
    if (kind != "OO" && kind != "OP") continue;
    const auto source = by_id_.find(connection.integer(1));
    const auto destination = by_id_.find(connection.integer(2));
    // Exporters leave connections to objects that they did not write.
    if (source == by_id_.end() || destination == by_id_.end()) continue;
    destination->second->sources.push_back({source->second, connection.text(3)});
    source->second->destinations.push_back({destination->second, connection.text(3)});
  }
}

const Object* Document::find(std::int64_t id) const {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? found->second : nullptr;
}

bool Document::is_made_by(std::string_view program) const {
  return object_of(root_["FBXHeaderExtension"]["SceneInfo"])
      .property("LastSaved|ApplicationName")
      .text(Object::kFirstValue)
      .starts_with(program);
}

std::vector<double> Document::numbers(const Record& record) {
  if (const auto* array = record.fields.empty() ? nullptr : std::get_if<Array>(&record.fields[0])) {
    claim(static_cast<double>(array->count));
    return array->type == Array::kText ? decode_text(*array, name_) : decode_binary(*array, name_);
  }
  claim(static_cast<double>(record.fields.size()));
  std::vector<double> listed(record.fields.size());
  for (std::size_t k = 0; k < listed.size(); ++k) listed[k] = record.number(k, NAN);
  return listed;
}

std::vector<int> Document::integers(const Record& record) {
  const std::vector<double> wide = numbers(record);
  std::vector<int> narrow(wide.size());
  std::ranges::transform(wide, narrow.begin(), [&](double number) {
    if (std::abs(number) <= std::numeric_limits<int>::max() && number == std::floor(number))
      return static_cast<int>(number);
    refuse(fmt::format("its {} holds {}, which is no index", printable(record.name), number));
  });
  return narrow;
}

Eigen::Affine3d Document::matrix(const Record& record) {
  const std::vector<double> own = numbers(record);
  if (own.size() != 16) refuse("a matrix of its bind pose is missing or damaged");
  Eigen::Affine3d map(Eigen::Matrix4d(own.data()));
  map.makeAffine();
  return map;
}

void Document::claim(double count) {
  claimed_ += count;
  if (claimed_ <= kMostFbxNumbers) return;
  throw InputError(fmt::format(
      "{}: its meshes and takes come to over {:.0f} numbers, which is the limit for FBX. Export "
      "fewer objects, or shorter takes.",
      name_, kMostFbxNumbers));
}

void Document::leave_out(const std::string& sort, const std::string& name) {
  std::set<std::string>& names = left_out_[sort];
  if (!name.empty()) names.insert(printable(name));
}

}  // namespace sinew::formats::fbx
