#pragma once

#include <string>

namespace sinew::wire {

/// One side of mutual TLS. Each is the text of a PEM file; with no key, there is no TLS.
struct Tls {
  std::string authority;  ///< Who must have signed the other side's certificate.
  std::string certificate;
  std::string key;
};

/// The most that either side takes in one message. Only a rig with very many samples nears it.
constexpr int kMostMessageBytes = 64 << 20;

}  // namespace sinew::wire
