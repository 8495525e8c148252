// Every count of hosts must lead to just that many.
import assert from "node:assert/strict";
import { title } from "./suite.js";

const figureIn = (text) => Number(/[\d,]+/.exec(text)[0].replaceAll(",", ""));

async function totalOf(site, query) {
  const headers = { Authorization: `Bearer ${site.token}` };
  for (;;) {
    const reply = await (await fetch(`${site.url}api/page/group?${query}`, { headers })).json();
    if (!reply.refining) return reply.answer?.total ?? reply.error;
  }
}

/** Runs in the page. A fold's summary may repeat a count that is a link inside it. */
function unlinkedCounts() {
  const copy = document.querySelector("main").cloneNode(true);
  for (const part of copy.querySelectorAll("a, summary, pre")) part.replaceWith("_");
  const cells = [
    ...copy.querySelectorAll(".count, [data-label=Hosts], [data-label='Now refused']"),
  ];
  return [
    ...(copy.textContent.match(/\b[1-9][\d,]* (hosts?|of them|of these)|\([1-9][\d,]*\)[;.]/g) ??
      []),
    ...cells.map((cell) => cell.textContent).filter((text) => /[1-9]/.test(text)),
  ];
}

/** Visits each view, and resolves to the kinds of group that their counts lead to. */
export async function checkCounts(page, site, views) {
  const checked = new Map();
  for (const [view, name] of views) {
    await page.goto(`${site.url}#/${view}`);
    await title(page, name);
    assert.deepEqual(await page.evaluate(unlinkedCounts), [], view);
    const links = await page
      .locator("a.hosts")
      .evaluateAll((all) => all.map((a) => [a.textContent, a.hash.split("?")[1]]));
    for (const [text, query] of links.filter(([text]) => !text.endsWith("%"))) {
      // One link of each sort on each page will do, since every check walks the fleet.
      const group = Object.fromEntries(new URLSearchParams(query));
      const sort = [view, group.of, group.is, group.chart, group.part, "labels" in group].join();
      if (checked.has(sort)) continue;
      checked.set(sort, group.of);
      assert.equal(await totalOf(site, query), figureIn(text), query);
    }
    const funnel = (await page.locator(".funnel .count").allInnerTexts()).map(figureIn);
    assert.deepEqual(
      funnel,
      funnel.toSorted((a, b) => b - a),
    );
  }
  return [...new Set(checked.values())].sort();
}
