#include "catalog/launcher.hpp"

#include <fmt/core.h>

#include "protocol/crypto.hpp"
#include "support/text.hpp"

namespace hostfit::server {

// Leave its bytes alone unless they must change: admins who sign offline have signed these.
std::string_view launcher_script() {
  return R"sh(#!/bin/sh
# hostfit's launcher: runs an ordinary program as a BOINC job.
# The file hostfit_program.SECONDS is BOINC's link to the program, and names its time limit.
for link in hostfit_program.*; do limit=${link##*.}; done
IFS= read -r target <"$link"
target=${target#*>}
target=${target%<*}
program=./${target##*/}
[ -f "$program" ] || program=$target
chmod u+x "$program"
rm -f hostfit_timed_out

# In a process group of its own where that can be had, so that its children end with it.
if command -v setsid >/dev/null 2>&1; then
    setsid "$program" "$@" &
else
    "$program" "$@" &
fi
child=$!
end_program() { kill -s KILL -- "-$child" 2>/dev/null || kill -s KILL "$child" 2>/dev/null; }

# The program must not outlive its time, this script, or (where it can be seen) the client.
client=$PPID
kill -0 "$client" 2>/dev/null || client=$$
(
    left=$limit
    while [ "$left" -gt 0 ] && kill -0 $$ && kill -0 "$client"; do
        sleep 1
        left=$((left - 1))
    done
    [ "$left" -gt 0 ] || : >hostfit_timed_out
    end_program
) >/dev/null 2>&1 &
watchdog=$!

wait "$child"
status=$?
kill "$watchdog" 2>/dev/null
kill -s KILL -- "-$child" 2>/dev/null
if [ -f hostfit_timed_out ]; then
    echo "hostfit: the trial was ended at its time limit of $limit s" >&2
    exit 197
fi
[ "$status" -eq 0 ] && : >boinc_finish_called
exit "$status"
)sh";
}

const std::string& launcher_name() {
  static const std::string name =
      fmt::format("hostfit_launcher_{:.8}.sh", sha256_hex(launcher_script()));
  return name;
}

bool launcher_runs_on(std::string_view platform) {
  // Android keeps its shell elsewhere.
  return !contains(platform, "windows") && !contains(platform, "android");
}

std::string windows_launcher_name(std::string_view sha256) {
  return fmt::format("hostfit_launcher_{:.8}.exe", sha256);
}

std::string launcher_link_name(std::chrono::seconds time_limit) {
  return fmt::format("hostfit_program.{}", time_limit.count());
}

}  // namespace hostfit::server
