#pragma once

#include <string>
#include <vector>

namespace sinew::usd {

/// Makes `output`, a layer that plays the frames as value clips once it is moved to `path`.
void stitch(const std::string& path, const std::string& output,
            const std::vector<std::string>& frames);

}  // namespace sinew::usd
