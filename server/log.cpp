#include "server/log.h"

#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#include <poll.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <thread>

#include "server/memory/heap.h"
#include "server/server.h"

namespace sinew::server {
namespace {

constexpr std::size_t kMostUnwrittenBytes = 1 << 20;
constexpr std::chrono::seconds kLongestFlush(1);

void write_line(std::string_view line) {
  while (!line.empty()) {
    pollfd output{STDERR_FILENO, POLLOUT, 0};
    poll(&output, 1, -1);  // The parent may have made it non-blocking.
    const ssize_t count = write(STDERR_FILENO, line.data(), line.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN) return;
    if (count > 0) line.remove_prefix(count);
  }
}

/// spdlog's own asynchronous logger waits for its thread at exit, and so for the reader.
class DroppingSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  [[noreturn]] void write_for_ever() {
    std::unique_lock lock(mutex_);
    while (true) {
      has_changed_.wait(lock, [&] { return !lines_.empty(); });
      const std::string& line = lines_.front();
      lock.unlock();
      write_line(line);
      lock.lock();
      bytes_ -= line.size();
      lines_.pop_front();
      if (lines_.empty() && dropped_ > 0) {
        const std::string text = fmt::format("event=dropped lines={}", std::exchange(dropped_, 0));
        sink_it_({kLoggerName, spdlog::level::warn, text});
      }
      has_changed_.notify_all();
    }
  }

  void await_written() {
    std::unique_lock lock(mutex_);
    has_changed_.wait_for(lock, kLongestFlush, [&] { return lines_.empty(); });
  }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    if (bytes_ > kMostUnwrittenBytes) {
      ++dropped_;
      return;
    }
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    bytes_ += lines_.emplace_back(line.data(), line.size()).size();
    has_changed_.notify_all();
  }
  void flush_() override {}

  std::condition_variable has_changed_;
  std::deque<std::string> lines_;
  std::size_t bytes_ = 0;
  std::size_t dropped_ = 0;
};

/// Never destroyed, since its thread and gRPC's outlive main.
spdlog::logger* logger = nullptr;
DroppingSink* sink = nullptr;

void log_library(std::string_view library, std::string_view text, bool is_fatal) {
  const heap::PayerScope unmetered(nullptr);
  logger->warn("event=library name={} message={:?}", library, text);
  if (is_fatal) flush_log();
}

}  // namespace

void start_log() {
  const auto own_sink = std::make_shared<DroppingSink>();
  const auto own_logger = std::make_shared<spdlog::logger>(kLoggerName, own_sink);
  own_logger->set_pattern("time=%Y-%m-%dT%H:%M:%S.%eZ level=%l %v", spdlog::pattern_time_type::utc);
  sink = own_sink.get();
  logger = own_logger.get();
  spdlog::set_default_logger(own_logger);
  std::thread([own_sink, own_logger] { own_sink->write_for_ever(); }).detach();

  gpr_set_log_function([](gpr_log_func_args* line) {
    const std::string_view text = line->message;
    log_library("grpc", text, text.starts_with("assertion failed"));
  });
  google::protobuf::SetLogHandler([](google::protobuf::LogLevel level, const char* /*file*/,
                                     int /*line*/, const std::string& text) {
    log_library("protobuf", text, level == google::protobuf::LOGLEVEL_FATAL);
  });
}

void flush_log() {
  if (sink != nullptr) sink->await_written();
}

}  // namespace sinew::server
