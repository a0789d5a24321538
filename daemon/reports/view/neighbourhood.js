// A module's instructions, and the panel that shows one between its operands and its users.

const NODES_AT_FIRST = 8;

class Graph {
  constructor(moduleNumber, { strings, instructions }) {
    this.moduleNumber = moduleNumber;
    this.nodes = instructions.map(
      ([name, computation, opcode, shape, line, opName, place, python, operands, calleeRoots]) => ({
        name, line, operands, calleeRoots, users: [], computation: strings[computation],
        opcode: strings[opcode], shape: strings[shape], opName: strings[opName],
        place: strings[place], python: strings[python],
      }));
    this.byName = new Map();
    this.callers = new Map();  // By computation.
    const append = (lists, key, number) => lists.get(key)?.push(number) ?? lists.set(key, [number]);
    this.nodes.forEach((node, number) => {
      append(this.byName, node.name, number);
      for (const operand of new Set(node.operands)) this.nodes[operand].users.push(number);
      for (const root of node.calleeRoots) append(this.callers, this.nodes[root].computation, number);
    });
  }

  address(number) { return `#${this.moduleNumber}/${number}`; }
  link(number) { return element("a", { href: this.address(number) }, this.nodes[number].name); }

  linkToSite(site) {
    return this.link(this.byName.get(site.name).findLast((n) => this.nodes[n].line <= site.line));
  }

  search(text) {
    const numbers = [...this.byName.get(text.replace(/^%/, "")) ?? []];
    this.nodes.forEach(({ name, opName, place }, number) => {
      if (name != text && [name, opName, place].some((part) => part.includes(text))) numbers.push(number);
    });
    return numbers;
  }

  list(heading, numbers) {
    if (!numbers.length) return null;
    const nodes = element("div");
    const more = paged(numbers, NODES_AT_FIRST, nodes, (number) => element("div", { className: "node" },
      this.link(number), faint(`${this.nodes[number].opcode} ${this.nodes[number].shape}`)));
    return element("div", {}, element("h3", {}, heading), nodes, more);
  }

  // `remarks` are what the reports say of it.
  neighbourhood(number, remarks) {
    const node = this.nodes[number];
    const chosen = element("div", { className: "node chosen" },
      element("b", {}, node.name), element("div", {}, `${node.opcode} ${node.shape}`),
      faint(`line ${node.line}, in ${node.computation}`), faint(node.opName),
      element("div", { className: "place" }, node.place), element("code", {}, node.python), ...remarks);
    return element("div", {}, this.list("operands", node.operands), chosen,
      this.list("users", node.users), this.list("results of what it calls", node.calleeRoots),
      this.list("callers of its computation", this.callers.get(node.computation) ?? []));
  }
}
