#include "system/windows/devices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/text.hpp"
#include "system/windows/registry.hpp"
// After windows.h, which the line above brings.
#include <cfgmgr32.h>
#include <setupapi.h>

namespace hostfit::client::windows {
namespace {

/// Display adapters, cards without a display, and the components that their drivers install.
constexpr auto classes_with_drivers = std::to_array<GUID>({
    {0x4d36e968, 0xe325, 0x11ce, {0xbf, 0xc1, 0x08, 0x00, 0x2b, 0xe1, 0x03, 0x18}},
    {0xf01a9d53, 0x3ff6, 0x48d2, {0x9f, 0x97, 0xc8, 0xa7, 0x00, 0x4b, 0xe1, 0x0c}},
    {0x5c4c3332, 0x344d, 0x483c, {0x87, 0x39, 0x25, 0x9e, 0x93, 0x4c, 0x9c, 0xc8}},
});

struct Device {
  /// A list comes with spaces between its items.
  std::string text(DWORD property) {
    std::array<wchar_t, 2048> value{};
    if (!read(property, value.data(), sizeof value - 2 * sizeof(wchar_t))) return {};
    std::ranges::replace(value, L'\0', L' ');
    return std::string(trim(win32::narrow({value.data(), value.size()})));
  }

  DWORD number(DWORD property) {
    DWORD value = 0;
    return read(property, &value, sizeof value) ? value : 0;
  }

  /// The code that Device Manager shows, or zero.
  [[nodiscard]] ULONG problem() const {
    ULONG status = 0;
    ULONG code = 0;
    if (CM_Get_DevNode_Status(&status, &code, data.DevInst, 0) != CR_SUCCESS) return 0;
    if ((status & DN_NEED_RESTART) != 0) return CM_PROB_NEED_RESTART;
    return (status & DN_HAS_PROBLEM) != 0 ? code : 0;
  }

  bool read(DWORD property, void* value, DWORD room) {
    return SetupDiGetDeviceRegistryPropertyW(set, &data, property, nullptr,
                                             static_cast<BYTE*>(value), room, nullptr);
  }

  HDEVINFO set;
  SP_DEVINFO_DATA data{.cbSize = sizeof data};
};

/// The lines that `describe` gives for the devices of a class, or else of a bus.
std::string lines_for(const GUID* kind, const wchar_t* bus, std::string (*describe)(Device&)) {
  Device device{SetupDiGetClassDevsW(kind, bus, nullptr,
                                     DIGCF_PRESENT | (kind == nullptr ? DIGCF_ALLCLASSES : 0))};
  if (device.set == INVALID_HANDLE_VALUE) return {};
  std::string lines;
  for (DWORD index = 0; SetupDiEnumDeviceInfo(device.set, index, &device.data); ++index) {
    if (const std::string line = describe(device); !line.empty()) lines += line + '\n';
  }
  SetupDiDestroyDeviceInfoList(device.set);
  return lines;
}

/// "10DE" for "VEN_" and "PCI\VEN_10DE&DEV_2503".
std::string_view id_after(std::string_view label, std::string_view ids) {
  const std::size_t at = ids.find(label);
  return at == std::string_view::npos ? "0" : ids.substr(at + label.size(), 4);
}

// By its PCI class, since a card that no driver has taken is in no device class.
std::string adapter_line(Device& device) {
  const std::string ids = device.text(SPDRP_HARDWAREID) + ' ' + device.text(SPDRP_COMPATIBLEIDS);
  if (!contains(ids, "CC_03")) return {};
  const DWORD segment_and_bus = device.number(SPDRP_BUSNUMBER);
  const DWORD slot = device.number(SPDRP_ADDRESS);
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}\t{} {}\t{}\t{}\t{}", segment_and_bus >> 8U,
                     segment_and_bus & 0xffU, HIWORD(slot), LOWORD(slot), id_after("VEN_", ids),
                     id_after("DEV_", ids), device.problem(), device.text(SPDRP_SERVICE),
                     device.text(SPDRP_DEVICEDESC));
}

std::string driver_line(Device& device) {
  // Until the restart, the new DLL would meet the old kernel driver.
  if (device.problem() == CM_PROB_NEED_RESTART) return {};
  HKEY key = SetupDiOpenDevRegKey(device.set, &device.data, DICS_FLAG_GLOBAL, 0, DIREG_DRV,
                                  KEY_QUERY_VALUE);
  if (key == INVALID_HANDLE_VALUE) return {};
  return RegistryKey(key).text("OpenCLDriverName").value_or("");
}

}  // namespace

std::string list_adapters() { return lines_for(nullptr, L"PCI", adapter_line); }

std::string list_adapter_drivers() {
  std::string lines;
  for (const GUID& kind : classes_with_drivers) lines += lines_for(&kind, nullptr, driver_line);
  return lines;
}

}  // namespace hostfit::client::windows
