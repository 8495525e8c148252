#include "protocol/signatures.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace hostfit::report {
namespace {

/// A text follows its length, so that it cannot stand in for the lines after it.
std::string sized_line(std::string_view text) { return fmt::format("{}:{}\n", text.size(), text); }

}  // namespace

std::string statement_of(const OfferedFile& file) {
  return fmt::format("hostfit-file-1\n{}{}{}\n{:d}{:d}\n{}", sized_line(file.name),
                     sized_line(file.open_name), file.size, file.main_program, file.executable,
                     to_lower(file.sha256));
}

std::string statement_of(const Offer& offer) {
  std::string text = fmt::format(
      "hostfit-version-1\n{}{}\n{}{}{}{}\n", sized_line(offer.app), offer.version.value_or(0),
      sized_line(offer.platform), sized_line(offer.plan_class),
      sized_line(offer.trial ? offer.trial->command_line : ""), offer.cmdline_forms.size());
  for (const std::string& form : offer.cmdline_forms) text += sized_line(form);
  for (const OfferedFile& file : offer.files) text += sized_line(statement_of(file));
  return text;
}

bool is_signed_by(std::string_view public_key, const OfferedFile& file) {
  return verify_signature(public_key, statement_of(file), file.signature);
}

bool is_signed_by(std::string_view public_key, const Offer& offer) {
  return verify_signature(public_key, statement_of(offer), offer.signature);
}

}  // namespace hostfit::report
