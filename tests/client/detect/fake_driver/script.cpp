#include "script.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "os.hpp"
#include "probe/error_names.hpp"

namespace hostfit::fake {
namespace {

void read_script(Thing& root) {
  std::ifstream file(own_path() + ".txt");
  Thing* subject = &root;
  for (std::string line; std::getline(file, line);) {
    line.erase(0, line.find_first_not_of(' '));
    if (line == "platform" || line == "device") {
      Thing& parent = line == "platform" ? root : root.children.back();
      subject = &parent.children.emplace_back();
      subject->parent = &parent;
    } else if (const std::size_t equals = line.find(" = "); equals != std::string::npos) {
      std::string value = line.substr(equals + 3);
      if (value.starts_with('"')) value = value.substr(1, value.size() - 2);
      subject->facts[line.substr(0, equals)] = value;
    }
  }
}

}  // namespace

void note(const char* ending, const std::string& line) {
  std::ofstream(own_path() + ending, std::ios::app) << line << '\n';
}

const std::string* Thing::find(std::string_view key) const {
  if (const auto found = facts.find(key); found != facts.end()) return &found->second;
  return parent != nullptr ? parent->find(key) : nullptr;
}

double Thing::number(std::string_view key, double otherwise) const {
  const std::string* text = find(key);
  return text != nullptr ? std::stod(*text) : otherwise;
}

cl_int Thing::react_to(std::string_view call) const {
  if (call == "clCreateContext") note(".contexts", "created");
  const std::string* action = find("on " + std::string(call));
  if (action == nullptr) return CL_SUCCESS;
  const std::string* variable = find("faults need variable");
  if (variable != nullptr && std::getenv(variable->c_str()) == nullptr) return CL_SUCCESS;
  const std::string* file = find("faults need file");
  if (file != nullptr && !std::ifstream(*file)) return CL_SUCCESS;
  misbehave(*action);
  const auto* error = std::ranges::find(probe::error_names, *action, &probe::NamedError::name);
  return error != probe::error_names.end() ? error->code : CL_SUCCESS;
}

Thing& driver() {
  static Thing root;
  [[maybe_unused]] static const bool read = (read_script(root), true);
  return root;
}

}  // namespace hostfit::fake
