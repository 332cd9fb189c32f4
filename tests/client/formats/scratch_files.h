#pragma once

#include <gtest/gtest.h>

#include "client/formats/formats.h"
#include "tests/support/programs.h"
#include "wire/values.h"

namespace sinew::test {

class Formats : public testing::Test {
 protected:
  Geometry read(const std::string& bytes, const std::string& name = "a.obj",
                Kind preferred = Kind::kMesh) {
    return formats::read_geometry(scratch_.write(name, bytes), preferred, warnings_);
  }
  auto reading(const std::string& bytes, const std::string& name = "a.obj") {
    return [this, bytes, name] { return read(bytes, name); };
  }
  std::string encode(const Geometry& geometry, const std::string& name = "a.obj") {
    return formats::encode_geometry(geometry, name, warnings_);
  }

  Scratch scratch_;
  formats::Warnings warnings_;
};

}  // namespace sinew::test
