#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "targets.hpp"

// A fuzzer's inputs are too small for a quadratic cost to show, so they are grown first.
namespace hostfit::fuzz {

/// `input`, with two of its pieces repeated until it has about `bytes`. Its contents pick the
/// pieces, so an input always grows in the same way.
std::string grown(std::string_view input, std::size_t bytes);

/// Feeds the target the grown input. It is a finding when four times the size costs more than
/// eight times the CPU time.
void check_growth(const Target& target, std::string_view input);

}  // namespace hostfit::fuzz
