#pragma once

#include <string>
#include <string_view>

#include "hostfit/plan_classes/engine.hpp"
#include "model/resources.hpp"

// How fleet figures weigh and name a host's processors. An absurd speed weighs nothing, so that
// one bad report cannot outweigh a fleet.
namespace hostfit::server {

/// The benchmark speed of all the host's CPUs, or the peak speed of all its cards of one kind.
Flops capacity(const Host& host, std::string_view resource);
/// The same for what a passing verdict can use: its card, and those of the same model.
Flops capacity(const Host& host, const Verdict& verdict);
Flops gpu_capacity(const Host& host);

bool has_resource(const Host& host, std::string_view resource);
/// False for a GPU that no driver offers, or whose every driver failed its proof.
bool has_working_driver(const Host& host, std::string_view resource);

/// The card's own name, or else its first OpenCL driver's. Empty when it has neither.
const std::string& shown_name_of(const Gpu& gpu);
/// The same, or else the card's kind.
std::string model_of(const Gpu& gpu);
/// The name of the host's CPU, or of its first card of that kind.
std::string model_of(const Host& host, std::string_view resource);
/// "Windows 11", "Linux", "macOS".
std::string_view system_of(const Host& host);
std::string_view platform_of(const Host& host);
/// "Linux, NVIDIA GeForce GTX 970, 4 GiB, driver 535.183.01".
std::string describe_host(const Host& host, std::string_view resource);

}  // namespace hostfit::server
