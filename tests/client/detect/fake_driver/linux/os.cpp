#include "../os.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>

#include "../script.hpp"

namespace hostfit::fake {
namespace {

[[noreturn]] void hang() {
  note(".pids", std::to_string(getpid()));
  while (true) pause();
}

void start_daemon() {
  const pid_t daemon = fork();
  if (daemon != 0) return note(".pids", std::to_string(daemon));
  setsid();
  while (true) pause();
}

void babble() {
  for (int descriptor = 1; descriptor < 10; ++descriptor) dprintf(descriptor, "{ <noise>\n");
}

}  // namespace

std::string own_path() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&hang), &info);
  return info.dli_fname;
}

bool has_company() {
  const char* const vendors = std::getenv("OCL_ICD_VENDORS");
  std::error_code no_folder;
  const std::filesystem::directory_iterator registered(vendors != nullptr ? vendors : "",
                                                       no_folder);
  return std::distance(begin(registered), end(registered)) > 1;
}

void misbehave(std::string_view action) {
  if (action == "crash") raise(SIGSEGV);
  if (action == "exit") _exit(0);
  if (action == "hang") hang();
  if (action == "print") babble();
  if (action == "daemon") start_daemon();
  if (action == "fork" && fork() < 0) std::abort();
}

}  // namespace hostfit::fake
