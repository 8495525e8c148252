#include "store/import/import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <utility>

#include "hostfit/common/host_io.hpp"
#include "store/import/export_record.hpp"
#include "store/import/export_splitter.hpp"
#include "store/import/host_files.hpp"
#include "store/import/input_file.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

constexpr std::size_t hosts_per_batch = 4000;
constexpr std::size_t source_bytes_per_batch = std::size_t{16} << 20U;

/// Stores one batch of hosts while the next is read.
class BatchWriter {
 public:
  explicit BatchWriter(Store& store) : store_(store) {}

  void add(ImportedHost host, std::size_t source_bytes) {
    batch_.push_back(std::move(host));
    bytes_ += source_bytes;
    if (batch_.size() == hosts_per_batch || bytes_ >= source_bytes_per_batch) hand_over();
  }

  ImportCount finish() {
    if (!batch_.empty()) hand_over();
    collect();
    return total_;
  }

 private:
  void hand_over() {
    collect();
    writing_ = std::async(std::launch::async, [&store = store_, hosts = std::exchange(batch_, {})] {
      return store.import_hosts(hosts);
    });
    bytes_ = 0;
  }

  void collect() {
    if (!writing_.valid()) return;
    const ImportCount count = writing_.get();
    total_.added += count.added;
    total_.updated += count.updated;
    total_.unchanged += count.unchanged;
  }

  Store& store_;
  std::vector<ImportedHost> batch_;
  std::size_t bytes_ = 0;
  std::future<ImportCount> writing_;
  ImportCount total_;
};

Diagnostic at_line(const std::string& file, std::int64_t line, std::string message) {
  return {file, static_cast<int>(std::min<std::int64_t>(line, INT32_MAX)), std::move(message)};
}

/// A saved one may start with its HTTP headers.
bool is_reply(std::string_view text) {
  if (text.starts_with("Content-")) text.remove_prefix(std::min(text.find('<'), text.size()));
  return first_element(text) == "scheduler_reply";
}

class Import {
 public:
  Import(Store& store, const ImportObserver& observer, std::optional<UnixTime> heard_since)
      : writer_(store), observer_(observer), heard_since_(heard_since) {}

  ImportSummary run(std::span<const ImportFile> files) {
    for (const ImportFile& file : files) total_bytes_ += file.size;
    for (const ImportFile& file : files) {
      try {
        read_file(file.path);
      } catch (const InputError& error) {
        skip(error.diagnostic());
      }
      done_bytes_ += file.size;
      show_progress(0);
    }
    summary_.hosts = writer_.finish();
    summary_.hosts.unchanged += outdated_;
    return summary_;
  }

 private:
  void read_file(const std::string& path) {
    InputFile input(path);
    const std::string name = path == "-" ? "standard input" : path;
    std::string text;
    input.read_more(text);
    const std::string_view root = first_element(text);
    if (root == "hosts" || root == "host") {
      read_export(input, name, std::move(text));
    } else if (!is_reply(text)) {
      read_host_file(input, name, std::move(text));
    }
  }

  void read_host_file(InputFile& input, const std::string& name, std::string text) {
    while (input.read_more(text)) {
      if (text.size() <= max_host_bytes) continue;
      throw InputError(
          {name, 0, "is larger than the limit of " + to_string(Bytes{max_host_bytes})});
    }
    if (!input.fault().empty()) throw InputError({name, 0, input.fault()});
    std::vector<Diagnostic> notes;
    if (std::optional<ImportedHost> host = host_files_.read(text, name, notes)) {
      add(std::move(*host), text.size());
    } else {
      ++outdated_;
    }
    for (const Diagnostic& note : notes) observer_.problem(note);
  }

  void read_export(InputFile& input, const std::string& name, std::string start) {
    ExportSplitter splitter(std::move(start), [&](std::string& text) {
      show_progress(input.position());
      return input.read_more(text);
    });
    while (const std::optional<ExportSplitter::Record> record = splitter.next()) {
      if (!record->fault.empty()) {
        skip(at_line(name, record->line, std::string(record->fault)));
        continue;
      }
      try {
        add(read_export_record(record->text), record->text.size());
      } catch (const InputError& error) {
        const Diagnostic& inside = error.diagnostic();
        skip(at_line(name, record->line + std::max(inside.line, 1) - 1, inside.message));
      }
    }
    if (input.fault().empty() && !splitter.is_cut_short()) return;
    ++summary_.broken_exports;
    const std::string fault = input.fault().empty() ? "is cut short" : input.fault();
    observer_.problem(at_line(name, splitter.line(), fault + "; the hosts before it are kept"));
  }

  void add(ImportedHost host, std::size_t source_bytes) {
    ++hosts_read_;
    if (!host.last_heard) ++summary_.undated;
    if (host.last_heard && host.last_heard < heard_since_) {
      ++summary_.silent;
    } else {
      writer_.add(std::move(host), source_bytes);
    }
  }

  void skip(Diagnostic problem) {
    ++summary_.bad_records;
    problem.message += " (skipped)";
    observer_.problem(problem);
  }

  void show_progress(std::uintmax_t bytes_of_file) const {
    const auto done = static_cast<double>(std::min(done_bytes_ + bytes_of_file, total_bytes_));
    observer_.progress(hosts_read_, done / std::max(static_cast<double>(total_bytes_), 1.0));
  }

  BatchWriter writer_;
  const ImportObserver& observer_;
  std::optional<UnixTime> heard_since_;
  HostFileReader host_files_;
  ImportSummary summary_;
  std::int64_t hosts_read_ = 0;
  std::int64_t outdated_ = 0;
  std::uintmax_t total_bytes_ = 0;
  std::uintmax_t done_bytes_ = 0;
};

}  // namespace

ImportSummary import_files(Store& store, std::span<const ImportFile> files,
                           const ImportObserver& observer, std::optional<UnixTime> heard_since) {
  return Import(store, observer, heard_since).run(files);
}

}  // namespace hostfit::server
