// The page. The address, #MODULE/INSTRUCTION, is all its state, so links and Back work.

const byId = (id) => document.getElementById(id);
const index = JSON.parse(document.querySelector("script.index").textContent);
let current = null;  // The module that is shown: its number, reports and graph.

function adviceList(graph, advice) {
  if (!advice.length) return [faint("No advice.")];
  const list = element("div");
  return [list, paged(advice, 5, list, (item) => element("div", { className: "advice" },
    element("div", {}, element("b", {}, sizeText(item.saves_bytes)), faint(`of ${item.saves}`)),
    element("div", {}, item.text, isSite(item) ? element("div", { className: "faint" },
      graph.linkToSite(item), " ", cellText("source", item.source)) : null)))];
}

function reportSection(report, graph, curve) {
  const parts = report.advice ? adviceList(graph, report.advice) : [
    report.source && faint(report.source == "xla" ? "From XLA's buffer assignment." : "An estimate."),
    totalsOf(report), report.peak && memoryCurve(graph, curve), flameGraph(report.groups ?? []),
    ...tablesOf(graph, report)];
  const heading = report.advice ? "Advice" : report.report.replace(/^./, (c) => c.toUpperCase());
  return element("section", { id: report.report }, element("h2", {}, heading),
    report.warning && element("div", { className: "warning" }, report.warning), ...parts);
}

function showModule(number) {
  const summary = index.modules[number];
  const data = JSON.parse(document.querySelectorAll("script.module")[number].textContent);
  const graph = new Graph(number, data ?? { strings: [], instructions: [] });
  const reports = (data?.reports ?? []).sort((a, b) => ("advice" in b) - ("advice" in a));
  current = { number, graph, reports };
  [...byId("modules").children].forEach((link, i) => { link.ariaCurrent = i == number ? "page" : null; });
  document.querySelector("main").replaceChildren(element("div", {},
    element("h1", {}, summary.name || summary.file), faint(summary.file),
    summary.error && element("p", { className: "warning" }, summary.error),
    ...reports.map((report) => reportSection(report, graph, data.curve))));
  byId("search").value = "";
  byId("found").replaceChildren();
}

// Advice on the instruction and, for a copy, its explanation with the way to its cause.
function remarksOn(node) {
  const rows = current.reports.flatMap((report) => report.advice ?? report.copies ?? []);
  return rows.filter((row) => row.name == node.name && row.line == node.line).map((row) =>
    element("p", {}, row.text ?? row.explanation, ...Object.keys(row).filter((field) => isSite(row[field]))
      .map((field) => element("div", { className: field }, `${label(field)} `, current.graph.linkToSite(row[field])))));
}

function followAddress() {
  const [wanted, instruction] = location.hash.slice(1).split("/").map(Number);
  const number = wanted in index.modules ? wanted : 0;
  if (current?.number !== number) showModule(number);
  const node = current.graph.nodes[instruction];
  byId("instruction").replaceChildren(node ? current.graph.neighbourhood(instruction, remarksOn(node))
    : element("p", { className: "faint" }, "Choose any instruction to see its neighbours here."));
}

byId("search").oninput = ({ target }) => {
  const text = target.value.trim(), numbers = text ? current.graph.search(text) : [];
  byId("found").replaceChildren(current.graph.list(`${numbers.length} found`, numbers) ?? faint(text && "None found"));
};
const isAmbiguous = ({ name }) => name && index.modules.filter((other) => other.name == name).length > 1;
index.modules.forEach((module, number) => byId("modules").append(
  element("a", { href: `#${number}`, title: module.file }, module.name || module.file,
    isAmbiguous(module) ? faint(module.file) : null,
    faint(module.error ? "has errors" : `${module.instructions} instructions`),
    faint(module.error ? "" : `peak ${sizeText(module.peak_bytes)}`))));
document.title = `hlod view: ${index.title}`;
onhashchange = followAddress;
followAddress();
