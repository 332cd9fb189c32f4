#pragma once

#include "client/formats/usd/exchange.h"

// The commands that make a file from the values in a request. `path` is where the file will be.
namespace sinew::usd {

void answer_write(const std::string& path, formats::exchange::Reader& request,
                  formats::exchange::Writer& reply);
void answer_write_back(const std::string& path, formats::exchange::Reader& request,
                       formats::exchange::Writer& reply);
void answer_write_back_worn(const std::string& path, formats::exchange::Reader& request,
                            formats::exchange::Writer& reply);
void answer_copy(const std::string& path, formats::exchange::Reader& request,
                 formats::exchange::Writer& reply);

}  // namespace sinew::usd
