// Users' text only ever reaches the page as text nodes: nothing here parses HTML.

const { findings, moments, counts } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en-US");

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.filter(Boolean));
  return node;
}

// The list of findings. Rows are added a page at a time, so that thousands of findings stay quick.

const PAGE = 50;
const FILTERS = {
  state: (finding) => [finding.state],
  severity: (finding) => [finding.severity],
  agent: (finding) => finding.agents,
  rule: (finding) => [finding.rule],
  category: (finding) => [finding.category],
  kind: (finding) => [finding.kind],
};
const list = byId("list").tBodies[0];
let fitting = [];
let shown = 0;

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function searchText(finding) {
  const { id, title, condition, evidence, why, place, symbol, proof, category, agents, tags = [] } = finding;
  const path = finding.held_code?.path;
  const parts = [id, title, condition, evidence, why, place, path, symbol, proof, category, ...agents, ...tags];
  return (finding.searchText ??= folded(parts.join("\n")));
}

function applyFilters() {
  const words = folded(byId("search").value).split(/\s+/).filter(Boolean);
  const chosen = Object.entries(FILTERS)
    .map(([name, valuesOf]) => [byId(name).value, valuesOf])
    .filter(([value]) => value);
  fitting = findings.filter(
    (finding) =>
      chosen.every(([value, valuesOf]) => valuesOf(finding).includes(value)) &&
      words.every((word) => searchText(finding).includes(word)),
  );
  shown = 0;
  list.replaceChildren();
  showMore();
}

function showMore() {
  const rows = fitting.slice(shown, shown + PAGE).map(findingRow);
  list.append(...rows);
  shown += rows.length;
  const part = fitting.length < findings.length ? `${number(fitting.length)} of ` : "";
  const first = shown < fitting.length ? `; the first ${number(shown)} are shown` : "";
  byId("count").textContent = `${part}${number(findings.length)} finding${findings.length === 1 ? "" : "s"}${first}`;
  byId("more").hidden = shown === fitting.length;
  byId("nothing").hidden = shown > 0;
  return rows;
}

// A finding without a title of its own has the start of its condition as a title. The row shows all of it.
function heading({ title, condition = "" }) {
  const start = title.replace(/…$/, "");
  return condition.split(/\s+/).join(" ").startsWith(start) ? condition : title;
}

function findingRow(finding) {
  const button = element("button", { type: "button", "aria-expanded": false }, heading(finding));
  const where = [finding.id, finding.place, finding.symbol].filter(Boolean).join(" · ");
  const agents = finding.agents.join(", ");
  const provisional = finding.provisional && element("small", {}, "provisional");
  const row = element(
    "tr",
    { class: "finding", "data-state": finding.state },
    element("th", { scope: "row" }, button, element("small", {}, where)),
    element("td", {}, element("span", { class: "pill" }, finding.state), provisional),
    element("td", { "data-severity": finding.severity }, finding.severity),
    element("td", { title: finding.proof }, finding.rule ?? finding.kind),
    element("td", {}, agents),
    element("td", { class: "date" }, finding.recorded),
  );
  row.addEventListener("click", (event) => {
    // A drag that selects an id to copy ends in a click too.
    if (event.target !== button && !getSelection().isCollapsed) return;
    const wasOpen = button.getAttribute("aria-expanded") === "true";
    button.setAttribute("aria-expanded", !wasOpen);
    if (wasOpen) row.nextElementSibling.remove();
    else row.after(detailRow(finding));
  });
  return row;
}

function detailRow(finding) {
  const fields = Object.entries({
    Condition: heading(finding) === finding.condition ? "" : finding.condition,
    Why: finding.why,
    Evidence: finding.evidence,
    Proof: finding.proof,
    "Reported by": finding.agents.join(", "),
    Labels: [finding.category, ...(finding.tags ?? [])].filter(Boolean).join(", "),
  }).flatMap(([name, text]) => (text ? [element("dt", {}, name), element("dd", {}, text)] : []));
  const about = element(
    "div",
    {},
    element("dl", {}, ...fields),
    finding.held_code && excerpt("When it last held", finding.held_code),
    finding.code && excerpt(finding.held_code ? "Now" : "Code", finding.code, finding.state),
  );
  const timeline = element("ol", { class: "timeline" }, ...finding.timeline.map(timelineStep));
  const panel = element("div", { class: "panel" }, about, element("div", {}, element("h3", {}, "Timeline"), timeline));
  return element("tr", { class: "detail" }, element("td", { colspan: 6 }, panel));
}

