#pragma once

#include <filesystem>
#include <string>

// The files of hostfit's client that a survey needs.
namespace hostfit::server {

struct ClientFiles {
  std::string origin;  ///< For messages.
  std::string program;
  std::string probe;
  std::string licenses;  ///< All their texts, one after the other.
};

// These throw `InputError` when a program is missing, or the archive cannot be read to its end.

/// A .tar.gz or .zip file. Nothing is unpacked, so the paths in it do not matter.
ClientFiles read_client_archive(const std::filesystem::path& archive);
/// An unpacked archive, or the folder into which the client is installed.
ClientFiles read_client_folder(const std::filesystem::path& folder);

}  // namespace hostfit::server
