import { address, amendAddress } from "../lib/address.js";
import { call } from "../lib/api.js";
import { fill, h, latest } from "../lib/dom.js";
import { loadClassFile } from "../lib/draft.js";
import { capitalised, counted } from "../lib/format.js";
import { viewEvents } from "../lib/status.js";
import * as blocks from "../parts/blocks.js";
import { diffReport } from "../parts/changes.js";
import { DraftGuard } from "../parts/draft-guard.js";
import { Editor } from "../parts/editor.js";
import { Freshness } from "../parts/freshness.js";

const { button, card, code, errorBanner, heading, mark, quiet, radioSwitch, tag } = blocks;
const lintMilliseconds = 200;
const diffMilliseconds = 450;

/** @type {Record<LintFinding["severity"], "fail" | "warning" | "plain">} */
const severityTones = { error: "fail", warning: "warning", note: "plain" };

/** Where the editor was left. */
const place = { caret: 0, compare: "versions" };

/**
 * @param {string} name
 * @param {Blob} bytes
 */
function download(name, bytes) {
  const href = URL.createObjectURL(bytes);
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/**
 * @param {LintFinding} finding
 * @param {Editor} editor
 */
function findingRow({ line, severity, message, fix }, editor) {
  const jump = h(
    "button",
    { type: "button", class: "finding" },
    tag(line > 0 ? `${severity}, line ${line}` : severity, severityTones[severity]),
    " ",
    h("span", "", capitalised(message), fix && [" ", h("span", "note", capitalised(fix))]),
  );
  jump.addEventListener("click", () => editor.goTo(line));
  return h("li", "", jump);
}

/** @param {LintFinding[]} findings */
function lintTally(findings) {
  /** @param {LintFinding["severity"]} kind */
  const count = (kind) => findings.filter(({ severity }) => severity === kind).length;
  const [errors, warnings] = [count("error"), count("warning")];
  if (errors + warnings === 0) return [mark("pass"), "No mistakes found"];
  return `${counted(errors, "error")}, ${counted(warnings, "warning")}`;
}

/**
 * @param {Editor} editor
 * @param {() => Blob} draft
 * @param {AbortSignal} signal
 */
function lintPanel(editor, draft, signal) {
  const tally = h("p", { class: "marked note", role: "status" });
  const list = h("ul", "findings");
  /** @param {AbortSignal} mine */
  const lint = async (mine) => {
    /** @type {{findings: LintFinding[]}} */
    const { findings } = await call("lint", { signal: mine, body: draft() });
    editor.markLines(findings);
    fill(tally, lintTally(findings));
    fill(
      list,
      findings.map((finding) => findingRow(finding, editor)),
    );
  };
  const refresh = latest(signal, lint, (error) => {
    fill(tally);
    fill(list, h("li", "", errorBanner(error)));
  });
  return { node: h("div", "lint", tally, list), refresh };
}

/**
 * @param {Visit} visit
 * @param {() => Blob | null} editedDraft  Null while it is what the server has.
 */
function diffPanel({ project, query, signal }, editedDraft) {
  const freshness = new Freshness();
  const report = h("div", "stack diff");
  place.compare = (query.get("compare") ?? place.compare) === "classes" ? "classes" : "versions";
  /** @param {Diff} diff */
  const show = (diff) => fill(report, diffReport(diff));
  /** @param {Content} content */
  const showInstead = (content) => {
    freshness.badge.hidden = true;
    fill(report, content);
  };
  /** @param {AbortSignal} mine */
  const run = async (mine) => {
    const body = editedDraft();
    if (body === null) showInstead(quiet("Change a class to see who would gain, lose or change."));
    else
      await freshness.follow(
        "diff",
        { signal: mine, body, query: { compare: place.compare } },
        show,
      );
  };
  const start = latest(signal, run, (error) => showInstead(errorBanner(error)));
  let running = 0;
  const refresh = async (delay = 0) => {
    running += 1;
    report.ariaBusy = "true";
    await start(delay);
    running -= 1;
    report.ariaBusy = String(running > 0);
  };
  /** @type {[string, string][]} */
  const ways = [
    ["versions", "Versions sent"],
    ["classes", "Class verdicts"],
  ];
  const chooser = radioSwitch("Compare", ways, place.compare, (compare) => {
    place.compare = compare;
    amendAddress(address("what-if", "", { compare }));
    refresh();
  });
  const controls = h("div", "split wrap", project.apps.length > 0 && chooser, freshness.badge);
  const note = "Against the rules being served";
  return { node: card("Effect on the fleet", note, controls, freshness.notices, report), refresh };
}

/** @param {Visit} visit */
export async function whatIf(visit) {
  const { signal } = visit;
  const edited = tag("edited", "warning");
  let isShown = false;
  const onEdit = () => {
    guard.keep(editor.text);
    edited.hidden = !isEdited();
    if (!isShown) return;
    lint.refresh(lintMilliseconds);
    diff.refresh(diffMilliseconds);
  };
  /** @param {string} text */
  const setText = (text) => {
    editor.text = text;
    onEdit();
  };
  /** @type {DraftGuard} */
  const guard = new DraftGuard(await loadClassFile(signal), setText);
  const { name } = guard.file;
  /** @type {Editor} */
  const editor = new Editor(name, "", onEdit);
  const isEdited = () => editor.text !== guard.file.text;
  const draft = () => guard.file.with(editor.text);
  const lint = lintPanel(editor, draft, signal);
  // After a refused edit, the file itself differs from what is served.
  const diff = diffPanel(visit, () => (isEdited() || visit.status?.refused_edit ? draft() : null));
  guard.catchUp();
  editor.caret = place.caret;
  signal.addEventListener("abort", () => {
    place.caret = editor.caret;
  });
  await Promise.all([lint.refresh(), diff.refresh()]);
  isShown = true;
  // Drawing the view again would take away the guard's notice before it has been read.
  /** @param {Event} event */
  const catchUp = (event) => {
    event.preventDefault();
    guard.reload(signal).then(onEdit, () => {});
  };
  viewEvents.addEventListener("outdated", catchUp, { signal });

  const reset = () => {
    if (isEdited() && confirm("Discard your draft, and go back to the project's file?")) {
      setText(guard.file.text);
    }
  };
  // If the file has changed meanwhile, the admin sees that first.
  const save = async () => {
    if (await guard.reload(signal).catch(() => true)) download(name, draft());
  };
  const toolbar = h(
    "div",
    "toolbar split wrap",
    h("span", "", code(name), " ", edited),
    h("span", "actions", button("Reset", reset), button("Download", save)),
  );
  const desk = h("div", "card flush", toolbar, editor.node, lint.node);
  return [
    heading(
      "What if",
      "Try a rule on the fleet before it ships. Nothing here changes the project.",
    ),
    guard.notice,
    h("div", "workbench", desk, diff.node),
  ];
}
