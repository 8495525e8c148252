#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "binaries/binary.hpp"
#include "model/needs.hpp"

// What a main program, together with the files that are shipped beside it, needs of a host.
namespace hostfit::binaries {

/// Something about the files that is no need.
struct Remark {
  enum class Kind : std::uint8_t {
    flawed,         ///< A file cannot be read, or not all of it.
    not_a_program,  ///< The main file is nothing that a system starts.
    wrong_machine,  ///< A library is shipped, but is for another machine than its program.
    note,
  };

  Kind kind = Kind::note;
  std::string file;
  std::string text;  ///< What follows the file's name in a sentence.
};

struct Needs {
  std::vector<Need> needs;  ///< By kind, and of one kind the certain ones first.
  std::vector<Remark> remarks;

  /// Adds a need unless one that says as much is there, and drops those that say less.
  void add(Need need);
  /// Null when there is no certain need of that kind.
  [[nodiscard]] const Need* certain(NeedKind kind) const;
  [[nodiscard]] bool mentions(NeedKind kind) const;
};

struct ShippedFile {
  std::string name;
  std::string open_name;  ///< The name by which programs open it, if that differs.
  std::shared_ptr<const Binary> binary;
};

/// `platform` chooses among the images of fat files. It may be empty.
Needs needs_of(std::span<const ShippedFile> files, std::size_t main, std::string_view platform);

}  // namespace hostfit::binaries
