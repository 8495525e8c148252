#include "server/routes/fixtures.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <stdexcept>

#include "harness/paths.hpp"
#include "http/listener.hpp"
#include "support/text.hpp"

namespace hostfit::test {

TestProject::TestProject(Keys keys) {
  std::filesystem::create_directory(folder_ / "apps");
  if (keys == Keys::made) init_project(path());
}

std::filesystem::path TestProject::write(std::string_view relative, std::string_view bytes) const {
  return folder_.write(relative, bytes);
}

void TestProject::set_classes(std::string_view classes) const {
  write("plan_class_spec.xml", fmt::format("<plan_classes>\n{}</plan_classes>\n", classes));
}

std::filesystem::path TestProject::add(std::string_view app, std::string_view plan_class,
                                       std::string_view tags, std::string_view script) const {
  const bool plain = plan_class.empty();
  const std::string folder =
      fmt::format("apps/{}/1.00/{}{}{}/", app, linux_platform, plain ? "" : "__", plan_class);
  write(folder + "version.xml", fmt::format("<version>{}</version>\n", tags));
  return write(fmt::format("{}{}{}{}", folder, app, plain ? "" : "_", plan_class),
               fmt::format("#!/bin/sh\n{}\n", script));
}

void TestProject::add_pulsar_search() const {
  const std::filesystem::path recorded = source_path("tests/data/golden/projects/pulsar-search");
  write("plan_class_spec.xml", contents_of(recorded / "plan_class_spec.xml"));
  const std::string table = contents_of(recorded / "versions.tsv");
  const std::vector<std::string_view> rows = split(table, '\n');
  for (std::size_t row = 1; row < rows.size() && !rows[row].empty(); ++row) {
    const std::vector<std::string_view> cells = split(rows[row], '\t');
    const std::string folder = fmt::format("apps/{}/{}/{}{}{}/", cells[0], cells[1], cells[2],
                                           cells[3].empty() ? "" : "__", cells[3]);
    write(fmt::format("{}program_{}", folder, row), "#!/bin/sh\n");
    write(folder + "version.xml", "<version><trial/></version>");
  }
}

std::string plan_class(std::string_view name, std::string_view tags) {
  return fmt::format("<plan_class>\n<name>{}</name>\n{}\n</plan_class>\n", name, tags);
}

std::vector<std::string> all_of(std::string_view xml, std::string_view tag) {
  const std::string close = fmt::format("</{}>", tag);
  std::vector<std::string> found;
  for (std::size_t end = 0; (end = xml.find(close)) != std::string_view::npos;) {
    const std::size_t open = std::min(xml.find(fmt::format("<{}>", tag)),  //
                                      xml.find(fmt::format("<{} ", tag)));
    const std::size_t start = xml.find('>', open) + 1;
    found.emplace_back(xml.substr(start, end - start));
    xml.remove_prefix(end + close.size());
  }
  return found;
}

std::string first_of(std::string_view xml, std::string_view tag) {
  const std::vector<std::string> found = all_of(xml, tag);
  return found.empty() ? "" : found.front();
}

std::string recorded_request(std::string_view name) {
  return contents_of(source_path("tests/data/exchanges/client-7.20.5") / name);
}

BoincPeer::BoincPeer(std::string_view recording)
    : request(read_scheduler_request(recorded_request(recording), recording)) {
  for (WorkRequest& wanted : request.work) wanted.seconds = 86400;
}

std::string BoincPeer::call_and_lose_reply(const TestServer& server) {
  const HttpReply reply = server.post("cgi", write_scheduler_request(request));
  if (reply.status != 200) throw std::runtime_error(fmt::format("status {}", reply.status));
  ++request.rpc_seqno;
  return reply.body;
}

std::string BoincPeer::call(const TestServer& server) {
  std::string reply = call_and_lose_reply(server);
  for (const std::string& id : all_of(reply, "hostid")) {
    request.host_id = std::stoll(id);
    request.rpc_seqno = 0;
  }
  for (const std::string& key : all_of(reply, "code_sign_key")) request.code_sign_key = key;
  for (const std::string& ack : all_of(reply, "result_ack")) {
    std::erase_if(request.results, [&](const ReportedResult& result) {
      return result.name == first_of(ack, "name");
    });
  }
  for (const std::string& result : all_of(reply, "result")) {
    request.unfinished_results.push_back(first_of(result, "name"));
  }
  return reply;
}

void BoincPeer::finish(int exit_status, std::string_view error_output) {
  for (const std::string& name : std::exchange(request.unfinished_results, {})) {
    request.results.push_back({.name = name,
                               .state = exit_status == 0 ? 5 : 3,
                               .exit_status = exit_status,
                               .stderr_out = std::string(error_output)});
  }
}

RawConnection::RawConnection(int port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address{
      AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
  const timeval limit{.tv_sec = patience.count()};
  setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  if (connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw std::runtime_error("cannot connect");
  }
}

bool RawConnection::send(std::string_view bytes) const {
  return ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

bool RawConnection::has_input() const {
  pollfd input{.fd = socket_.get(), .events = POLLIN};
  return poll(&input, 1, 0) == 1;
}

std::string RawConnection::receive(std::string_view ending) const {
  std::string received;
  std::array<char, 4096> piece{};
  while (ending.empty() || !contains(received, ending)) {
    const ssize_t count = recv(socket_.get(), piece.data(), piece.size(), 0);
    if (count <= 0) break;
    received.append(piece.data(), count);
  }
  return received;
}

void make_certificate(const TempDir& folder) {
  const Finished made = run({"openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                             "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout",
                             folder / "privkey.pem", "-out", folder / "fullchain.pem"});
  if (made.status != 0) throw std::runtime_error("openssl failed: " + made.err);
}

int free_port() {
  const std::string origin = server::http::listen_on("127.0.0.1:0").origin;
  return std::stoi(origin.substr(origin.rfind(':') + 1));
}

double metric(const TestServer& server, std::string_view sample) {
  const std::string text = server.get("metrics").body;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(std::string(sample) + ' ')) return *parse_real(line.substr(sample.size()));
  }
  return -1;
}

}  // namespace hostfit::test
