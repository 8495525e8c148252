import { address, amendAddress } from "../lib/address.js";
import { call } from "../lib/api.js";
import { fill, h, latest } from "../lib/dom.js";
import { capitalised, counted } from "../lib/format.js";
import { classDraft } from "../lib/session.js";
import { button, card, code, errorBanner, heading, mark, quiet, tag } from "../parts/blocks.js";
import { diffReport } from "../parts/changes.js";
import { Editor } from "../parts/editor.js";
import { Freshness } from "../parts/freshness.js";

const fileName = "plan_class_spec.xml";
const emptyFile = "<plan_classes>\n</plan_classes>\n";
const lintMilliseconds = 200;
const diffMilliseconds = 450;

/** @param {string} text */
function download(text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/xml" }));
  h("a", { href, download: fileName }).click();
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
    tag(
      line > 0 ? `${severity}, line ${line}` : severity,
      severity === "error" ? "fail" : "warning",
    ),
    " ",
    h("span", "", capitalised(message), fix && [" ", h("span", "note", capitalised(fix))]),
  );
  jump.addEventListener("click", () => editor.goTo(line));
  return h("li", "", jump);
}

/** @param {LintFinding[]} findings */
function lintTally(findings) {
  if (findings.length === 0) return [mark("pass"), "No mistakes found"];
  const errors = findings.filter(({ severity }) => severity === "error").length;
  return `${counted(errors, "error")}, ${counted(findings.length - errors, "warning")}`;
}

/**
 * @param {Editor} editor
 * @param {AbortSignal} signal
 */
function lintPanel(editor, signal) {
  const tally = h("p", { class: "marked note", role: "status" });
  const list = h("ul", "findings");
  /** @param {AbortSignal} mine */
  const lint = async (mine) => {
    /** @type {{findings: LintFinding[]}} */
    const { findings } = await call("lint", { signal: mine, body: editor.text });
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
 * @param {string} chosen
 * @param {(value: string) => void} onChoose
 */
function comparisonSwitch(chosen, onChoose) {
  const options = ["versions", "classes"].map((value) => {
    const input = h("input", { type: "radio", name: "compare", checked: value === chosen });
    input.addEventListener("change", () => onChoose(value));
    return h("label", "", input, value === "versions" ? "Versions sent" : "Class verdicts");
  });
  return h("div", { class: "switch", role: "radiogroup", "aria-label": "Compare" }, options);
}

/**
 * @param {Visit} visit
 * @param {() => string | null} editedText  Null while nothing is edited.
 */
function diffPanel({ project, query, signal }, editedText) {
  const freshness = new Freshness();
  const report = h("div", "stack diff");
  let compare = query.get("compare") === "classes" ? "classes" : "versions";
  /** @param {Diff} diff */
  const show = (diff) => fill(report, diffReport(diff));
  /** @param {Content} content */
  const showInstead = (content) => {
    freshness.badge.hidden = true;
    fill(report, content);
  };
  /** @param {AbortSignal} mine */
  const run = async (mine) => {
    const body = editedText();
    if (body === null) showInstead(quiet("Change a class to see who would gain, lose or change."));
    else await freshness.follow("diff", { signal: mine, body, query: { compare } }, show);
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
  const chooser = comparisonSwitch(compare, (value) => {
    compare = value;
    amendAddress(address("what-if", "", { compare }));
    refresh();
  });
  const controls = h("div", "split wrap", project.apps.length > 0 && chooser, freshness.badge);
  const note = "Against the rules being served";
  return { node: card("Effect on the fleet", note, controls, freshness.notices, report), refresh };
}

/** @param {Visit} visit */
export async function whatIf(visit) {
  /** @type {{text: string | null}} */
  const file = await call("class-file", { signal: visit.signal });
  // A textarea's own line ends, so that an untouched file counts as untouched.
  const original = (file.text ?? emptyFile).replace(/\r\n?/g, "\n");
  const editedText = () => (editor.text === original ? null : editor.text);
  const edited = tag("edited", "warning");
  const onEdit = () => {
    classDraft.set(editedText());
    edited.hidden = editedText() === null;
    lint.refresh(lintMilliseconds);
    diff.refresh(diffMilliseconds);
  };
  /** @type {Editor} */
  const editor = new Editor(fileName, classDraft.get() ?? original, onEdit);
  const lint = lintPanel(editor, visit.signal);
  const diff = diffPanel(visit, editedText);
  const reset = () => {
    editor.text = original;
    onEdit();
  };
  edited.hidden = editedText() === null;
  await Promise.all([lint.refresh(), diff.refresh()]);

  const toolbar = h(
    "div",
    "toolbar split wrap",
    h("span", "", code(fileName), " ", edited),
    h(
      "span",
      "actions",
      button("Reset", reset),
      button("Download", () => download(editor.text)),
    ),
  );
  const desk = h("div", "card flush", toolbar, editor.node, lint.node);
  return [
    heading(
      "What if",
      "Try a rule on the fleet before it ships. Nothing here changes the project.",
    ),
    h("div", "workbench", desk, diff.node),
  ];
}
