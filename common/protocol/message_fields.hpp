#pragma once

#include "formats/record.hpp"
#include "protocol/messages.hpp"

// The JSON key of each member of the report's messages.
namespace hostfit::report {

void visit_fields(Like<TrialOutcome> auto& outcome, auto&& field) {
  field("trial", outcome.trial);
  field("success", outcome.success);
  field("exit_status", outcome.exit_status);
  field("timed_out", outcome.timed_out);
  field("seconds", outcome.seconds);
  field("stderr", outcome.stderr_tail);
  field("local_fault", outcome.local_fault);
  field("download_failed", outcome.download_failed);
}

void visit_fields(Like<Request> auto& request, auto&& field) {
  field("host_key", request.host_key);
  field("host", request.host);
  field("app", request.app);
  field("runs_trials", request.runs_trials);
  field("shows_all_drivers", request.shows_all_drivers);
  field("outcomes", request.outcomes);
  field("allows_beta", request.allows_beta);
  field("asks_for_retry", request.asks_for_retry);
}

void visit_fields(Like<Ground> auto& ground, auto&& field) {
  field("tag", ground.tag);
  field("message", ground.message);
}

void visit_fields(Like<Rival> auto& rival, auto&& field) {
  field("version", rival.version);
  field("platform", rival.platform);
  field("plan_class", rival.plan_class);
  field("reasons", rival.reasons);
}

void visit_fields(Like<DeviceAddress> auto& device, auto&& field) {
  field("name", device.name);
  field("icd", device.icd);
  field("platform_name", device.platform_name);
  field("device_index", device.device_index);
  field("uuid", device.uuid);
  field("pci_address", device.pci_address);
}

void visit_fields(Like<OfferedFile> auto& file, auto&& field) {
  field("name", file.name);
  field("open_name", file.open_name);
  field("url", file.url);
  field("size", file.size);
  field("sha256", file.sha256);
  field("signature", file.signature);
  field("main_program", file.main_program);
  field("executable", file.executable);
}

void visit_fields(Like<TrialOffer> auto& trial, auto&& field) {
  field("name", trial.name);
  field("command_line", trial.command_line);
  field("time_limit_seconds", trial.time_limit_seconds);
}

/// The members that only an offer with a version has.
void visit_choice_fields(Like<Offer> auto& offer, auto&& field) {
  field("platform", offer.platform);
  field("plan_class", offer.plan_class);
  field("avg_ncpus", offer.avg_ncpus);
  field("gpu_usage", offer.gpu_usage);
  field("gpu_ram", offer.gpu_ram);
  field("mem_usage", offer.mem_usage);
  field("projected_flops", offer.projected_flops);
  field("peak_flops", offer.peak_flops);
  field("cmdline", offer.cmdline);
  field("devices", offer.devices);
  field("opencl_driver", offer.opencl_driver);
  field("opencl_platform", offer.opencl_platform);
  field("opencl_device", offer.opencl_device);
  field("opencl_device_index", offer.opencl_device_index);
  field("device_uuid", offer.device_uuid);
  field("pci_address", offer.pci_address);
  field("device", offer.device);
  field("files", offer.files);
  field("trial", offer.trial);
  field("cmdline_forms", offer.cmdline_forms);
  field("signature", offer.signature);
}

/// Readers fill the members in this order, so `version` is known in time for them too.
void visit_fields(Like<Offer> auto& offer, auto&& field) {
  field("app", offer.app);
  field("resource", offer.resource);
  field("version", offer.version);
  if (offer.version) {
    visit_choice_fields(offer, field);
  } else {
    field("reasons", offer.reasons);
    field("way_out", offer.way_out);
  }
  field("losers", offer.losers);
}

void visit_fields(Like<Reply> auto& reply, auto&& field) {
  field("project", reply.project);
  field("public_key", reply.public_key);
  field("selections", reply.selections);
  field("acknowledged", reply.acknowledged);
}

}  // namespace hostfit::report
