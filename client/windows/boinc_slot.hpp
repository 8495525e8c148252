#pragma once

#include <optional>
#include <string>

#include "support/windows/win32.hpp"

// What a stock BOINC client leaves in the folder of a job, which is our working folder.
namespace hostfit::client {

struct Task {
  std::wstring program;  ///< Empty when it is not a file that the client has verified.
  DWORD seconds = 0;
};

/// Nothing when this is not the folder of a job.
std::optional<Task> read_task();

/// The client's orders to the job, which come through shared memory.
class Orders {
 public:
  enum class Order { none, suspend, resume, quit, abort };

  Orders();
  Orders(const Orders&) = delete;
  Orders& operator=(const Orders&) = delete;
  ~Orders();

  /// A client restarts a job that leaves an order unread for three minutes.
  Order take();

 private:
  char* channel_ = nullptr;
};

}  // namespace hostfit::client
