#include "server/utf8.h"

#include <openssl/asn1.h>

namespace sinew::server {

std::string as_utf8(std::string text) {
  for (std::size_t k = 0; k < text.size();) {
    unsigned long character = 0;
    const int length = UTF8_getc(reinterpret_cast<const unsigned char*>(&text[k]),
                                 static_cast<int>(text.size() - k), &character);
    if (length > 0 && character <= 0x10FFFF) {
      k += length;
    } else {
      text[k++] = '?';
    }
  }
  return text;
}

}  // namespace sinew::server
