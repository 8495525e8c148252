// hostfit inside a stock BOINC scheduler. Copy this file to sched/, and include it after BOINC's
// own headers. docs/embedding.md has the three places that call it.
#ifndef HOSTFIT_PLANNER_H
#define HOSTFIT_PLANNER_H

#include <hostfit/hostfit.h>
#include <unistd.h>

#include <cstdio>
#include <set>
#include <string>

/// Judges one request by the project's plan classes, for as long as it lives.
class HostfitPlanner {
 public:
  /// Reads all of `in`.
  explicit HostfitPlanner(FILE* in) {
    char block[4096];
    while (const size_t length = fread(block, 1, sizeof block, in)) text_.append(block, length);
    replay_ = fmemopen(&text_[0], text_.size(), "r");

    static const hostfit_classes* const classes = load_classes();
    if (classes == nullptr) return;
    char* error = nullptr;
    request_ = hostfit_request_read(classes, text_.data(), text_.size(), &error);
    log_error(error);
    if (request_ != nullptr) current() = this;
  }
  HostfitPlanner(const HostfitPlanner&) = delete;
  HostfitPlanner& operator=(const HostfitPlanner&) = delete;
  ~HostfitPlanner() {
    current() = nullptr;
    hostfit_request_free(request_);
    if (replay_ != nullptr) fclose(replay_);
  }

  /// Null when hostfit could not read the classes or the request, and BOINC's own code must judge.
  static HostfitPlanner*& current() {
    static HostfitPlanner* planner = nullptr;
    return planner;
  }

  /// The request again, for BOINC's parser. That reads some elements straight from the FILE, and
  /// would crash on a MIOFILE over a buffer.
  FILE* replay() const { return replay_; }

  bool app_plan(const char* plan_class, HOST_USAGE& usage, const WORKUNIT* job) {
    judged_classes_.insert(plan_class);
    describe_job(job, drand());
    const hostfit_usage* found = nullptr;
    if (hostfit_check(request_, plan_class, &found) != HOSTFIT_MATCH) {
      if (config.debug_version_select) log_refusal(plan_class);
      return false;
    }
    copy_usage(*found, usage);
    return true;
  }

  /// BOINC chooses a version once and reuses it for later jobs, which bounds on ids or batches may
  /// rule out. A class that never came to `app_plan` is the project's own code, and not ours to
  /// judge.
  bool refuses_job(const APP_VERSION* version, const WORKUNIT& job) {
    if (version == nullptr || judged_classes_.count(version->plan_class) == 0) return false;
    describe_job(&job, 1);
    return hostfit_check(request_, version->plan_class, nullptr) != HOSTFIT_MATCH;
  }

 private:
  static hostfit_classes* load_classes() {
    std::string path = config.project_path("hostfit_classes.xml");
    if (access(path.c_str(), F_OK) != 0) path = config.project_path("plan_class_spec.xml");
    char* error = nullptr;
    hostfit_classes* classes =
        hostfit_classes_load(access(path.c_str(), F_OK) == 0 ? path.c_str() : nullptr, 0, &error);
    log_error(error);
    hostfit_classes_set_max_ncpus(classes, static_cast<unsigned>(config.max_ncpus));
    return classes;
  }

  static void log_error(char* error) {
    if (error != nullptr) log_messages.printf(MSG_CRITICAL, "hostfit: %s\n", error);
    hostfit_free(error);
  }

  static void copy_usage(const hostfit_usage& from, HOST_USAGE& to) {
    const std::string resource = from.resource;
    const int type = resource == "cpu"      ? PROC_TYPE_CPU
                     : resource == "nvidia" ? PROC_TYPE_NVIDIA_GPU
                     : resource == "amd"    ? PROC_TYPE_AMD_GPU
                                            : coproc_type_name_to_num(from.resource);
    to.proc_type = type < 0 ? PROC_TYPE_CPU : type;
    snprintf(to.custom_coproc_type, sizeof to.custom_coproc_type, "%s",
             type < 0 ? from.resource : "");
    to.avg_ncpus = from.avg_ncpus;
    to.gpu_usage = from.gpu_usage;
    to.gpu_ram = from.gpu_ram;
    to.mem_usage = from.mem_usage;
    to.projected_flops = from.projected_flops;
    to.peak_flops = from.peak_flops;
    snprintf(to.cmdline, sizeof to.cmdline, "%s", from.cmdline);
  }

  /// BOINC knows the account only after it has parsed the request, so this waits for the first job.
  void describe_job(const WORKUNIT* job, double random_draw) {
    hostfit_request_set_job(request_, g_reply->user.id, job != nullptr ? job->id : 0,
                            job != nullptr ? job->batch : 0, random_draw);
    if (knows_preferences_) return;
    knows_preferences_ = true;
    char of_venue[sizeof g_reply->user.project_prefs];
    extract_venue(g_reply->user.project_prefs, g_reply->host.venue, of_venue, sizeof of_venue);
    char* error = nullptr;
    hostfit_request_set_project_prefs(request_, of_venue, &error);
    log_error(error);
  }

  void log_refusal(const char* plan_class) {
    char* why = hostfit_explain(request_, plan_class);
    if (why != nullptr) log_messages.printf(MSG_NORMAL, "[version] %s: %s", plan_class, why);
    hostfit_free(why);
  }

  std::string text_;
  FILE* replay_ = nullptr;
  hostfit_request* request_ = nullptr;
  std::set<std::string> judged_classes_;
  bool knows_preferences_ = false;
};

#endif
