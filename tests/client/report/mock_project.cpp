#include "client/report/mock_project.hpp"

#include <fmt/format.h>

#include "harness/paths.hpp"
#include "hostfit/common/host_io.hpp"
#include "protocol/signatures.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

MockAnswer file_answer(const std::string& content, const std::string& range) {
  if (range.empty()) return answer(200, content);
  const std::size_t from = std::stoul(range.substr(range.find('=') + 1));
  return answer(
      206, content.substr(from),
      fmt::format("Content-Range: bytes {}-{}/{}\r\n", from, content.size() - 1, content.size()));
}

}  // namespace

MockProject::MockProject()
    : server([this](const MockRequest& request) { return respond(request); }) {
  std::filesystem::create_directory(home / "tmp");
  launch.folder = home.path();
  launch.environment = {{"XDG_STATE_HOME", home / "state"},
                        {"XDG_CACHE_HOME", home / "cache"},
                        {"TMPDIR", home / "tmp"},
                        {"no_proxy", "127.0.0.1"}};
  const Host host{
      .platforms = {"x86_64-pc-linux-gnu"},
      .cpu = {.count = 2},
      .os_name = "Linux",
      .opencl_cpu_prop = {{.name = "Card", .platform_name = "Platform", .uuid = "0a-1b"}},
      .drivers = {{.icd = "first.icd", .library = "libfirst.so"},
                  {.icd = "second.icd", .library = "libsecond.so"}}};
  host_file = home.write("host.json", write_host_json(host));
  reply = {.project = "Mock", .public_key = key.public_key()};
  reply.selections.push_back({.app = "search",
                              .resource = "cpu",
                              .version = 108,
                              .platform = "x86_64-pc-linux-gnu",
                              .plan_class = "mt",
                              .avg_ncpus = 2,
                              .projected_flops = {8e9},
                              .cmdline_forms = {""}});
}

report::OfferedFile& MockProject::add_file(const std::string& name, const std::string& content) {
  const std::string url = fmt::format("download/{}", contents.size());
  contents["/" + url] = content;
  const bool first = offer().files.empty();
  offer().files.push_back({.name = name,
                           .url = url,
                           .size = content.size(),
                           .sha256 = sha256_hex(content),
                           .main_program = first,
                           .executable = first});
  sign();
  return offer().files.back();
}

void MockProject::sign() {
  reply.public_key = key.public_key();
  report::sign_offer(key, offer());
}

std::vector<std::string> MockProject::command(const std::string& url,
                                              const std::vector<std::string>& flags) const {
  std::vector<std::string> words{program_path("hostfit"), "report", url, "--download", "downloads"};
  if (!host_file.empty()) words.insert(words.end(), {"--host", host_file});
  words.insert(words.end(), flags.begin(), flags.end());
  return words;
}

Finished MockProject::run_client(const std::vector<std::string>& words) {
  data_lock.unlock();
  Finished done = run(words, launch);
  data_lock.lock();
  return done;
}

Finished MockProject::report_to(const std::string& url, const std::vector<std::string>& flags) {
  return run_client(command(url, flags));
}

std::vector<report::Request> MockProject::reports() const {
  std::vector<report::Request> reports;
  for (const MockRequest& request : server.requests(report::route)) {
    reports.push_back(report::read_request(request.body));
  }
  return reports;
}

std::vector<std::string> MockProject::downloaded() const {
  std::vector<std::string> names;
  for (const auto& file : files_in(home / "downloads")) names.push_back(file.filename());
  return names;
}

MockAnswer MockProject::respond(const MockRequest& request) {
  const std::scoped_lock lock(data_mutex);
  const bool is_report = request.target.ends_with(report::route);
  auto& queue = is_report ? report_answers : file_answers;
  if (!queue.empty()) {
    const std::optional<MockAnswer> queued = queue.front();
    queue.pop_front();
    if (queued) return *queued;
  }
  if (!is_report) {
    const auto file = contents.find(request.target);
    return file == contents.end() ? answer(404)
                                  : file_answer(file->second, request.header("Range"));
  }
  report::Reply sound = reply;
  for (const report::TrialOutcome& outcome : report::read_request(request.body).outcomes) {
    sound.acknowledged.push_back(outcome.trial);
  }
  return answer(200, report::write_reply(sound));
}

}  // namespace hostfit::test
