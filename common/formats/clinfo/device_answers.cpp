#include <fmt/format.h>

#include <array>
#include <span>

#include "formats/clinfo/labels.hpp"
#include "formats/clinfo/listing.hpp"
#include "formats/opencl/decoder.hpp"
#include "formats/opencl/queries.hpp"
#include "hostfit/common/errors.hpp"
#include "support/text.hpp"

// Turns what `clinfo` printed back into the answers that the driver gave it.
namespace hostfit::clinfo {
namespace {

using opencl::query;
using opencl::Shape;

// The words for each bit field's bits, from the lowest up. AMD's clinfo writes "ACCRLERATOR".
constexpr auto type_words =
    std::to_array<std::string_view>({"default", "cpu", "gpu", "lerator", "custom"});
constexpr auto precision_words = std::to_array<std::string_view>(
    {"CL_FP_DENORM", "CL_FP_INF_NAN", "CL_FP_ROUND_TO_NEAREST", "CL_FP_ROUND_TO_ZERO",
     "CL_FP_ROUND_TO_INF", "CL_FP_FMA", "CL_FP_SOFT_FLOAT", "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT"});
constexpr auto execution_words =
    std::to_array<std::string_view>({"CL_EXEC_KERNEL", "CL_EXEC_NATIVE_KERNEL"});

std::string bits_named(std::string_view text, std::span<const std::string_view> words) {
  std::uint64_t field = 0;
  for (std::size_t bit = 0; bit < words.size(); ++bit) {
    if (contains_any_case(text, words[bit])) field |= std::uint64_t{1} << bit;
  }
  return std::to_string(field);
}

/// "0x10de", "10deh" or "4318"; "1900MHz"; "4294967296 (4GiB)".
std::optional<std::uint64_t> parse_figure(std::string_view text) {
  const std::string word = to_lower(text.substr(0, text.find_first_of(" \t,(")));
  std::string_view digits = word;
  if (digits.starts_with("0x")) return parse_unsigned(digits.substr(2), 16);
  if (digits.ends_with('h')) return parse_unsigned(digits.substr(0, digits.size() - 1), 16);
  if (digits.ends_with("mhz")) digits.remove_suffix(3);
  return parse_unsigned(digits);
}

/// "PCI-E, 0000:1a:00.0", or in decimal "PCI[ B#26, D#0, F#0 ]".
std::optional<PciAddress> parse_topology(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '#');
  if (parts.size() != 4) return PciAddress::parse(trim(split(text, ',').back()));
  const auto number = [&](std::size_t at) {
    const std::string_view digits = parts[at].substr(0, parts[at].find_first_of(",]"));
    return static_cast<std::uint32_t>(parse_integer(digits).value_or(0));
  };
  return PciAddress{.bus = number(1), .device = number(2), .function = number(3)};
}

std::optional<std::string> address_answer(Shape shape, std::string_view text) {
  const std::optional<PciAddress> address = parse_topology(text);
  if (!address) return std::nullopt;
  const auto [domain, bus, device, function] = *address;
  if (shape == Shape::pci_address) return fmt::format("{} {} {} {}", domain, bus, device, function);
  return fmt::format("1 {} {} {} {}", fmt::join(std::array<int, 20>{}, " "), bus, device, function);
}

std::optional<std::string> uuid_answer(std::string_view text) {
  const auto bytes = from_hex(fmt::to_string(fmt::join(split(text, '-'), "")));
  if (!bytes) return std::nullopt;
  return fmt::to_string(fmt::join(std::vector<unsigned char>(bytes->begin(), bytes->end()), " "));
}

/// Byte order is a truth too: "64, Big-Endian" or "Big".
bool denies(std::string_view text) {
  const std::string value = to_lower(text);
  return value == "no" || value == "cl_false" || value == "false" || contains(value, "big");
}

/// None where clinfo shows no answer, or shows it in a way that nothing depends on.
std::optional<std::string> answer_to(const opencl::Query& row, const Printed& printed,
                                     std::string_view file) {
  if (printed.text.starts_with('<')) return std::nullopt;
  // A bit field's line may be a bare heading, or say "(n/a)", when no bit is set.
  if (row.shape == Shape::precision_bits) return bits_named(printed.text, precision_words);
  if (row.shape == Shape::execution_bits) return bits_named(printed.text, execution_words);
  const std::string_view text = printed.text == "(n/a)" ? std::string_view() : printed.text;
  if (row.shape == Shape::text) return std::string(text);
  if (text.empty()) return std::nullopt;
  switch (row.shape) {
    case Shape::truth:
      return denies(text) ? "0" : "1";
    case Shape::type_bits:
      return bits_named(text, type_words);
    case Shape::uuid:
      return uuid_answer(text);
    case Shape::pci_address:
    case Shape::amd_topology:
      return address_answer(row.shape, text);
    default:
      break;
  }
  if (const std::optional<std::uint64_t> number = parse_figure(text)) {
    return std::to_string(*number);
  }
  if (row.shape == Shape::amd_free_memory) return std::nullopt;
  throw InputError({std::string(file), printed.line,
                    fmt::format("{} must be a number, not {}", row.name, in_quotes(text))});
}

Answers answers_to(std::span<const opencl::Query> queries, const Printout& printout,
                   std::string_view file) {
  Answers answers;
  for (const opencl::Query& row : queries) {
    const auto printed = printout.find(row.name);
    if (printed == printout.end()) continue;
    if (std::optional<std::string> answer = answer_to(row, printed->second, file)) {
      answers.emplace(row.name, std::move(*answer));
    }
  }
  return answers;
}

/// The readable layout makes one line of each group of NVIDIA's answers.
void add_nvidias_answers(const Printout& printout, Answers& answers) {
  if (const auto capability = Version::parse(text_of(printout, nv_capability_line))) {
    answers.emplace(query("CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV"),
                    std::to_string(capability->parts[0]));
    answers.emplace(query("CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV"),
                    std::to_string(capability->parts[1]));
  }
  if (const auto shown = parse_topology(text_of(printout, nv_topology_line))) {
    // clinfo splits the slot as if its three low bits were a function, and shows 06.0 as 00.6.
    const std::uint32_t slot = 8 * shown->device + shown->function;
    constexpr std::uint32_t slots_on_a_bus = 32;
    answers.emplace(query("CL_DEVICE_PCI_DOMAIN_ID_NV"), std::to_string(shown->domain));
    answers.emplace(query("CL_DEVICE_PCI_BUS_ID_NV"), std::to_string(shown->bus));
    answers.emplace(query("CL_DEVICE_PCI_SLOT_ID_NV"),
                    std::to_string(slot < slots_on_a_bus ? slot : shown->device));
  }
}

}  // namespace

std::string_view text_of(const Printout& printout, std::string_view query) {
  const auto found = printout.find(query);
  if (found == printout.end()) return {};
  const std::string_view text = found->second.text;
  return text.starts_with('<') || text == "(n/a)" ? std::string_view() : text;
}

std::optional<ListedDevice> read_device(const Printout& platform, const Printout& device,
                                        std::string_view file) {
  Answers answers = answers_to(opencl::device_queries, device, file);
  add_nvidias_answers(device, answers);
  // An error in place of the name does not mean that the device was cut off.
  if (device.contains(query("CL_DEVICE_NAME"))) answers.try_emplace("CL_DEVICE_NAME");
  std::optional<ListedDevice> listed =
      opencl::decode_device(answers_to(opencl::platform_queries, platform, file), answers);
  if (listed) {
    // A paste may have wrapped the list, or widened its spaces.
    std::string& extensions = listed->device.extensions;
    extensions = fmt::to_string(fmt::join(split_words(extensions), " "));
  }
  return listed;
}

}  // namespace hostfit::clinfo
