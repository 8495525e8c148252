#pragma once

#include <string>

// What Plug and Play knows, as the answers that machine.cpp describes.
namespace hostfit::client::windows {

std::string list_adapters();
std::string list_adapter_drivers();

}  // namespace hostfit::client::windows
