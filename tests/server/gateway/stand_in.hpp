#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "http/server.hpp"

namespace hostfit::test {

/// A file of the three recorded rounds with BOINC's own scheduler, such as "2-reply.xml".
std::string recorded_round(std::string_view name);

/// The class file that BOINC needs, to be steered by the project's hostfit_classes.xml.
std::string exported_classes(const std::filesystem::path& project);

/// Stands in for BOINC's scheduler, on a free loopback port. Any number of requests may wait on it.
class StandIn : private server::http::Handler {
 public:
  using Script = std::function<std::string(const server::http::Request&)>;

  /// At first it gives the first recorded reply to everyone.
  StandIn();

  [[nodiscard]] const std::string& url() const { return url_; }
  void reply_with(std::string reply);
  void follow(Script script);
  /// Keeps all replies back, until `release` sends them.
  void hold();
  void release();

  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] server::http::Request last_request() const;

 private:
  [[nodiscard]] server::http::Lane lane_of(const server::http::Request& request) const override;
  void answer(std::span<const server::http::Exchange> /*exchanges*/) override {}
  void answer_later(server::http::Request request, server::http::Respond respond) override;
  server::http::Response refuse(const server::http::Request& request,
                                const server::http::Refusal& refusal) override;

  mutable std::mutex mutex_;
  Script script_;
  bool holds_ = false;
  std::vector<std::function<void()>> held_;
  std::size_t count_ = 0;
  server::http::Request last_request_;
  std::string url_;
  std::optional<server::http::Server> server_;  ///< Last, so that it ends before the rest does.
};

}  // namespace hostfit::test
