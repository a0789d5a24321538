// An editor made of Microsoft's protocol libraries. Strings are UTF-16 here, as LSP's columns are.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import rpc from "vscode-jsonrpc/node.js";
import lsp from "vscode-languageserver-protocol/node.js";

export { lsp };

const CAPABILITIES = {
  window: { workDoneProgress: true },
  workspace: { applyEdit: true, workspaceEdit: { documentChanges: true } },
  textDocument: {
    diagnostic: {},
    hover: { contentFormat: ["markdown"] },
    rename: { prepareSupport: true },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    signatureHelp: { signatureInformation: { parameterInformation: { labelOffsetSupport: true } } },
    codeAction: {
      codeActionLiteralSupport: { codeActionKind: { valueSet: ["quickfix", "source"] } },
      dataSupport: true,
      disabledSupport: true,
      resolveSupport: { properties: ["edit"] },
    },
  },
};

export async function startEditor(test, params = {}) {
  const server = spawn(process.env.HLOD, ["lsp"], { stdio: ["pipe", "pipe", "inherit"] });
  const exited = new Promise((resolve) => server.on("exit", resolve));
  const connection = lsp.createProtocolConnection(
    new rpc.StreamMessageReader(server.stdout),
    new rpc.StreamMessageWriter(server.stdin),
  );
  connection.onRequest(lsp.WorkDoneProgressCreateRequest.type, () => {});
  connection.listen();
  test.after(async () => {
    await connection.sendRequest(lsp.ShutdownRequest.type);
    await connection.sendNotification(lsp.ExitNotification.type);
    assert.equal(await exited, 0);
    connection.dispose();
  });
  const { capabilities } = await connection.sendRequest(lsp.InitializeRequest.type, {
    processId: process.pid,
    rootUri: null,
    capabilities: CAPABILITIES,
    ...params,
  });
  await connection.sendNotification(lsp.InitializedNotification.type, {});
  return { connection, capabilities, open: (text, uri) => new Page(connection, text, uri) };
}

// An open document. `at("add(%^sum")` is the place of the `^` in the last such text.
class Page {
  constructor(connection, text, uri = "file:///a%20b/%C3%A9.hlo") {
    Object.assign(this, { connection, uri, version: 1, text: text.replaceAll("\n", "\r\n") });
    const textDocument = { uri, languageId: "hlo", version: 1, text: this.text };
    connection.sendNotification(lsp.DidOpenTextDocumentNotification.type, { textDocument });
  }

  get lines() {
    return this.text.split("\r\n");
  }

  get whole() {
    return lsp.Range.create(0, 0, this.lines.length + 5, 0);
  }

  at(marked) {
    const found = this.text.lastIndexOf(marked.replace("^", ""));
    assert.ok(found >= 0, marked);
    const ahead = this.text.slice(0, found + marked.indexOf("^")).split("\r\n");
    return { line: ahead.length - 1, character: ahead.at(-1).length };
  }

  offset({ line, character }) {
    return this.lines.slice(0, line).reduce((sum, text) => sum + text.length + 2, character);
  }

  slice({ start, end }) {
    return this.text.slice(this.offset(start), this.offset(end));
  }

  // "sum in next": the text of a range, and the first name on its line.
  describe(range) {
    return `${this.slice(range)} in ${this.nameOn(range.start.line)}`;
  }

  nameOn(line) {
    return this.lines[line].match(/%([\w.-]+)/)[1];
  }

  ask(request, params = {}, ...token) {
    const textDocument = { uri: this.uri };
    return this.connection.sendRequest(request.type, { textDocument, ...params }, ...token);
  }

  askAt(request, marked, params = {}) {
    return this.ask(request, { position: this.at(marked), ...params });
  }

  async diagnostics() {
    return (await this.ask(lsp.DocumentDiagnosticRequest)).items;
  }

  actionsAt(marked, only) {
    const range = { start: this.at(marked), end: this.at(marked) };
    return this.ask(lsp.CodeActionRequest, { range, context: { diagnostics: [], only } });
  }

  change(range, text) {
    this.text =
      this.text.slice(0, this.offset(range.start)) + text + this.text.slice(this.offset(range.end));
    this.connection.sendNotification(lsp.DidChangeTextDocumentNotification.type, {
      textDocument: { uri: this.uri, version: ++this.version },
      contentChanges: [{ range, text }],
    });
  }

  replace(old, text) {
    this.change({ start: this.at(`^${old}`), end: this.at(`${old}^`) }, text);
  }

  apply({ changes, documentChanges }) {
    if (documentChanges) assert.equal(documentChanges[0].textDocument.version, this.version);
    const edits = documentChanges?.[0].edits ?? changes[this.uri];
    for (const edit of [...edits].reverse()) this.change(edit.range, edit.newText);
  }
}
