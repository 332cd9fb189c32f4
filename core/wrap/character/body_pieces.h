#pragma once

#include "core/wrap/character/character_surface.h"

namespace sinew {

/// Fills `character.body` from its roles. Skin that is plainly a lash or a strap first loses that
/// role, since it would be pressed into the skin beneath.
void choose_body(CharacterSurface& character);

}  // namespace sinew
