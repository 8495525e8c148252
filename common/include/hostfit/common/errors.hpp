// A public header: code written against it keeps working in every later release.
#pragma once

#include <stdexcept>
#include <string>

namespace hostfit {

/// Something to say about a place in a file.
struct Diagnostic {
  std::string file;
  int line = 0;  ///< 0 when it concerns the whole file.
  std::string message;

  bool operator==(const Diagnostic&) const = default;
};

/// "file:line: message", without the parts that are not known.
std::string to_string(const Diagnostic& diagnostic);

/// Input that cannot be used. Commands end with status 2, and routes answer 400.
class InputError : public std::runtime_error {
 public:
  explicit InputError(Diagnostic diagnostic);
  explicit InputError(const std::string& message);

  [[nodiscard]] const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

/// The network or the store failed, and a later try may work. Commands end with status 3.
class ServiceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace hostfit
