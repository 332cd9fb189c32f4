#pragma once

#include <string>

#include "client/formats/alembic/writing/groom.h"
#include "client/formats/alembic/writing/shot.h"

namespace sinew::formats::alembic {

/// Puts one frame of an output under a transform of its name: a mesh as its separate objects, and
/// curves or points as one.
void put_geometry(Shot& shot, Groom& groom, const std::string& output, const Geometry& geometry);

}  // namespace sinew::formats::alembic
