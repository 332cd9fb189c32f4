#pragma once

#include <Eigen/Core>

#include "client/formats/gltf/document.h"

// The arrays of a document, as the file stores them and as numbers.
namespace sinew::formats::gltf {

enum Component : int {
  kInt8 = 5120,
  kUint8 = 5121,
  kInt16 = 5122,
  kUint16 = 5123,
  kInt32 = 5124,
  kUint32 = 5125,
  kFloat = 5126,
  kDouble = 5130,
};

/// What an accessor holds, with no gaps, and with its sparse part applied.
struct Elements {
  int component = kFloat;
  std::string type;  ///< Such as "VEC3".
  bool is_normalized = false;
  std::string bytes;

  [[nodiscard]] int width() const;
  [[nodiscard]] std::size_t element_size() const;
  [[nodiscard]] std::size_t count() const { return bytes.size() / element_size(); }
  /// A copy of those at `indices`, which must be in range.
  [[nodiscard]] Elements at(std::span<const int> indices) const;
};

/// One element for each column.
[[nodiscard]] Elements float_elements(const Eigen::MatrixXf& columns);
/// `component` is unsigned, and wide enough.
[[nodiscard]] Elements integer_elements(std::span<const int> numbers, int width, int component);

/// `use` names the accessor in errors. A `width` or `count` of -1 allows any.
[[nodiscard]] Elements read_elements(const Document& document, int accessor, std::string_view use,
                                     int width = -1, int count = -1);
/// One column for each element.
[[nodiscard]] Eigen::MatrixXf read_floats(const Document& document, int accessor,
                                          std::string_view use, int width = -1, int count = -1);
[[nodiscard]] Eigen::MatrixXi read_integers(const Document& document, int accessor,
                                            std::string_view use, int width = -1, int count = -1);

/// The least and the greatest of each component, as stored.
[[nodiscard]] std::pair<Json, Json> bounds_of(const Elements& elements);

/// A sparse accessor stores only the elements that are not zero.
enum class Storage { kDense, kSparse };

/// Gives an accessor other contents. Its name and extras stay.
void set_elements(Document& document, int accessor, Elements elements,
                  Storage storage = Storage::kDense);
/// Returns a new accessor.
int add_elements(Document& document, Elements elements, Storage storage = Storage::kDense);
int add_floats(Document& document, const Eigen::MatrixXf& columns,
               Storage storage = Storage::kDense);
[[nodiscard]] Storage storage_of(const Document& document, int accessor);

}  // namespace sinew::formats::gltf
