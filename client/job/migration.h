#pragma once

#include "sinew/v1/job.pb.h"

namespace sinew::job {

/// Release 1's Blender add-on exported every setting of a panel, even those that others overrode.
/// They did nothing, and would now be refused or act, so they are taken out.
void drop_overridden_settings(v1::Job& job);

}  // namespace sinew::job
