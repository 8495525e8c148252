#include "store/labels.hpp"

#include <unordered_set>
#include <vector>

#include "store/pool.hpp"
#include "support/text.hpp"

namespace hostfit::server {
namespace {

constexpr std::size_t max_label_bytes = 1000;
constexpr std::size_t labels_per_transaction = 1000;

Label label(std::int64_t kind, std::string_view text) {
  Label made{.kind = kind, .name = to_lower(text.substr(0, max_label_bytes))};
  // FNV-1a. It is stored, so it must never change.
  std::uint64_t hash = 0xcbf29ce484222325U + kind;
  for (const unsigned char byte : made.name) hash = (hash ^ byte) * 0x100000001b3U;
  made.id = static_cast<std::int64_t>(hash >> 1U);
  return made;
}

std::unordered_set<std::int64_t> labels_in_use(sql::Pool& pool) {
  std::unordered_set<std::int64_t> used;
  pool.scan([&](sql::Connection& database) {
    database.query("SELECT cpu_label, os_label, gpu_label FROM hosts", {}, [&](sql::Row& row) {
      used.insert({row.integer(), row.integer(), row.integer()});
    });
  });
  return used;
}

}  // namespace

HostLabels labels_of(const Host& host) {
  std::string gpus;
  for (const Gpu& gpu : host.gpus) gpus.append(resource_name(gpu)).append(" " + gpu.name + ' ');
  return {label(0, host.cpu.vendor + ' ' + host.cpu.model),
          label(1, host.os_name + ' ' + host.os_version), label(2, gpus)};
}

void save_labels(sql::Connection& database, std::span<const Label> labels) {
  for (const Label& label : labels) {
    database.post("{insert_new} INTO labels (id, kind, name) VALUES (?,?,?)",
                  {label.id, label.kind, label.name});
  }
}

void delete_unused_labels(sql::Pool& pool) {
  std::unordered_set<std::int64_t> used = labels_in_use(pool);
  std::vector<Label> unused;
  pool.scan([&](sql::Connection& database) {
    database.query("SELECT id, kind, name FROM labels", {}, [&](sql::Row& row) {
      Label label{row.integer(), row.integer(), row.text()};
      if (!used.contains(label.id)) unused.push_back(std::move(label));
    });
  });
  if (unused.empty()) return;

  for (std::size_t first = 0; first < unused.size(); first += labels_per_transaction) {
    const std::size_t count = std::min(labels_per_transaction, unused.size() - first);
    pool.write([&](sql::Connection& database) {
      for (const Label& label : std::span(unused).subspan(first, count)) {
        database.post("DELETE FROM labels WHERE id = ?", {label.id});
      }
    });
  }
  // A host may have taken one of them up in the meantime.
  used = labels_in_use(pool);
  std::erase_if(unused, [&](const Label& label) { return !used.contains(label.id); });
  pool.write([&](sql::Connection& database) { save_labels(database, unused); });
}

}  // namespace hostfit::server
