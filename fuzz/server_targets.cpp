#include <tuple>

#include "catalog/keys/boinc_key.hpp"
#include "catalog/project.hpp"
#include "decide/history.hpp"
#include "harness/files.hpp"
#include "http/address.hpp"
#include "http/file_response.hpp"
#include "store/import/export_record.hpp"
#include "store/import/export_splitter.hpp"
#include "store/mariadb_url.hpp"
#include "store/rows.hpp"
#include "targets.hpp"

namespace hostfit::fuzz {
namespace {

using namespace server;

constexpr std::string_view md5 = "0123456789abcdef0123456789abcdef";

/// Loads a project in which `input` is the file `name`.
void load_with(std::string_view name, std::string_view input) {
  const test::TempDir folder;
  folder.write("apps/app/1.0/x86_64-pc-linux-gnu__mt/app", "program");
  folder.write(name, input);
  load_project(folder.path(), Dialect::corrected, {.strict = true});
}

void feed_export(std::string_view input) {
  constexpr std::size_t piece_bytes = 97;
  ExportSplitter splitter({}, [&](std::string& text) {
    const std::string_view piece = input.substr(0, piece_bytes);
    text += piece;
    input.remove_prefix(piece.size());
    return !piece.empty();
  });
  while (const std::optional<ExportSplitter::Record> record = splitter.next()) {
    if (record->fault.empty()) read_export_record(record->text);
  }
}

void feed_public_key(std::string_view input) {
  const BoincPublicKey key = BoincPublicKey::read(input, "input");
  require(key.is_written_in(key.text()), "a key knows its own text");
  // What follows the first line is a block of hex, as a signature is.
  std::ignore = key.verified(md5, input.substr(input.find('\n') + 1));
}

void feed_private_key(std::string_view input) {
  // The input overlays a key that is made here, so that no private key lies among the seeds.
  // Its length picks the place.
  static const std::string valid = BoincPrivateKey::generate().text();
  std::string text = valid;
  text.replace(input.size() * 101 % text.size(), input.size(), input);
  std::ignore = BoincPrivateKey::read(text, "input").sign(md5);
}

void feed_range(std::string_view input) {
  constexpr std::uint64_t size = 1000;
  const http::Request request{.headers = {{"Range", std::string(input)}}};
  const std::optional<http::FilePart> part =
      http::file_response(request, {.length = size}, "tag").file;
  require(!part || (part->offset < size && part->length <= size - part->offset),
          "a range lies within its file");
}

void feed_addresses(std::string_view input) {
  network_of(input);
  const http::Address loopback = http::Address::parse("127.0.0.1").value();
  if (const auto network = http::Network::parse(input)) std::ignore = network->contains(loopback);
  http::forwarded_client(loopback, {{"X-Forwarded-For", std::string(input)}}, {});
}

void feed_selections(std::string_view input) {
  // Once through the store first, which shortens a very long reason.
  const std::vector<SelectionRecord> selections =
      decode_selections(encode_selections(decode_selections(input)));
  require(decode_selections(encode_selections(selections)) == selections,
          "stored selections come back whole");
}

void feed_job_output(std::string_view input) {
  const TrialOutcome outcome = outcome_of({.state = 3, .stderr_out = std::string(input)});
  require(outcome.detail.size() <= max_detail_bytes, "an outcome fits the store");
}

}  // namespace

std::vector<Target> server_targets() {
  return {
      {"project_xml", [](std::string_view input) { load_with("project.xml", input); }},
      {"config_xml", [](std::string_view input) { load_with("config.xml", input); }},
      {"version_xml",
       [](std::string_view input) {
         load_with("apps/app/1.0/x86_64-pc-linux-gnu__mt/version.xml", input);
       }},
      {"export", feed_export, {"tests/data/exchanges/export"}},
      {"public_key", feed_public_key, {"tests/data/exchanges/signing"}},
      {"private_key", feed_private_key},
      {"range", feed_range},
      {"addresses", feed_addresses},
      {"database_url", [](std::string_view input) { to_string(sql::parse_mariadb_url(input)); }},
      {"selections", feed_selections},
      {"job_output", feed_job_output},
  };
}

}  // namespace hostfit::fuzz
