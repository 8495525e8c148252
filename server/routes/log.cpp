#include "routes/log.hpp"

#include <poll.h>
#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <mutex>
#include <nlohmann/json.hpp>

#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

constexpr std::size_t max_text_bytes = 1000;
constexpr std::size_t usual_line_bytes = 256;
/// By `LogLevel`.
constexpr std::array spdlog_levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};

std::atomic<std::uint64_t> dropped_lines = 0;

class ImpatientStderr : public spdlog::sinks::base_sink<std::mutex> {
 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    pollfd room{.fd = STDERR_FILENO, .events = POLLOUT};
    if (poll(&room, 1, 0) != 1 || write(STDERR_FILENO, line.data(), line.size()) < 0) {
      ++dropped_lines;
    }
  }
  void flush_() override {}
};

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("hostfit", std::make_shared<ImpatientStderr>());
    made.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l"%v})",
                     spdlog::pattern_time_type::utc);
    return made;
  }();
  return instance;
}

}  // namespace

void set_log_level(std::string_view name) {
  logger().set_level(spdlog::level::from_str(std::string(name)));
}

LogEvent::LogEvent(LogLevel level, std::string_view event) : level_(level) {
  members_.reserve(usual_line_bytes);
  with("event", event);
}

LogEvent& LogEvent::with(std::string_view key, std::string_view text) {
  if (!text.empty()) add(key, to_json_line(printable(text.substr(0, max_text_bytes))));
  return *this;
}

LogEvent& LogEvent::with(std::string_view key, std::int64_t number) {
  add(key, std::to_string(number));
  return *this;
}

void LogEvent::add(std::string_view key, std::string_view json) {
  members_.append(",\"").append(key).append("\":").append(json);
}

void LogEvent::write() const {
  logger().log(spdlog_levels[static_cast<std::size_t>(level_)], spdlog::string_view_t(members_));
}

std::uint64_t dropped_log_lines() { return dropped_lines; }

}  // namespace hostfit::server