function excerpt(title, code, state) {
  // These characters reorder a line, so that it would read as other code than it is.
  const text = code.text.replace(/[\u202a-\u202e\u2066-\u2069]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
  const lines = text.split("\n").map((line, at) => {
    const lineNumber = code.first_line + at;
    const flagged = code.start_line <= lineNumber && lineNumber <= code.end_line;
    return element(flagged ? "mark" : "span", { "data-line": lineNumber }, line);
  });
  const caption = element("h3", {}, `${title}: ${code.path}`);
  return element("div", { class: "excerpt", "data-state": state }, caption, element("pre", { tabindex: 0 }, ...lines));
}

function timelineStep(step) {
  const label = step.kind === "moved" ? `moved · ${step.state}` : (step.state ?? step.kind);
  const context = [step.at, step.commit, step.actor].filter(Boolean).join(" · ");
  return element(
    "li",
    { "data-state": step.state },
    element("span", { class: "pill" }, label),
    element("small", {}, context),
    element("p", {}, step.text),
  );
}

function clearFilters() {
  for (const name of ["search", ...Object.keys(FILTERS)]) byId(name).value = "";
}

function setUpList() {
  for (const [name, valuesOf] of Object.entries(FILTERS)) {
    if (byId(name).length > 1) continue;
    const values = [...new Set(findings.flatMap(valuesOf))].filter(Boolean).sort();
    for (const value of values) byId(name).add(new Option(value, value));
  }
  byId("filters").addEventListener("input", applyFilters);
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
  byId("filters").addEventListener("reset", () => {
    clearFilters();
    applyFilters();
  });
  byId("more").addEventListener("click", () => showMore()[0].querySelector("button").focus());
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === byId("search")) return;
    event.preventDefault();
    byId("search").focus();
  });
  applyFilters();
}

// The trend. Its tiles give the counts at the moment under the pointer, or the one chosen by arrow keys.

function setUpTrend() {
  const plot = byId("plot");
  const tiles = [...document.querySelectorAll(".tile")];
  const last = moments.length - 1;
  let chosen = last;

  function choose(at) {
    chosen = Math.max(0, Math.min(last, at));
    const label = chosen === last ? "Now" : moments[chosen];
    const tally = Object.entries(counts).map(([state, each]) => `${each[chosen]} ${state}`);
    for (const tile of tiles) tile.querySelector("b").textContent = number(counts[tile.dataset.state][chosen]);
    for (const note of document.querySelectorAll(".tile small")) note.style.visibility = chosen === last ? "" : "hidden";
    byId("moment").textContent = label;
    byId("cursor").hidden = chosen === last;
    byId("cursor").style.left = `${(100 * (chosen + 0.5)) / moments.length}%`;
    plot.setAttribute("aria-valuenow", chosen);
    plot.setAttribute("aria-valuetext", `${label}: ${tally.join(", ")}`);
  }

  plot.addEventListener("pointermove", (event) => {
    const box = plot.getBoundingClientRect();
    choose(Math.floor(((event.clientX - box.left) / box.width) * moments.length));
  });
  plot.addEventListener("keydown", (event) => {
    const at = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: last }[event.key];
    if (at === undefined) return;
    event.preventDefault();
    choose(at);
  });
  for (const leaving of ["pointerleave", "blur"]) plot.addEventListener(leaving, () => choose(last));
  for (const tile of tiles) {
    tile.addEventListener("click", () => {
      clearFilters();
      byId("state").value = tile.dataset.state;
      applyFilters();
      byId("findings").scrollIntoView();
      byId("state").focus();
    });
  }
  choose(last);
}

function setUpGroups() {
  byId("groups")?.addEventListener("change", (event) => {
    for (const table of document.querySelectorAll("[data-by]")) table.hidden = table.dataset.by !== event.target.value;
  });
}

function setUpTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const mirror = () => byId("theme").setAttribute("aria-pressed", isDark());
  byId("theme").addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    mirror();
  });
  system.addEventListener("change", mirror);
  mirror();
}

setUpTheme();
setUpTrend();
setUpGroups();
setUpList();
