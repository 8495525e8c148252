#pragma once

#include <vector>

#include "formats/xml/gate.hpp"
#include "formats/xml/tree.hpp"
#include "hostfit/common/scheduler_request.hpp"

namespace hostfit::boinc {

/// A key of hostfit's JSON that BOINC's tags cannot express.
struct ExtraFact {
  std::string name;
  std::string json;
  Diagnostic place;
};

/// Returns the extra facts, which `apply_extra_facts` sets once all else is read. In a scheduler
/// request BOINC takes the GPUs from beside `<host_info>` and not from inside it, and so do we.
std::vector<ExtraFact> read_host_info(const xml::Document& document, const xml::Block& block,
                                      SchedulerRequest& request);
void apply_extra_facts(const std::vector<ExtraFact>& facts, Host& host);

void read_coprocs(const xml::Document& document, const xml::Block& block,
                  SchedulerRequest& request);

/// One of `gpu_elements`, for a `gpu` that has its vendor.
void read_gpu(const xml::Element& element, Gpu& gpu, WorkRequest& work);
/// An `<opencl_cpu_prop>`.
void read_cpu_platform(const xml::Element& element, OpenclDevice& device);

/// Reads any BOINC message that holds a `<host_info>`.
SchedulerRequest read_message(const xml::Document& document, const xml::Block& root,
                              std::vector<Diagnostic>* notes);

}  // namespace hostfit::boinc
