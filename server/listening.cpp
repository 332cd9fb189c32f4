#include "server/listening.h"

#include <fmt/format.h>
#include <grpcpp/server.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <charconv>
#include <mutex>
#include <regex>

namespace sinew::server {
namespace {

/// Of unix:PATH or unix://PATH, which gRPC reads as a URI. Empty for any other address.
std::string socket_path(std::string_view address) {
  if (!address.starts_with("unix:")) return {};
  address.remove_prefix(address.starts_with("unix://") ? 7 : 5);
  address = address.substr(0, address.find_first_of("?#"));
  std::string path;
  for (std::size_t k = 0; k < address.size(); ++k) {
    unsigned char byte = 0;
    const char* digits = address.data() + k + 1;
    const bool is_encoded = address[k] == '%' && k + 2 < address.size() &&
                            std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    path += is_encoded ? static_cast<char>(byte) : address[k];
    if (is_encoded) k += 2;
  }
  return path;
}

/// gRPC would unlink a socket that is in use, and leave its server running but unreachable.
void require_unserved(const std::string& address) {
  const std::string path = socket_path(address);
  if (path.empty()) return;
  sockaddr_un place{AF_UNIX};
  path.copy(place.sun_path, sizeof place.sun_path - 1);
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  // Another user's socket cannot be tried, so it is taken to be in use.
  const bool is_served = connect(probe, reinterpret_cast<sockaddr*>(&place), sizeof place) == 0 ||
                         errno == EAGAIN || (errno == EACCES && access(path.c_str(), F_OK) == 0);
  close(probe);
  if (is_served)
    throw std::runtime_error(
        fmt::format("Cannot listen on {}. Another program is using it.", address));
}

std::shared_ptr<grpc::ServerCredentials> credentials_for(const std::string& address,
                                                         const ServerOptions& options) {
  if (address.starts_with("unix:")) return grpc::InsecureServerCredentials();
  if (!options.tls.key.empty()) {
    grpc::SslServerCredentialsOptions tls(
        GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
    tls.pem_root_certs = options.tls.authority;
    tls.pem_key_cert_pairs = {{options.tls.key, options.tls.certificate}};
    return grpc::SslServerCredentials(tls);
  }
  const std::regex loopback(R"((localhost|127(\.\d{1,3}){3}|\[::1\]):\d+)");
  if (options.allow_insecure || std::regex_match(address, loopback))
    return grpc::InsecureServerCredentials();
  throw std::invalid_argument(fmt::format(
      "{} is not a loopback HOST:PORT. Give --tls-ca, --tls-cert and --tls-key, or pass "
      "--insecure on a network that you trust.",
      address));
}

/// gRPC listens as soon as it has made a socket, so its mode has to be right from the start.
std::unique_ptr<grpc::Server> start_with_private_sockets(grpc::ServerBuilder& builder) {
  static std::mutex mutex;  // The mask is the whole process's.
  const std::lock_guard lock(mutex);
  const mode_t usual = umask(S_IRWXG | S_IRWXO);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  umask(usual);
  return server;
}

}  // namespace

std::unique_ptr<grpc::Server> start_listening(grpc::ServerBuilder& builder,
                                              const ServerOptions& options,
                                              std::vector<int>& ports) {
  ports.resize(options.listen.size());
  std::vector<std::string> sockets;
  for (std::size_t k = 0; k < options.listen.size(); ++k) {
    const std::string& address = options.listen[k];
    require_unserved(address);
    builder.AddListeningPort(address, credentials_for(address, options), &ports[k]);
    if (address.starts_with("unix:")) sockets.push_back(socket_path(address));
  }
  auto server = sockets.empty() ? builder.BuildAndStart() : start_with_private_sockets(builder);
  if (!server) {
    throw std::runtime_error(fmt::format(
        "Cannot listen on {}. Is another program using it{}?", fmt::join(options.listen, " and "),
        options.tls.key.empty() ? "" : ", or is the key not that of the certificate"));
  }
  for (const std::string& path : sockets) chmod(path.c_str(), S_IRUSR | S_IWUSR);
  return server;
}

}  // namespace sinew::server
