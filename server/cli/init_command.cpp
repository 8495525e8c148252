#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

#include "catalog/keys/digest.hpp"
#include "catalog/keys/project_keys.hpp"
#include "catalog/launcher.hpp"
#include "cli/commands.hpp"
#include "hostfit/common/errors.hpp"
#include "support/files.hpp"

namespace hostfit::server {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t secret_bytes = 32;

constexpr std::string_view starter_classes = R"(<plan_classes>
    <!-- Classes written here add to the stock ones, such as mt, cuda and opencl_nvidia_102.
    <plan_class>
        <name>avx2</name>
        <cpu_feature>avx2</cpu_feature>
        <projected_flops_scale>2</projected_flops_scale>
    </plan_class>
    -->
</plan_classes>
)";

constexpr std::string_view starter_program = "#!/bin/sh\necho \"Hello from $(uname -sm)\" >&2\n";

constexpr std::string_view starter_version = "<version>\n    <trial/>\n</version>\n";

/// Adds to a folder, and never changes what is there.
class Builder {
 public:
  explicit Builder(fs::path project) : project_(std::move(project)) {}

  void add(const fs::path& relative, std::string_view bytes,
           fs::perms permissions = world_readable) {
    const fs::path file = project_ / relative;
    if (fs::exists(fs::symlink_status(file))) return;
    fs::create_directories(file.parent_path());
    write_file(file, bytes, permissions);
    fmt::print("made {}\n", file.string());
    made_any_ = true;
  }

  [[nodiscard]] bool made_any() const { return made_any_; }

 private:
  fs::path project_;
  bool made_any_ = false;
};

/// Only where there is no project yet: in one that exists, a new file could change its answers.
void add_starter_files(Builder& builder) {
  builder.add("plan_class_spec.xml", starter_classes);
  for (const char* platform : {"x86_64-pc-linux-gnu", "aarch64-unknown-linux-gnu"}) {
    const fs::path version = fs::path("apps/hello/1.00") / platform;
    builder.add(version / "hello_1.00.sh", starter_program, world_executable);
    builder.add(version / "version.xml", starter_version);
  }
}

void add_keys(Builder& builder, const fs::path& project, ProjectKeys keys) {
  const fs::path folder = "keys";
  // A lone public key means that the private one is kept elsewhere.
  if (!keys.boinc_public) {
    keys.boinc_private = BoincPrivateKey::generate();
    keys.boinc_public = keys.boinc_private->public_key();
    builder.add(folder / key_file::boinc_private, keys.boinc_private->text(), owner_only);
  }
  builder.add(folder / key_file::boinc_public, keys.boinc_public->text());
  // Where the keys were made before and BOINC's private one has left, the other has left with it.
  const bool keys_have_left = !keys.boinc_private && !keys.account_secret.empty();
  if (keys.ed25519_public.empty() && !keys_have_left) {
    const SigningKey key = SigningKey::generate();
    keys.ed25519_public = key.public_key();
    builder.add(folder / key_file::ed25519, key.to_pem(), owner_only);
  }
  if (keys.ed25519_public.empty()) {
    fmt::print(stderr,
               "There is no Ed25519 key. If it is kept elsewhere, `hostfit-server sign --keys DIR` "
               "adds its public half\n");
  } else {
    builder.add(folder / key_file::ed25519_public, keys.ed25519_public + '\n');
  }
  builder.add(folder / key_file::account_secret, random_hex(secret_bytes) + '\n', owner_only);
  builder.add(folder / key_file::admin_token, random_hex(secret_bytes) + '\n', owner_only);

  // With this signature, the private key can leave the server.
  const fs::path launcher = folder / launcher_name();
  if (keys.boinc_private) {
    builder.add(launcher.string() + ".sig", keys.boinc_private->sign(md5_hex(launcher_script())));
  } else if (!fs::exists(project / (launcher.string() + ".sig"))) {
    builder.add(launcher, launcher_script());
  }
}

struct InitOptions {
  std::string project;
};

void declare(cli::Command command, InitOptions& options) {
  command.option("PROJECT", options.project, "The project's folder, new or existing").required();
}

cli::ExitStatus init(const InitOptions& options) {
  const fs::path project = options.project;
  if (fs::exists(project) && !fs::is_directory(project)) {
    throw InputError({options.project, 0, "is not a folder"});
  }
  const ProjectKeys keys = load_keys(project / "keys");
  const auto has = [&](const char* name) { return fs::exists(project / name); };

  Builder builder(project);
  if (!has("apps") && !has("project.xml") && !has("plan_class_spec.xml"))
    add_starter_files(builder);
  fs::create_directories(project / "apps");
  if (fs::create_directory(project / "keys"))
    fs::permissions(project / "keys", fs::perms::owner_all);
  add_keys(builder, project, keys);

  if (!builder.made_any()) fmt::print("{} lacks nothing\n", options.project);
  std::fflush(stdout);
  const fs::path launcher = project / "keys" / launcher_name();
  if (!fs::exists(launcher.string() + ".sig")) {
    fmt::print(stderr,
               "The private key is not here. For trials of ordinary programs under BOINC's client, "
               "run `hostfit-server sign` where it is, or sign {0} with it and save the signature "
               "as {0}.sig\n",
               launcher.string());
  }
  fmt::print(stderr, "Next: hostfit-server serve {}{}\n", options.project,
             has("cgi-bin") ? " --upstream URL, with the URL of BOINC's own scheduler" : "");
  return cli::ExitStatus::done;
}

}  // namespace

void add_init_command(cli::Program& program) {
  program.add("init", "Make a working project and its keys, or add what one lacks", declare, init);
}

}  // namespace hostfit::server
