#include "routes/page/sweep_desk.hpp"

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <optional>
#include <utility>

namespace hostfit::server::web {

using Instant = std::chrono::steady_clock::time_point;

struct Tally {
  std::string text;
  bool exact = false;
  FleetState fleet;  ///< As it was no later than when the sweep began.
  Instant began;
  Instant ended;
};

namespace {

Tally work_out(const Inquiry& inquiry, const Sweep& sweep, const FleetState& fleet) {
  const Instant began = std::chrono::steady_clock::now();
  std::string text = inquiry.answer(sweep);
  return {std::move(text), sweep.sample == 0, fleet, began, std::chrono::steady_clock::now()};
}

/// Whether the number of hosts moved by more than a twentieth, as in an import.
bool size_differs_much(const FleetState& a, const FleetState& b) {
  return std::abs(a.hosts - b.hosts) * 20 > a.hosts;
}

}  // namespace

struct SweepDesk::Entry {
  std::string key;
  std::weak_ptr<const Project> project;  ///< Weak, so that no answer keeps old rules alive.
  bool is_draft = false;
  Instant asked;
  FleetState fleet;  ///< When it was last asked.
  std::optional<Tally> answer;
  std::optional<Inquiry> waiting;
  bool running = false;
  double progress = 0;
  std::exception_ptr failure;
};

SweepDesk::SweepDesk(const SweepPolicy& policy)
    : policy_(policy), worker_([this](const std::stop_token& stop) { work(stop); }) {}

Bulletin SweepDesk::ask(const Inquiry& inquiry, const FleetState& fleet) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Entry> entry = entry_for(inquiry);
  if (entry->failure) std::rethrow_exception(std::exchange(entry->failure, nullptr));

  const bool is_small = std::cmp_less_equal(fleet.hosts, policy_.sample);
  const bool is_current = entry->answer && entry->answer->fleet == fleet;
  if (is_small ? !is_current : inquiry.can_sample && !is_worth_showing(*entry, fleet)) {
    lock.unlock();
    Tally answer = work_out(inquiry, {.sample = is_small ? 0 : policy_.sample}, fleet);
    lock.lock();
    // Another thread may have counted the whole fleet meanwhile.
    if (!entry->answer || entry->answer->began < answer.began) entry->answer = std::move(answer);
  }

  entry->asked = Clock::now();
  entry->fleet = fleet;
  if (!entry->running && needs_sweep(*entry, fleet)) {
    entry->waiting = inquiry;
    asked_.notify_one();
  }

  Bulletin reply{.refining = entry->running || entry->waiting, .progress = entry->progress};
  if (const std::optional<Tally>& answer = entry->answer) {
    reply.answer = answer->text;
    if (answer->fleet != fleet) {
      reply.age = std::chrono::ceil<std::chrono::seconds>(entry->asked - answer->began);
    }
  }
  return reply;
}

std::shared_ptr<SweepDesk::Entry> SweepDesk::entry_for(const Inquiry& inquiry) {
  std::shared_ptr<Entry> entry;
  if (const auto found = std::ranges::find(entries_, inquiry.key, &Entry::key);
      found != entries_.end()) {
    if ((*found)->project.lock() == inquiry.project) entry = *found;
    entries_.erase(found);
  }
  if (!entry) {
    entry = std::make_shared<Entry>(Entry{inquiry.key, inquiry.project, inquiry.is_draft});
  }
  entries_.push_front(entry);

  std::size_t drafts = 0;
  entries_.remove_if([&](const std::shared_ptr<Entry>& kept) {
    return kept->is_draft && ++drafts > policy_.kept_drafts;
  });
  return entry;
}

bool SweepDesk::is_worth_showing(const Entry& entry, const FleetState& fleet) const {
  if (!entry.answer) return false;
  const Tally& answer = *entry.answer;
  return answer.fleet == fleet ||
         (!size_differs_much(answer.fleet, fleet) && Clock::now() - answer.ended < policy_.max_age);
}

bool SweepDesk::needs_sweep(const Entry& entry, const FleetState& fleet) const {
  if (!entry.answer || !entry.answer->exact) return true;
  const Tally& answer = *entry.answer;
  const auto rest = (answer.ended - answer.began) * policy_.rest_factor;
  // The rest outlasts the page's next poll, which would otherwise start the next sweep.
  return answer.fleet != fleet && Clock::now() - answer.ended > rest + policy_.attention;
}

bool SweepDesk::is_attended(const Entry& entry) const {
  return Clock::now() - entry.asked < policy_.attention;
}

std::shared_ptr<SweepDesk::Entry> SweepDesk::next_waiting() const {
  const auto found = std::ranges::find_if(entries_, [&](const std::shared_ptr<Entry>& entry) {
    return entry->waiting && is_attended(*entry);
  });
  return found == entries_.end() ? nullptr : *found;
}

void SweepDesk::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Entry> next;
  while (asked_.wait(lock, stop, [&] { return (next = next_waiting()) != nullptr; }) &&
         !stop.stop_requested()) {
    sweep(*next, lock, stop);
    for (const std::shared_ptr<Entry>& entry : entries_) {
      if (!is_attended(*entry)) entry->waiting.reset();
    }
  }
}

void SweepDesk::sweep(Entry& entry, std::unique_lock<std::mutex>& lock,
                      const std::stop_token& stop) {
  const Inquiry inquiry = *std::exchange(entry.waiting, std::nullopt);
  const FleetState fleet = entry.fleet;
  entry.running = true;
  lock.unlock();

  std::stop_source cancel;
  const std::stop_callback on_shutdown(stop, [&] { cancel.request_stop(); });
  const auto on_progress = [&](std::uint64_t done, std::uint64_t total) {
    const std::lock_guard guard(mutex_);
    entry.progress = total == 0 ? 0 : static_cast<double>(done) / static_cast<double>(total);
    if (!is_attended(entry) && next_waiting()) cancel.request_stop();
  };
  std::optional<Tally> answer;
  std::exception_ptr failure;
  try {
    answer = work_out(inquiry, {.stop = cancel.get_token(), .progress = on_progress}, fleet);
  } catch (const std::exception&) {
    if (!cancel.stop_requested()) failure = std::current_exception();
  }

  lock.lock();
  if (answer) entry.answer = std::move(answer);
  entry.failure = std::move(failure);
  entry.running = false;
  entry.progress = 0;
}

}  // namespace hostfit::server::web
