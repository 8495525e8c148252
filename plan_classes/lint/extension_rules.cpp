#include <fmt/core.h>

#include <algorithm>

#include "lint/rules.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace hostfit::engine {
namespace {

constexpr std::string_view khronos_prefix = "cl_khr_";
/// What follows that prefix. Vendors' own extensions are too many to list.
constexpr std::string_view khronos_extensions =
    "fp64 fp16 3d_image_writes async_work_group_copy_fence byte_addressable_store command_buffer "
    "command_buffer_multi_device command_buffer_mutable_dispatch create_command_queue "
    "d3d10_sharing d3d11_sharing depth_images device_enqueue_local_arg_types device_uuid "
    "dx9_media_sharing egl_event egl_image expect_assume extended_async_copies extended_bit_ops "
    "extended_versioning external_memory external_memory_dma_buf external_memory_opaque_fd "
    "external_memory_win32 external_semaphore external_semaphore_opaque_fd "
    "external_semaphore_sync_fd external_semaphore_win32 gl_depth_images gl_event gl_msaa_sharing "
    "gl_sharing global_int32_base_atomics global_int32_extended_atomics icd il_program "
    "image2d_from_buffer initialize_memory int64_base_atomics int64_extended_atomics "
    "integer_dot_product kernel_clock local_int32_base_atomics local_int32_extended_atomics "
    "mipmap_image mipmap_image_writes pci_bus_info priority_hints select_fprounding_mode semaphore "
    "spir spirv_extended_debug_info spirv_linkonce_odr spirv_no_integer_wrap_decoration "
    "spirv_queries srgb_image_writes subgroup_ballot subgroup_clustered_reduce "
    "subgroup_extended_types subgroup_named_barrier subgroup_non_uniform_arithmetic "
    "subgroup_non_uniform_vote subgroup_rotate subgroup_shuffle subgroup_shuffle_relative "
    "subgroups suggested_local_work_size terminate_context throttle_hints "
    "work_group_uniform_arithmetic";

}  // namespace

void review_extension(const Setting& setting, Review& review) {
  static const std::vector<std::string_view> known = split_words(khronos_extensions);
  const std::string& word = setting.text;
  const bool is_well_formed = (word.starts_with("cl_") || word.starts_with("cles_")) &&
                              word.find_first_of(" \t\n,|") == std::string::npos;
  const std::string lower = to_lower(word);
  const bool is_khronos = lower.starts_with(khronos_prefix);
  if (word.empty() || (is_well_formed && !is_khronos)) return;
  const std::string rest = is_khronos ? lower.substr(khronos_prefix.size()) : lower;
  const auto same = std::ranges::find_if(
      known, [&](std::string_view each) { return std::ranges::is_permutation(each, rest); });
  if (is_well_formed && word == lower && std::ranges::count(known, rest) != 0) return;
  std::string_view meant = same != known.end() ? *same : "";
  // Khronos keeps adding extensions, so only a slip of a known one is sure to be a mistake.
  const bool is_sure = !is_well_formed || !meant.empty();
  if (meant.empty() && ++review.file.searches <= 200) meant = nearest_word(rest, known);
  review.add(is_sure ? Severity::error : Severity::warning, setting.line, "extension-spelling",
             fmt::format("no driver is known to report an OpenCL extension {}", in_quotes(word)),
             meant.empty() ? "name one extension, as clinfo spells it"
                           : fmt::format("did you mean {}{}?", khronos_prefix, meant));
}

}  // namespace hostfit::engine
