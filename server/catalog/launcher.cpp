#include "catalog/launcher.hpp"

#include <fmt/core.h>

#include "catalog/file_cache.hpp"
#include "catalog/seal.hpp"
#include "model/platforms.hpp"
#include "protocol/crypto.hpp"
#include "protocol/launching.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace hostfit::server {

static_assert(launching::status_unverified == 213, "the script holds this number");

// Leave its bytes alone unless they must change: admins who sign offline have signed these.
//
// It must be safe under a server that is not. That server chooses the link, the job's input files
// and much of init_data.xml, but BOINC's client writes the <app_file> lines after all of that.
// A file's name could hold a forged closing tag, but only as a path through a folder named "…<".
constexpr std::string_view shell_launcher = R"sh(#!/bin/sh
# hostfit's launcher: runs an ordinary program as a BOINC job.
# The file hostfit_program.SECONDS is BOINC's link to the program, and names its time limit.
refuse() {
    echo "hostfit: the job's program is not one of the files that the BOINC client verified" \
        "for this version; if the version was changed, it needs a new number" >&2
    exit 213
}
for link in hostfit_program.*; do limit=${link##*.}; done
case $limit in '' | 0* | *[!0-9]* | ?????????*) refuse ;; esac
IFS= read -r name <"$link"
name=${name#*>}
name=${name%<*}
name=${name##*/}

# The client checks signatures only on the version's own files, which it lists last.
verified=no
while IFS= read -r line; do
    case $line in
    '</project_preferences>' | '</global_preferences>') verified=no ;;
    "<app_file>$name</app_file>") [ $verified = never ] || verified=yes ;;
    '<app_file>'*'</app_file>') ;;
    '<app_file>'*) verified=never ;;
    esac
done <init_data.xml
folder=$(dirname "$0")
program=$folder/$name
[ $verified = yes ] && [ -f "$program" ] && [ -z "$(find "$folder/" -name '*<')" ] || refuse
# The copy in the job's own folder finds the version's other files beside it.
if cmp -s "$program" "./$name"; then program=./$name; fi
chmod u+x "$program"
rm -f hostfit_ending

# In a process group of its own where that can be had, so that its children follow it.
if command -v setsid >/dev/null 2>&1; then
    setsid "$program" "$@" &
else
    "$program" "$@" &
fi
child=$!
signal() { kill -s "$1" -- "-$child" 2>/dev/null || kill -s "$1" "$child" 2>/dev/null; }

# The client's messages come through a shared file: a byte that says "unread", and then the text.
# The program must not outlive its time, this script, or (where it can be seen) the client.
client=$PPID
kill -0 "$client" 2>/dev/null || client=$$
(
    unread=$(printf '\001')
    pause=0.2 left=$((limit * 5)) runs=1 ending=
    sleep 0.01 || pause=1 left=$limit
    while [ -z "$ending" ] && kill -0 $$ && kill -0 "$client"; do
        sleep $pause
        left=$((left - runs))
        [ $left -gt 0 ] || ending=time
        message=$(dd if=boinc_mmap_file bs=12 count=1)
        case $message in
        "$unread<suspend"*) runs=0; signal STOP ;;
        "$unread<resume"*) runs=1; signal CONT ;;
        "$unread<quit"*) ending=quit ;;
        "$unread<abort"*) ending=abort ;;
        "$unread"*) ;;
        *) continue ;;
        esac
        dd if=/dev/zero of=boinc_mmap_file bs=1 count=1 conv=notrunc
    done
    kill -0 $$ && echo "${ending:-quit}" >hostfit_ending
    signal KILL
) >/dev/null 2>&1 &
watchdog=$!

wait "$child"
status=$?
kill "$watchdog" 2>/dev/null
kill -s KILL -- "-$child" 2>/dev/null
ending=
[ -f hostfit_ending ] && read -r ending <hostfit_ending
case $ending in
time)
    echo "hostfit: the trial was ended at its time limit of $limit s" >&2
    exit 197
    ;;
abort) exit 194 ;;
quit) exit 0 ;; # Without the finish file, the client starts the job again later.
esac
[ "$status" -eq 0 ] && : >boinc_finish_called
exit "$status"
)sh";

std::string_view launcher_script() { return shell_launcher; }

const std::string& launcher_name() {
  static const std::string name =
      fmt::format("hostfit_launcher_{:.8}.sh", sha256_hex(launcher_script()));
  return name;
}

bool launcher_runs_on(std::string_view platform) {
  // Android keeps its shell elsewhere.
  const Os os = traits_of_platform(platform).os;
  return os != Os::windows && os != Os::android;
}

bool is_windows_launcher(const std::filesystem::path& program) {
  constexpr std::size_t max_bytes = std::size_t{32} << 20U;
  return std::filesystem::is_regular_file(program) && !is_being_written(open_descriptor(program)) &&
         contains(read_file(program, max_bytes), launching::unverified_message);
}

std::string windows_launcher_name(std::string_view sha256) {
  return fmt::format("hostfit_launcher_{:.8}.exe", sha256);
}

std::string launcher_link_name(std::chrono::seconds time_limit) {
  return fmt::format("hostfit_program.{}", time_limit.count());
}

bool has_signed_unsafe_launcher(const std::filesystem::path& key_folder, const ProjectKeys& keys) {
  constexpr std::string_view name = "hostfit_launcher_cc291dfd.sh";
  constexpr std::string_view md5 = "9beae9e95febdf82eff0bfd8b1e904d1";
  const std::filesystem::path file = signature_file_of(key_folder / name);
  return keys.boinc_public && std::filesystem::is_regular_file(file) &&
         keys.boinc_public->verified(md5, read_text_file(file, max_key_file_bytes));
}

}  // namespace hostfit::server
