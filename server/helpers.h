#pragma once

namespace sinew::server {

/// A server runs sinew-glsl to compile GLSL. It looks beside the running program, then in `folder`,
/// and then on PATH. The text of `folder` must outlive every server.
void find_helpers_in(const char* folder) noexcept;

// The installed CMake package defines this, so that a program that embeds a server needs no set-up.
#ifdef SINEW_INSTALLED_PROGRAMS
inline const bool kFindsInstalledHelpers = (find_helpers_in(SINEW_INSTALLED_PROGRAMS), true);
#endif

}  // namespace sinew::server
