// A report's JSON as totals and tables. Nothing here knows a particular report.

// The instruction's own panel has these.
const HIDDEN_FIELDS = new Set(["computation", "line", "op_name", "value", "format_version",
  "allocation", "offset", "executions_known", "in_module", "operand", "step"]);
const ROWS_AT_FIRST = 10;

const isSite = (value) => typeof value?.computation == "string";
const isRows = (value) => Array.isArray(value) && typeof value[0] == "object";

function cellText(field, value) {
  if (value == null) return "";
  if (typeof value == "number") return amountText(field, value);
  if (typeof value != "object") return String(value);
  if (Array.isArray(value)) return value.join(", ");
  if (field == "source") return `${value.file.replace(/.*\//, "")}:${value.line}`;
  if (isSite(value)) return value.name;
  return Object.entries(value).map(([key, part]) => `${cellText(key, part)} ${label(key)}`).join(", ");
}

function tableCell(graph, row, field) {
  const value = row[field], text = cellText(field, value);
  const site = field == "name" ? row : value;
  const className = typeof value == "number" ? "number" : text.length > 50 ? "prose" : "";
  return element("td", { className }, isSite(site) ? graph.linkToSite(site) : text);
}

function sortableTable(graph, rows) {
  const all = new Set(rows.flatMap(Object.keys).filter((field) => !HIDDEN_FIELDS.has(field)));
  const rank = (field) => field == "name" ? 0 : field.includes("bytes") ? 1 : field == "source" ? 2
    : field == "explanation" ? 5 : rows.some((row) => isSite(row[field])) ? 3 : 4;
  const fields = [...all].sort((a, b) => rank(a) - rank(b));
  const body = element("tbody"), footer = element("div");
  const fill = () => footer.replaceChildren(paged(rows, ROWS_AT_FIRST, body,
    (row) => element("tr", {}, ...fields.map((field) => tableCell(graph, row, field)))));

  const headings = fields.map((field) => {
    const isNumber = rows.some((row) => typeof row[field] == "number");
    const key = (row) => isNumber ? row[field] ?? -1 : cellText(field, row[field]);
    const onclick = () => {
      const descends = heading.ariaSort ? heading.ariaSort == "ascending" : isNumber;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = descends ? "descending" : "ascending";
      rows.sort((a, b) => (key(a) < key(b) ? -1 : key(a) > key(b) ? 1 : 0) * (descends ? -1 : 1));
      fill();
    };
    const heading = element("th", { className: isNumber ? "number" : "" },
      element("button", { type: "button", onclick }, field.replaceAll("_", " ")));
    return heading;
  });
  fill();
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body);
  return element("div", { className: "table" }, table, footer);
}

function totalsOf(report) {
  const numbers = Object.entries(report).filter(
    ([field, value]) => typeof value == "number" && !HIDDEN_FIELDS.has(field));
  return element("div", { className: "totals" }, ...numbers.map(([field, value]) =>
    element("div", {}, element("b", {}, amountText(field, value)), faint(label(field)))));
}

// Every list of rows, at any depth but for the groups, which the flame graph shows.
function tablesOf(graph, object, prefix = "") {
  return Object.entries(object).flatMap(([field, value]) => {
    if (field == "groups" || typeof value != "object" || value == null) return [];
    if (!Array.isArray(value)) return tablesOf(graph, value, `${label(field)} `);
    return isRows(value) ? [element("h3", {}, prefix + label(field)), sortableTable(graph, value)] : [];
  });
}
