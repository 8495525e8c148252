// A real server on a project of its own, and Chromium to look at it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const program = process.env.HOSTFIT_SERVER ?? "hostfit-server";

/** @param {string} name  Below tests/data. */
export function testData(name) {
  return fs.readFileSync(fileURLToPath(new URL(`../../../data/${name}`, import.meta.url)), "utf8");
}

/** @param {string[]} words */
const run = (...words) => execFileSync(program, words, { stdio: "pipe" });

/**
 * @param {string} project
 * @param {Record<string, string | Buffer | null>} files
 */
function makeProject(project, files) {
  for (const version of testData("web/versions.txt").trim().split("\n")) {
    const folder = join(project, "apps", version);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(join(folder, version.replaceAll("/", "_")), "#!/bin/sh\n", { mode: 0o755 });
  }
  fs.writeFileSync(join(project, "plan_class_spec.xml"), testData("web/plan_class_spec.xml"));
  const config = "<boinc><config><long_name>N-body</long_name></config></boinc>\n";
  fs.writeFileSync(join(project, "config.xml"), config);
  for (const [name, content] of Object.entries(files)) {
    const file = join(project, name);
    fs.mkdirSync(dirname(file), { recursive: true });
    if (content === null) fs.rmSync(file);
    else fs.writeFileSync(file, content, { mode: 0o755 });
  }
  run("init", project);
}

/**
 * @param {object} [options]
 * @param {string[]} [options.reports]  The texts of the hosts that get the ids from 1.
 * @param {number} [options.synthetic]  How many generated hosts follow them.
 * @param {boolean} [options.withToken]
 * @param {Record<string, string | Buffer | null>} [options.files]  For the project; null deletes.
 * @param {string[]} [options.generate]  Further options of that command,
 * @param {string[]} [options.serve]  and of this one.
 */
export async function startServer(options = {}) {
  const { reports = [], synthetic = 0, withToken = true, files = {} } = options;
  const { generate = [], serve = [] } = options;
  const folder = fs.mkdtempSync(join(tmpdir(), "hostfit-web-"));
  const [project, db] = [join(folder, "project"), join(folder, "fleet.db")];
  makeProject(project, files);
  const tokenFile = join(project, "keys", "admin_token");
  const token = fs.readFileSync(tokenFile, "utf8").trim();
  if (!withToken) fs.rmSync(tokenFile);
  for (const [at, report] of reports.entries()) {
    fs.writeFileSync(join(folder, `host-${at}`), report);
    run("import", "--db", db, join(folder, `host-${at}`));
  }
  if (synthetic > 0)
    run("generate", "--db", db, "--hosts", `${synthetic}`, "--project", project, ...generate);

  const child = spawn(program, ["serve", project, "--db", db, "--listen", "127.0.0.1:0", ...serve]);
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

/**
 * A stock client calls for work, and runs trials until it gets no more.
 * @param {string} url
 * @param {number} account
 * @param {number} gibibytes  Its main memory.
 * @param {(planClass: string) => {status: number, output: string}} runTrial
 */
export async function volunteer(url, account, gibibytes, runTrial) {
  let [hostId, results] = ["0", ""];
  /** @type {(text: string, name: string) => string | undefined} */
  const field = (text, name) => new RegExp(`<${name}>(.*)</${name}>`).exec(text)?.[1];
  for (let call = 0; call === 0 || results !== ""; call += 1) {
    const body = testData("golden/hosts/linux-gt430-little-free-ram.xml")
      .replace(/(?<=<authenticator>)\w+/, String(account).padStart(32, "a"))
      .replace(/(?<=<hostid>)\d+/, hostId)
      .replace(/(?<=<rpc_seqno>)\d+/, String(call))
      .replace(/(?<=<m_nbytes>)[\d.]+/, String(gibibytes * 2 ** 30))
      .replace("</scheduler_request>", `${results}</scheduler_request>`);
    const reply = await (await fetch(`${url}cgi`, { method: "POST", body })).text();
    hostId = field(reply, "hostid") ?? hostId;
    results = "";
    for (const job of reply.match(/<result>[\s\S]*?<\/result>/g) ?? []) {
      const { status, output } = runTrial(field(job, "plan_class") ?? "");
      results += `<result>\n<name>${field(job, "name")}</name>\n<state>${status === 0 ? 5 : 3}</state>
<exit_status>${status}</exit_status>\n<stderr_out>\n${output}\n</stderr_out>\n</result>\n`;
    }
  }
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
