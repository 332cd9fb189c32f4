#pragma once

#include "client/cpp/rig.h"

namespace sinew::test {

inline client::Rig echo_rig(const Geometry& geometry) {
  client::Rig rig;
  rig.add_output("same", rig.upload("thing", geometry));
  return rig;
}

}  // namespace sinew::test
