// The few names of a BOINC scheduler that examples/embed/hostfit_planner.h uses.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>

enum { PROC_TYPE_CPU, PROC_TYPE_NVIDIA_GPU, PROC_TYPE_AMD_GPU, PROC_TYPE_INTEL_GPU };
enum { MSG_CRITICAL, MSG_NORMAL };

struct HOST_USAGE {
  int proc_type;
  double avg_ncpus, gpu_usage, gpu_ram, mem_usage, projected_flops, peak_flops;
  char cmdline[256];
  char custom_coproc_type[256];
};

struct WORKUNIT {
  long id;
  int batch;
};

struct APP_VERSION {
  char plan_class[256];
};

inline struct {
  struct {
    long id = 1;
    char project_prefs[1024] = "";
  } user;
  struct {
    char venue[256] = "";
  } host;
} reply, *g_reply = &reply;

inline struct {
  int max_ncpus = 4;
  bool debug_version_select = true;
  std::filesystem::path folder;

  std::string project_path(const char* name) const { return folder / name; }
} config;

inline struct {
  std::string text;

  void printf(int /*level*/, const char* format, auto... values) {
    char line[1024];
    std::snprintf(line, sizeof line, format, values...);
    text += line;
  }
} log_messages;

inline double drand() { return 0.5; }

inline int coproc_type_name_to_num(const std::string& name) {
  return name == "intel_gpu" ? PROC_TYPE_INTEL_GPU : -1;
}

/// The tests give the preferences as BOINC's would leave them.
inline void extract_venue(const char* all, const char* /*venue*/, char* out, int size) {
  std::snprintf(out, size, "%s", all);
}
