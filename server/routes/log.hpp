#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hostfit::server {

enum class LogLevel { info, warning, error };

/// `name` is "info", "warning" or "error".
void set_log_level(std::string_view name);

/// One line of the log: a JSON object on stderr.
class LogEvent {
 public:
  LogEvent(LogLevel level, std::string_view event);

  /// Empty text is left out, and long text is cut short.
  LogEvent& with(std::string_view key, std::string_view text);
  LogEvent& with(std::string_view key, std::int64_t number);
  void write() const;

 private:
  void add(std::string_view key, std::string_view json);

  LogLevel level_;
  std::string members_;
};

/// The server never waits for its log: a line that stderr has no room for is dropped.
std::uint64_t dropped_log_lines();

}  // namespace hostfit::server
