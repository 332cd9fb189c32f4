#pragma once

#include <string_view>

#include "client/formats/alembic/archive/archive.h"

namespace sinew::formats::alembic {

/// Appleby's MurmurHash3, in its 128-bit form for x64 and with seed 0. Alembic's own library gives
/// samples this digest, and other programs take equal digests for equal samples.
[[nodiscard]] Digest digest_of(std::string_view bytes);

}  // namespace sinew::formats::alembic
