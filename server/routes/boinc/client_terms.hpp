#pragma once

#include <string>
#include <string_view>

#include "routes/boinc/work_plan.hpp"

// A choice, reworded so that BOINC's client takes it as it is meant.
namespace hostfit::server {

/// An assignment in the terms that a client is told.
struct Terms {
  std::string plan_class;
  std::string version_arguments;
  std::string job_arguments;
  double flops = 0;
};

Terms terms_of(const Assignment& assignment);

/// The name that the host's client has for this kind of GPU.
std::string_view coprocessor_type(const Gpu& gpu, const Host& host);

}  // namespace hostfit::server
