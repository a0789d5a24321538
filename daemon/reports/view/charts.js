// The memory curve, and the flame graph by scope.

// Each column is [bytes, step, instruction].
function memoryCurve(graph, columns) {
  if (!columns.length) return null;
  const peak = columns.reduce((best, column) => column[0] > best[0] ? column : best);
  const top = Math.max(peak[0], 1), caption = faint("");
  const outline = columns.map(([bytes], x) => `V${1 - bytes / top}H${x + 1}`).join("");
  const cursor = svgElement("line", { y1: 0, y2: 1 });
  const chart = svgElement("svg", { class: "curve", role: "img", "aria-label": "Live bytes by step",
    viewBox: `0 0 ${columns.length} 1`, preserveAspectRatio: "none" },
    svgElement("path", { d: `M0 1${outline}V1Z` }), cursor);

  const point = (column) => {
    const [bytes, step, instruction] = column;
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, columns.indexOf(column) + 0.5);
    caption.replaceChildren(`${column == peak ? "The peak: " : ""}${sizeText(bytes)} alive in step ${step}, at `,
      graph.link(instruction));
  };
  const columnAt = (event) => {
    const { left, width } = chart.getBoundingClientRect();
    return columns[Math.floor((event.clientX - left) / width * columns.length)] ?? peak;
  };
  chart.onmousemove = (event) => point(columnAt(event));
  chart.onmouseleave = () => point(peak);
  chart.onclick = (event) => { location.hash = graph.address(columnAt(event)[2]); };
  point(peak);
  return element("div", {}, chart, caption);
}

const PHASE_HUES = { forward: 212, backward: 28, rematerialized: 280 };
const NARROWEST_SHARE = 1 / 400;

function scopeTree(groups, field) {
  const node = (name, parent, hue) => ({ name, parent, hue, amount: 0, children: new Map() });
  const root = node("all", null, 150);
  for (const group of groups) {
    const scope = group.name.replace(` (${group.phase})`, "");
    const path = [group.phase, ...scope.split("/")].filter(Boolean);
    let at = root;
    root.amount += group[field];
    for (const name of path) {
      if (!at.children.has(name)) at.children.set(name, node(name, at, PHASE_HUES[group.phase] ?? 150));
      at = at.children.get(name);
      at.amount += group[field];
    }
  }
  return root;
}

function flameGraph(groups) {
  const fields = Object.keys(groups[0] ?? {}).filter(
    (field) => groups.some((group) => typeof group[field] == "number" && group[field] > 0));
  if (!fields.length || groups.length < 2) return null;
  const flame = element("div", { className: "flame" });
  const choice = element("select", { ariaLabel: "Measure", hidden: fields.length == 1 },
    ...fields.map((field) => element("option", { value: field }, field.replaceAll("_", " "))));

  const draw = (scope, focus) => {
    const text = `${scope.name}  ${amountText(choice.value, scope.amount)}`;
    const onclick = () => zoom(scope == focus ? scope.parent ?? scope : scope);
    const bar = element("button", { type: "button", title: text, onclick }, text);
    bar.style.setProperty("--hue", scope.hue);
    const inner = [...scope.children.values()]
      .filter((child) => child.amount > focus.amount * NARROWEST_SHARE)
      .sort((a, b) => b.amount - a.amount)
      .map((child) => {
        const box = draw(child, focus);
        box.style.width = `${100 * child.amount / scope.amount}%`;
        return box;
      });
    return element("div", { className: "scope" }, bar, element("div", { className: "row" }, ...inner));
  };
  const zoom = (scope) => flame.replaceChildren(draw(scope, scope));
  choice.onchange = () => zoom(scopeTree(groups, choice.value));
  choice.onchange();
  return element("div", {}, element("h3", {}, "by scope; click one to zoom in, and the top one to go back ", choice), flame);
}
