#pragma once

#include <Eigen/Geometry>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "client/formats/asset.h"
#include "client/formats/fbx/records.h"

namespace sinew::formats::fbx {

/// A model, a mesh, a material, a curve or any other thing that connections join.
struct Object {
  struct Link {
    const Object* object = nullptr;
    std::string_view property;  ///< Of the connection's destination. Empty for the whole object.
  };

  const Record* record = nullptr;
  std::string_view type;     ///< Such as "Deformer".
  std::string_view subtype;  ///< Such as "Skin".
  std::string name;
  std::map<std::string_view, const Record*> properties;
  const Object* defaults = nullptr;  ///< The file's template for its type.
  std::vector<Link> sources;         ///< In the order of their connections.
  std::vector<Link> destinations;

  [[nodiscard]] const Record& operator[](std::string_view child) const { return (*record)[child]; }
  /// An empty `of_subtype` takes any.
  [[nodiscard]] std::vector<const Object*> sources_of(std::string_view of_type,
                                                      std::string_view of_subtype = {}) const;

  /// Its own, or its template's, or an empty record. Its values start at field kFirstValue.
  [[nodiscard]] const Record& property(std::string_view key) const;
  [[nodiscard]] double number(std::string_view key, double otherwise = 0) const;
  [[nodiscard]] Vec3 vector(std::string_view key, double otherwise = 0) const;

  static constexpr std::size_t kFirstValue = 4;
};

/// An FBX file of version 7, and what its readers have had to leave out of it.
class Document {
 public:
  /// Throws InputError if the file is missing, damaged or older.
  explicit Document(const std::filesystem::path& path);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::string& name() const { return name_; }  ///< For messages.
  [[nodiscard]] const std::vector<Object>& objects() const { return objects_; }
  [[nodiscard]] const Object* find(std::int64_t id) const;
  [[nodiscard]] const Object& scene() const { return scene_; }
  [[nodiscard]] const Object& settings() const { return settings_; }
  [[nodiscard]] bool is_text() const { return !bytes_.starts_with(kBinaryMark); }
  [[nodiscard]] std::int64_t version() const;
  [[nodiscard]] bool is_made_by(std::string_view program) const;
  [[nodiscard]] double seconds(double ticks) const { return ticks / ticks_per_second_; }

  // A missing record gives no numbers. Each throws InputError if its array is damaged.
  [[nodiscard]] std::vector<double> numbers(const Record& record);
  [[nodiscard]] std::vector<int> integers(const Record& record);
  [[nodiscard]] Eigen::Affine3d matrix(const Record& record);

  /// Counts numbers that are about to be made, since instances and takes multiply what a file
  /// holds. Throws InputError past the limit.
  void claim(double count);
  [[noreturn]] void refuse(std::string_view cause) const { refuse_damaged(name_, cause); }

  void leave_out(const std::string& sort, const std::string& name = {});
  [[nodiscard]] std::vector<Extra> extras() const { return as_extras(left_out_); }

 private:
  void require_version() const;
  void read_objects();
  void read_connections();

  std::filesystem::path path_;
  std::string name_;
  std::string bytes_;
  Record root_;
  std::map<std::string_view, Object> templates_;
  std::vector<Object> objects_;
  std::map<std::int64_t, Object*> by_id_;
  Object scene_;
  Object settings_;
  double ticks_per_second_ = 46'186'158'000;
  double claimed_ = 0;
  ExtraNames left_out_;
};

}  // namespace sinew::formats::fbx
