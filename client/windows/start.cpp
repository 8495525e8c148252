#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <cstdio>

namespace {

/// Runs before `main` in each of our programs.
[[gnu::constructor]] void prepare_process() {
  // Output has the same bytes on every system.
  _setmode(_fileno(stdout), _O_BINARY);
  _setmode(_fileno(stderr), _O_BINARY);
  // A crash or a missing DLL must not wait for a click. Children inherit this.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
}

}  // namespace
