// ext4 gives a 64-bit process, such as qemu, positions in a folder that do not fit in 32 bits, so
// readdir fails in a 32-bit library built without large files. Debian's ICD loader is one. A real
// 32-bit process gets positions that fit.
#undef _FILE_OFFSET_BITS

#include <dirent.h>

#include <cstring>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's name is reserved.
dirent* readdir(DIR* folder) {
  static thread_local dirent entry;
  const dirent64* const wide = readdir64(folder);
  if (wide == nullptr) return nullptr;
  entry = {.d_ino = static_cast<ino_t>(wide->d_ino), .d_type = wide->d_type};
  std::strncpy(entry.d_name, wide->d_name, sizeof entry.d_name - 1);
  return &entry;
}
