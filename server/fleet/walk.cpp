#include "fleet/walk.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <span>

#include "formats/host_codec.hpp"
#include "hostfit/common/errors.hpp"
#include "releases/experience.hpp"
#include "store/store.hpp"

namespace hostfit::server {
namespace {

struct IdRange {
  HostId first = 0;
  HostId last = 0;
};

/// Cuts the ids up to `last_id` into strides, and takes the same part of each.
std::vector<IdRange> slices(HostId last_id, HostId stride, HostId offset, HostId width) {
  std::vector<IdRange> ranges;
  for (HostId start = 1; start + offset <= last_id; start += stride) {
    ranges.push_back({start + offset, start + std::min(offset + width, stride) - 1});
  }
  return ranges;
}

class Walk {
 public:
  Walk(const Store& store, const Sweep& sweep, const HostVisitor& visit, std::uint64_t expected)
      : store_(store), sweep_(sweep), visit_(visit), expected_(expected) {}

  [[nodiscard]] std::uint64_t examined() const { return examined_; }
  [[nodiscard]] std::uint64_t unreadable() const { return unreadable_; }

  void cover(std::span<const IdRange> ranges) {
    next_ = 0;
    std::vector<std::future<void>> helpers;
    for (std::size_t worker = 1; worker < std::min(worker_count(sweep_), ranges.size()); ++worker) {
      helpers.push_back(
          std::async(std::launch::async, [this, ranges, worker] { work(worker, ranges); }));
    }
    work(0, ranges);
    for (std::future<void>& helper : helpers) helper.get();
    if (sweep_.stop.stop_requested()) throw Cancelled();
  }

 private:
  void work(std::size_t worker, std::span<const IdRange> ranges) {
    Host host;
    try {
      for (std::size_t at = next_++; at < ranges.size(); at = next_++) {
        if (sweep_.stop.stop_requested()) return;
        read(worker, ranges[at], host);
        if (worker == 0 && sweep_.progress) sweep_.progress(examined_, expected_);
      }
    } catch (...) {
      next_ = ranges.size();  // The others need not finish.
      throw;
    }
  }

  void read(std::size_t worker, IdRange range, Host& host) {
    std::uint64_t count = 0;
    const auto read_host = [&](const ScannedHost& stored) {
      try {
        decode_host(stored.report, host);
      } catch (const InputError&) {
        ++unreadable_;
        return;
      }
      visit_(worker,
             {stored.id, host,
              stored_circumstances(stored.id, stored.terms, stored.trials, now_, &experience_),
              stored.account, stored.network, stored.synthetic});
      ++count;
    };
    store_.scan_hosts(range.first, range.last, read_host, {sweep_.heard_since, sweep_.in_detail});
    examined_ += count;
  }

  const Store& store_;
  const Sweep& sweep_;
  const HostVisitor& visit_;
  std::uint64_t expected_;
  UnixTime now_ = current_time();
  Experience experience_ = load_experience(store_);
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::uint64_t> examined_ = 0;
  std::atomic<std::uint64_t> unreadable_ = 0;
};

/// Returns the share of all ids that it covered. A few hundred short runs cost less than a query
/// for each host. Where deleted hosts left holes, the runs are lengthened until they hold enough.
double cover_sample(Walk& walk, const FleetState& state, std::uint64_t sample) {
  const auto wanted = static_cast<std::int64_t>(sample);
  const std::int64_t runs = std::min<std::int64_t>(wanted, 256);
  const HostId stride = (state.last_id + runs - 1) / runs;
  HostId width = std::max<HostId>(1, (stride * wanted + state.hosts / 2) / state.hosts);
  HostId offset = 0;
  for (; offset < stride && 2 * walk.examined() < sample; width = offset) {
    walk.cover(slices(state.last_id, stride, offset, width));
    offset += width;
  }
  return static_cast<double>(std::min(offset, stride)) / static_cast<double>(stride);
}

}  // namespace

std::size_t worker_count(const Sweep& sweep) { return std::max(sweep.threads, 1U); }

Extent walk_fleet(const Store& store, const Sweep& sweep, const HostVisitor& visit) {
  constexpr HostId ids_per_turn = 1024;
  const FleetState state = store.state();
  const auto hosts = static_cast<std::uint64_t>(state.hosts);
  const bool samples = sweep.sample != 0 && sweep.sample < hosts;
  Walk walk(store, sweep, visit, samples ? sweep.sample : hosts);
  Extent extent{.synthetic = static_cast<std::uint64_t>(state.synthetic_hosts)};
  double covered = 1;
  if (samples) {
    covered = cover_sample(walk, state, sweep.sample);
    extent.estimate = covered < 1;
  } else {
    walk.cover(slices(state.last_id, ids_per_turn, 0, ids_per_turn));
  }
  extent.examined = walk.examined();
  extent.unreadable = walk.unreadable();
  // Hosts may come and go meanwhile, and the figures add up to those that were seen.
  extent.hosts = extent.estimate ? hosts : extent.examined;
  if (sweep.heard_since) {
    // The store does not count its active hosts, so a sample has to tell their number too.
    extent.hosts = std::min<std::uint64_t>(
        extent.hosts, std::llround(static_cast<double>(extent.examined) / covered));
    extent.synthetic = std::min(extent.synthetic, extent.hosts);
  }
  return extent;
}

}  // namespace hostfit::server
