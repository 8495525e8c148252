#include "server/yardstick.hpp"

#include <benchmark/benchmark.h>
#include <tinyxml2.h>

#include <ctime>
#include <numeric>
#include <thread>

#include "harness/files.hpp"
#include "harness/paths.hpp"

namespace hostfit::server {
namespace {

double time_bare_parse() {
  constexpr int rounds = 40;
  const double start = thread_cpu_seconds();
  for (int round = 0; round < rounds; ++round) {
    for (const std::string& text : requests()) {
      tinyxml2::XMLDocument document;
      benchmark::DoNotOptimize(document.Parse(text.data(), text.size()));
    }
  }
  return (thread_cpu_seconds() - start) / rounds / static_cast<double>(requests().size());
}

}  // namespace

const std::vector<std::string>& requests() {
  static const std::vector<std::string> texts = [] {
    std::vector<std::string> read;
    for (const auto& file : test::files_in(test::source_path("tests/data/golden/hosts"))) {
      read.push_back(test::contents_of(file));
    }
    return read;
  }();
  return texts;
}

double thread_cpu_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + (static_cast<double>(now.tv_nsec) / 1e9);
}

double yardstick(unsigned threads) {
  std::vector<double> times(threads);
  {
    std::vector<std::jthread> parsers;
    parsers.reserve(threads);
    for (double& time : times) parsers.emplace_back([&time] { time = time_bare_parse(); });
  }
  return std::reduce(times.begin(), times.end()) / threads;
}

}  // namespace hostfit::server
