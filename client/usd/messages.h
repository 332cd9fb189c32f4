#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "client/usd/openusd.h"

// One run is about one file, which sinew names when it shows these.
namespace sinew::usd {

/// An asset cannot be edited into what is wanted. The text says why, and follows "because".
class Unfit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Repeats are dropped.
void warn(const std::string& message);
[[nodiscard]] std::vector<std::string> all_warnings();
void forget_warnings();
/// From now on, OpenUSD's warnings join them.
void gather_library_warnings();

/// Throws InputError.
[[noreturn]] void refuse(const UsdPrim& prim, const std::string& cause);
/// Throws InputError if OpenUSD has reported an error since the mark was set.
void require_undamaged(const TfErrorMark& mark);

}  // namespace sinew::usd
