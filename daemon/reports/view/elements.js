// Whatever a module says reaches the page through these, as a text node or an attribute's value.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child != null && child !== ""));
  return made;
}

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const faint = (text) => element("div", { className: "faint" }, text);
const label = (field) => field.replace(/_bytes$/, "").replaceAll("_", " ");

function sizeText(bytes) {
  const power = Math.floor(Math.log2(Math.max(bytes, 1)) / 10);
  return power ? `${(bytes / 1024 ** power).toFixed(2)} ${"KMGTPE"[power - 1]}iB` : `${bytes} B`;
}

function amountText(field, amount) {
  if (field.includes("bytes")) return sizeText(amount);
  const power = Math.floor(Math.log10(Math.max(amount, 1)) / 3);
  if (power < 2) return String(Number(amount.toFixed(2)));
  return `${(amount / 1000 ** power).toFixed(2)} ${"KMGTPE"[power - 1]}`;
}

// Shows the first few of many items, and more on request, so that a page never has all of them.
function paged(items, pageSize, container, render) {
  let shown = 0;
  const more = element("button", { type: "button" });
  more.onclick = () => {
    const end = Math.min(items.length, Math.max(pageSize, 4 * shown));
    for (; shown < end; shown++) container.append(render(items[shown]));
    more.textContent = `Show more of the other ${items.length - shown}`;
    more.hidden = shown == items.length;
  };
  container.replaceChildren();
  more.onclick();
  return more;
}
