#pragma once

#include <array>
#include <string>
#include <vector>

#include "support/windows/win32.hpp"

namespace hostfit::client {

struct JobSpec {
  std::wstring program;
  std::wstring arguments;    ///< What follows the program's name, as `join_arguments` writes it.
  std::wstring environment;  ///< Entries that each end with a NUL; empty for our own.
  std::wstring folder;       ///< Empty for our own.
  std::array<HANDLE, 3> streams{GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE),
                                GetStdHandle(STD_ERROR_HANDLE)};
  /// It inherits this, which must be inheritable, and its streams, and no other handle.
  HANDLE extra = nullptr;
  DWORD flags = 0;
};

/// A stream that is empty, and that swallows what is written to it.
win32::Handle open_null_device();

/// Each word after a space, and quoted so that the C runtime of the program reads it back whole.
std::wstring join_arguments(const std::vector<std::string>& words);

/// A process in a job object of its own. It and all that it starts end with this object, or with
/// us, however we end.
class Job {
 public:
  explicit Job(const JobSpec& spec);

  /// Why it did not start, or else zero.
  [[nodiscard]] DWORD error() const { return error_; }
  [[nodiscard]] HANDLE process() const { return process_.get(); }
  [[nodiscard]] int exit_code() const;
  [[nodiscard]] double cpu_seconds() const;
  /// Holds every process in the job still, until `resume`.
  void suspend();
  void resume();
  /// Ends every process in the job, and waits a little for them to go.
  void end() const;

 private:
  DWORD start(const JobSpec& spec);
  [[nodiscard]] JOBOBJECT_BASIC_ACCOUNTING_INFORMATION accounts() const;

  win32::Handle job_;
  win32::Handle process_;
  std::vector<win32::Handle> suspended_;
  DWORD error_;
};

}  // namespace hostfit::client
