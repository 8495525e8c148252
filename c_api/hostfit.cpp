#include "hostfit/hostfit.h"

#include <cstdlib>
#include <cstring>
#include <exception>
#include <map>

#include "engine/internals.hpp"
#include "hostfit/common/host_io.hpp"
#include "hostfit/plan_classes/inspection.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

using namespace hostfit;

struct hostfit_classes {
  ClassSet set;
  Dialect dialect;
  Settings settings;
};

struct hostfit_request {
  hostfit_request(const hostfit_classes& judges, std::string_view text)
      : classes(judges.set),
        host(read_host(text, "request")),
        facts(host, judges.dialect, judges.settings) {}

  /// A scheduler asks about the same few classes for job after job.
  const PlanClass& find(std::string_view name) {
    auto known = found.find(name);
    if (known == found.end()) known = found.emplace(name, classes.find(name)).first;
    return *known->second;
  }

  ClassSet classes;
  Host host;
  HostFacts facts;
  Context context{.isolates_driver = false};  // BOINC's client shows an app every driver.
  std::map<std::string, std::shared_ptr<const PlanClass>, std::less<>> found;
  std::string resource;
  std::string cmdline;
  hostfit_usage usage{};
};

namespace {

/// No exception may cross into C. A failure gives the result's zero value.
template <class Call>
auto guarded(char** error, Call call) noexcept -> decltype(call()) {
  if (error != nullptr) *error = nullptr;
  try {
    return call();
  } catch (const std::exception& failure) {
    if (error != nullptr) *error = strdup(failure.what());
    return {};
  }
}

template <class T>
T* required(T* argument) {
  if (argument == nullptr) throw InputError("a required argument is NULL");
  return argument;
}

/// Only the server knows which hosts are in a rollout's share.
bool is_being_rolled_out(const PlanClass& plan_class) {
  return rollout_percent_of(plan_class).value_or(100) < 100;
}

const hostfit_usage* keep_usage(hostfit_request& request, const PlanClass& plan_class,
                                const Verdict& verdict) {
  const Usage& usage = verdict.usage;
  request.resource = usage.resource;
  request.cmdline = command_line(plan_class, verdict);
  request.usage = {.resource = request.resource.c_str(),
                   .avg_ncpus = usage.avg_ncpus,
                   .gpu_usage = usage.gpu_usage,
                   .gpu_ram = usage.gpu_ram.value,
                   .mem_usage = usage.mem_usage.value,
                   .projected_flops = usage.projected_flops.value,
                   .peak_flops = usage.peak_flops.value,
                   .cmdline = request.cmdline.c_str()};
  return &request.usage;
}

}  // namespace

hostfit_classes* hostfit_classes_load(const char* path, unsigned flags, char** error) {
  return guarded(error, [&] {
    const Dialect dialect =
        (flags & HOSTFIT_BOINC_EXACT) != 0 ? Dialect::boinc_exact : Dialect::corrected;
    ClassSet set = path == nullptr
                       ? ClassSet::stock(dialect)
                       : ClassSet::read(read_file(path, max_class_file_bytes), path, dialect);
    return new hostfit_classes{std::move(set), dialect, {}};
  });
}

void hostfit_classes_set_max_ncpus(hostfit_classes* classes, unsigned max_ncpus) {
  if (classes != nullptr && max_ncpus > 0) classes->settings.max_ncpus = max_ncpus;
}

void hostfit_classes_free(hostfit_classes* classes) { delete classes; }

hostfit_request* hostfit_request_read(const hostfit_classes* classes, const char* text,
                                      size_t length, char** error) {
  return guarded(error,
                 [&] { return new hostfit_request(*required(classes), {required(text), length}); });
}

void hostfit_request_set_job(hostfit_request* request, long long user_id, long long job_id,
                             long long batch, double random_draw) {
  if (request == nullptr) return;
  request->context.user_id = user_id;
  request->context.job_id = job_id;
  request->context.batch = batch;
  request->context.random_draw = random_draw;
}

int hostfit_request_set_project_prefs(hostfit_request* request, const char* xml, char** error) {
  return guarded(error, [&] {
    std::string text(trim(DecodedText(required(xml), "project preferences").view()));
    if (!contains(text, "<project_preferences")) {
      text = "<project_preferences>" + text + "</project_preferences>";
    }
    required(request)->context.project_preferences =
        read_project_preferences(text, "project preferences");
    return 1;
  });
}

void hostfit_request_free(hostfit_request* request) { delete request; }

int hostfit_check(hostfit_request* request, const char* class_name, const hostfit_usage** usage) {
  if (usage != nullptr) *usage = nullptr;
  return guarded(nullptr, [&] {
    const PlanClass& plan_class = required(request)->find(required(class_name));
    const Verdict verdict = evaluate(plan_class, request->facts, request->context);
    if (verdict.outcome == Outcome::fail) return HOSTFIT_REFUSED;
    if (verdict.outcome == Outcome::unknown || is_being_rolled_out(plan_class))
      return HOSTFIT_UNKNOWN;
    if (usage != nullptr) *usage = keep_usage(*request, plan_class, verdict);
    return HOSTFIT_MATCH;
  });
}

char* hostfit_explain(hostfit_request* request, const char* class_name) {
  return guarded(nullptr, [&] {
    const PlanClass& plan_class = required(request)->find(required(class_name));
    std::string text;
    for (const Reason& reason : reasons(plan_class, request->facts, request->context)) {
      text += printable(reason.message) + '\n';
    }
    if (is_being_rolled_out(plan_class)) {
      text += "its <rollout_percent> is below 100, and only hostfit-server can judge that\n";
    }
    const std::string remedy = explain(plan_class, request->facts, request->context).way_out;
    if (!remedy.empty()) text += printable(remedy) + '\n';
    return strdup(text.c_str());
  });
}

void hostfit_free(char* text) { std::free(text); }
