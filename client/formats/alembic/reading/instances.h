#pragma once

#include "client/formats/alembic/archive/archive.h"

namespace sinew::formats::alembic {

/// Puts a copy of its source in the place of each instance. The copies share their samples. Throws
/// InputError, before any is made, if a source is missing or holds its own instance, or if there
/// would be too many.
void expand_instances(Archive& archive);

}  // namespace sinew::formats::alembic
