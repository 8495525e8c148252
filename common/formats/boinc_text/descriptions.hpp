#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "hostfit/common/host.hpp"

// The words for devices, sizes and platforms that the event log and boinccmd share.
namespace hostfit::boinc_text {

/// The size that `text` starts with, such as "3.74 GB" or "12288MB". BOINC's units are binary.
std::optional<Bytes> leading_size(std::string_view text);
/// The count above 0 that is the first word of `text`.
std::optional<std::uint32_t> leading_count(std::string_view text);

/// One line about a card. The description is "NAME (driver version 560.81, ..., 12288MB, ...)". Of
/// one that was cut off, only the whole pieces count.
struct CardLine {
  Vendor vendor = Vendor::other;
  std::string_view type;  ///< For `Vendor::other`.
  std::uint32_t number = 0;
  bool unused = false;
  std::string_view description;
};

/// Reads "0 (not used): DESCRIPTION", after any words that name the kind of card.
std::optional<CardLine> split_card_line(std::string_view text);
/// Whether the description gets as far as its figures.
bool has_figures(const CardLine& line);

/// The card as CUDA or CAL lists it.
void add_native_line(Host& host, const CardLine& line);
void add_opencl_line(Host& host, const CardLine& line);
/// Reads "NAME (OpenCL driver vendor: ...)". False when it is not whole.
bool add_cpu_driver_line(Host& host, std::string_view description);

/// Works out the platforms, and whatever else follows from several lines together. The host has its
/// `whole_lists`. `build` is the platform that the client was built for, if that is known.
void draw_conclusions(Host& host, std::string_view build);

}  // namespace hostfit::boinc_text
