// A real server on a project of its own, and Chromium to look at it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const program = process.env.HOSTFIT_SERVER ?? "hostfit-server";

/** @param {string} name  Below tests/data. */
export function testData(name) {
  return fs.readFileSync(fileURLToPath(new URL(`../../../data/${name}`, import.meta.url)), "utf8");
}

/** @param {string[]} words */
const run = (...words) => execFileSync(program, words, { stdio: "pipe" });

/** @param {string} project */
function makeProject(project) {
  for (const version of testData("web/versions.txt").trim().split("\n")) {
    const folder = join(project, "apps", version);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(join(folder, version.replaceAll("/", "_")), "#!/bin/sh\n", { mode: 0o755 });
  }
  fs.writeFileSync(join(project, "plan_class_spec.xml"), testData("web/plan_class_spec.xml"));
  const config = "<boinc><config><long_name>N-body</long_name></config></boinc>\n";
  fs.writeFileSync(join(project, "config.xml"), config);
  run("init", project);
}

/**
 * @param {object} [options]
 * @param {string[]} [options.reports]  The texts of the hosts that get the ids from 1.
 * @param {number} [options.synthetic]  How many generated hosts follow them.
 * @param {boolean} [options.withToken]
 */
export async function startServer({ reports = [], synthetic = 0, withToken = true } = {}) {
  const folder = fs.mkdtempSync(join(tmpdir(), "hostfit-web-"));
  const [project, db] = [join(folder, "project"), join(folder, "fleet.db")];
  makeProject(project);
  const tokenFile = join(project, "keys", "admin_token");
  const token = fs.readFileSync(tokenFile, "utf8").trim();
  if (!withToken) fs.rmSync(tokenFile);
  for (const [at, report] of reports.entries()) {
    fs.writeFileSync(join(folder, `host-${at}`), report);
    run("import", "--db", db, join(folder, `host-${at}`));
  }
  if (synthetic > 0) run("generate", "--db", db, "--hosts", `${synthetic}`, "--project", project);

  const child = spawn(program, ["serve", project, "--db", db, "--listen", "127.0.0.1:0"]);
  const ended = once(child, "exit");
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
  if (typeof line !== "string") throw new Error(`the server did not start: ${log}`);
  return {
    url: line.replace("listening on ", ""),
    token,
    project,
    log: () => log,
    /** Resolves to the exit status. */
    async stop() {
      child.kill();
      const [status] = await ended;
      fs.rmSync(folder, { recursive: true, force: true });
      return status;
    },
  };
}

export function startBrowser() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return chromium.launch({
    executablePath: folders.map((folder) => join(folder, "chromium")).find(fs.existsSync),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}
