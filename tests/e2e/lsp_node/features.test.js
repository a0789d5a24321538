import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { lsp, startEditor } from "./editor.js";

const MODULE = readFileSync(new URL("../../data/editing.hlo", import.meta.url), "utf8");
const BROKEN = "ENTRY %other {\n  ROOT %oops = f32[] negate(%nowhere)\n}\n";
const WITH_ERROR = MODULE.replace("  /* é😀 */ ROOT %go", "  %oops = f32[] !\n$&");
const SECOND = `${BROKEN}// -----\n${MODULE}`;

const open = async (t, text, params) => (await startEditor(t, params)).open(text);
const errors = async (page) => (await page.diagnostics()).filter((d) => d.severity === 1);
const labels = async (page, marked) =>
  (await page.askAt(lsp.CompletionRequest, marked)).items.map((item) => item.label);
const inlays = async (page) =>
  (await page.ask(lsp.InlayHintRequest, { range: page.whole })).map(
    (hint) => `${page.nameOn(hint.position.line)}: ${hint.label}`,
  );

async function resolved(page, kind) {
  const [action] = await page.actionsAt("%^spare", [kind]);
  assert.equal(action.edit, undefined);
  return page.connection.sendRequest(lsp.CodeActionResolveRequest.type, action);
}

const TEXTS = { "a clean file": MODULE, "an error elsewhere": WITH_ERROR, "a second module": SECOND };
for (const [situation, text] of Object.entries(TEXTS)) {
  describe(situation, () => {
    test("definition, references and highlights", async (t) => {
      const page = await open(t, text);
      const definition = async (marked) =>
        page.describe((await page.askAt(lsp.DefinitionRequest, marked)).range);
      assert.equal(await definition("add(%s^um"), "sum in sum");
      assert.equal(await definition("add(^%sum"), "sum in sum");
      assert.equal(await definition("body=%body^"), "body in body");
      assert.equal(await page.askAt(lsp.DefinitionRequest, "expo^nential"), null);
      const references = async (includeDeclaration) =>
        (await page.askAt(lsp.ReferencesRequest, "%^w =", { context: { includeDeclaration } })).map(
          (location) => page.describe(location.range),
        );
      assert.deepEqual(await references(false), ["w in scale", "w in out"]);
      assert.deepEqual(await references(true), ["w in w", "w in scale", "w in out"]);
      const highlights = await page.askAt(lsp.DocumentHighlightRequest, "negate(%^total");
      assert.deepEqual(
        highlights.map(({ range, kind }) => `${page.describe(range)} ${kind}`),
        ["total in total 3", "total in spare 2", "total in result 2"],
      );
    });

    test("hover", async (t) => {
      const page = await open(t, text);
      const hover = async (marked) => (await page.askAt(lsp.HoverRequest, marked)).contents.value;
      assert.deepEqual((await hover("tuple(%^next")).split("\n"), [
        "`%next`: `f32[4]{0}`, 16 B, 1 use",
        "",
        "- Cost: 4 FLOPs, 48 B accessed",
        "- Value from: `%next`",
        "- Points to: `%next`",
        "- Buffer shared with: `%state{0}`, `%state{0}`, `%start`, `%loop{0}`",
        "- Operation: `` jit(f)/[a](b)`c ``",
        "- Source: `/src/my model.py:12` in `step`",
        "- Called from: `/src/my model.py:30` in `main`",
      ]);
      assert.match(await hover("%^w ="), /Value from: `%weights`\n- Points to: `%state\{1\}`/);
      assert.match(await hover("%^loop ="), /Element 0 from: `%next`, `%start`/);
      assert.match(await hover("body=%^body"), /6 instructions, 1 parameter, 1 caller/);
    });

    test("the jumps to a value's origin and to Python", async (t) => {
      const page = await open(t, text);
      const origins = async (marked) =>
        (await page.askAt(lsp.ImplementationRequest, marked)).map((l) => page.slice(l.range));
      assert.deepEqual(await origins("exponential(%^w"), ["weights"]);
      assert.deepEqual(await origins("%^total ="), ["next", "start"]);
      assert.deepEqual(await page.askAt(lsp.DeclarationRequest, "a^dd(%sum"), {
        uri: "file:///src/my%20model.py",
        range: lsp.Range.create(11, 4, 11, 4),
      });
      assert.equal(await page.askAt(lsp.DeclarationRequest, "%^w ="), null);
    });

    test("symbols and folding", async (t) => {
      const page = await open(t, text);
      const outline = (await page.ask(lsp.DocumentSymbolRequest)).slice(-3);
      assert.deepEqual(outline.map((symbol) => symbol.name), ["body", "condition", "main"]);
      assert.deepEqual(
        outline[0].children.map((symbol) => page.slice(symbol.selectionRange)),
        ["state", "sum", "w", "scale", "next", "out"],
      );
      const found = await page.ask(lsp.WorkspaceSymbolRequest, { query: "%w" });
      assert.deepEqual(
        found.map((symbol) => `${page.slice(symbol.location.range)} of ${symbol.containerName}`),
        ["w of body", "weights of main"],
      );
      const fold = (first, last) => ({ startLine: page.at(first).line, endLine: page.at(last).line });
      assert.deepEqual((await page.ask(lsp.FoldingRangeRequest)).slice(-4), [
        fold("^FileNames", "^parent_frame_id=2"),
        fold("^%body (", "^%out"),
        fold("^%condition {", "^%go"),
        fold("^ENTRY %main", "^%result"),
      ]);
    });

    test("semantic tokens", async (t) => {
      const editor = await startEditor(t);
      const page = editor.open(text);
      const { tokenTypes } = editor.capabilities.semanticTokensProvider.legend;
      const range = { start: page.at("(%start, ^"), end: page.at("body=%body^") };
      const { data } = await page.ask(lsp.SemanticTokensRangeRequest, { range });
      const tokens = [];
      for (let i = 0, line = 0, column = 0; i < data.length; i += 5) {
        line += data[i];
        column = data[i + 1] + (data[i] ? 0 : column);
        const word = page.lines[line].slice(column, column + data[i + 2]);
        tokens.push(`${word} ${tokenTypes[data[i + 3]]}${data[i + 4] & 1 ? " declared" : ""}`);
      }
      assert.deepEqual(tokens, [
        "weights parameter", "loop variable declared", "while keyword", "init variable",
        "condition property", "condition function", "body property", "body function",
      ]);
    });

    test("call hierarchy", async (t) => {
      const page = await open(t, text);
      const calls = async (request, marked) => {
        const [item] = await page.askAt(lsp.CallHierarchyPrepareRequest, marked);
        return (await page.connection.sendRequest(request.type, { item })).map(
          (call) => `${(call.from ?? call.to).name}: ${call.fromRanges.map((r) => page.describe(r))}`,
        );
      };
      assert.deepEqual(await calls(lsp.CallHierarchyIncomingCallsRequest, "%^scale ="), [
        "main: body in loop",
      ]);
      assert.deepEqual(await calls(lsp.CallHierarchyOutgoingCallsRequest, "%^main"), [
        "body: body in loop",
        "condition: condition in loop",
      ]);
    });

    test("hints", async (t) => {
      const page = await open(t, text);
      const hints = (await page.diagnostics()).filter((d) => d.severity === 4);
      assert.deepEqual(
        hints.map((d) => [page.slice(d.range), d.code, d.tags]),
        [["scale", "loop-invariant", undefined], ["spare", "unused", [1]]],
      );
      assert.deepEqual(
        (await inlays(page)).filter((hint) => hint.includes(": from")),
        ["sum: from %next, %start", "w: from %weights", "total: from %next, %start"],
      );
      const [removal] = await page.actionsAt("%^spare", ["quickfix"]);
      const expected = page.lines.filter((line) => !line.includes("%spare"));
      page.apply(removal.edit);
      assert.deepEqual(page.lines, expected);
    });

    test("completion and signature help, as a line is typed", async (t) => {
      const page = await open(t, text);
      const type = async (typed) => {
        page.change({ start: page.at("^ // end"), end: page.at("^ // end") }, typed);
        return labels(page, "^ // end");
      };
      const active = async () => {
        const help = await page.askAt(lsp.SignatureHelpRequest, "^ // end");
        const { label, parameters } = help.signatures[0];
        return label.slice(...parameters[help.activeParameter].label);
      };
      page.replace("  %spare", "  /* é😀 */ %new // end\r\n  %spare");
      assert.deepEqual(await type(""), []);
      assert.ok((await type(" = ")).includes("bf16"));
      assert.ok((await type("f32[2]{0} dyn")).includes("dynamic-slice"));
      assert.deepEqual(await type("amic-slice("), ["total", "loop", "init", "matrix", "weights", "start"]);
      assert.equal(await active(), "operand");
      assert.deepEqual(await type("%we"), ["weights"]);
      const { textEdit } = (await page.askAt(lsp.CompletionRequest, "^ // end")).items[0];
      assert.deepEqual([page.slice(textEdit.range), textEdit.newText], ["%we", "%weights"]);
      await type("ights, %a, ");
      assert.equal(await active(), "start_indices...");
      assert.equal((await type("%b), "))[0], "dynamic_slice_sizes");
      assert.deepEqual(await type("dynamic_slice_sizes={"), []);
      assert.equal(await active(), "dynamic_slice_sizes=");
      assert.ok(!(await type("2}, ")).includes("dynamic_slice_sizes"));
      assert.deepEqual(await type("control-predecessors={%lo"), ["loop"]);
      assert.deepEqual(await type('op}, metadata={op_name="add(%'), []);
      assert.deepEqual(await labels(page, "body=^%body"), ["condition", "body"]);
    });

    test("rename", async (t) => {
      const page = await open(t, text);
      const rename = (marked, newName) => page.askAt(lsp.RenameRequest, marked, { newName });
      const before = page.text;
      const prepared = await page.askAt(lsp.PrepareRenameRequest, "(%^state), index=1");
      assert.equal(page.describe(prepared.range), "state in w");
      page.apply(await rename("(%^state), index=1", "%carry"));
      page.apply(await rename("=%^body", "step"));
      const expected = before
        .replace("%body (state:", "%step (carry:")
        .replace("%state =", "%carry =")
        .replaceAll("(%state)", "(%carry)")
        .replace("=%body", "=%step");
      assert.equal(page.text, expected);
      await assert.rejects(rename("%^w =", "sum"), /already has an instruction named 'sum'/);
      await assert.rejects(rename("%^w =", "1 x"), /is no name/);
      await assert.rejects(rename("%^w =", "ROOT"), /word of HLO/);
      await assert.rejects(rename("%^main", "step"), /already has a computation/);
    });

    test("quick fixes", async (t) => {
      const page = await open(t, text);
      const errorsBefore = await errors(page);
      for (const [right, wrong] of [
        ["%scale = f32[4]{0} ", "%scale = f32[5] "],
        ["(%start, %weights)", "(%start, %wieghts)"],
        ["exponential", "exponentail"],
      ]) {
        page.replace(right.replace("{0}", ""), wrong);
        const [fix] = await page.actionsAt(`^${wrong}`, ["quickfix"]);
        page.apply(fix.edit);
        assert.ok(page.text.includes(right), right);
      }
      assert.deepEqual(await errors(page), errorsBefore);
    });
  });
}

test("rename reaches broken statements, control edges, inline bodies and bare names", async (t) => {
  const text = (name) => `ENTRY e {
  early = f32[] negate(${name})
  ${name} = f32[] parameter(0)
  a = f32[] add(f32[] abs(${name}), ${name}), control-predecessors={${name}}
  b = f32[] add(early ? %${name}) /* %add */
  c = f32[] call(${name}), to_apply={ add = f32[] parameter(0) n = f32[] negate(add) }
}`;
  const page = await open(t, text("add"));
  page.apply(await page.askAt(lsp.RenameRequest, "call(^add", { newName: "x" }));
  assert.deepEqual(page.lines, text("x").split("\n"));
  const inner = await page.askAt(lsp.DefinitionRequest, "negate(^add");
  assert.deepEqual(inner.range.start, page.at("{ ^add"));
});

test("the reasons for copies outlast an error", async (t) => {
  const page = await open(t, SECOND);
  const reason = "changes layout from f32[2,3]{1,0} to f32[2,3]{0,1}";
  const hints = await inlays(page);
  assert.ok(hints.includes(`turned: ${reason}`), hints);
  assert.match(hints.join("\n"), /needs a copy of %start: the parameter %start is not donated/);
  page.replace("negate(%total", "negate(%typo");
  assert.ok((await inlays(page)).includes(`turned: before the last edits: ${reason}`));
  page.replace("negate(%typo", "negate(%total");
  assert.deepEqual(await inlays(page), hints);
});

test("many unused instructions are counted, and marked where they are in view", async (t) => {
  const many = Array.from({ length: 50 }, (_, i) => `  %u${i} = f32[4] abs(%total)\n`).join("");
  const page = await open(t, MODULE.replace("  %spare", `${many}$&`));
  const messages = (await page.diagnostics()).map((d) => d.message);
  assert.deepEqual(messages.filter((m) => /use/.test(m)), ["51 instructions are unused"]);
  assert.equal((await inlays(page)).filter((hint) => hint.endsWith(": unused")).length, 51);
});

test("a pass makes minimal edits, and skips a module with errors", async (t) => {
  const page = await open(t, SECOND);
  const action = await resolved(page, "source.hlod.dce");
  assert.match(action.title, /^Run dce.*skips 1 module with errors/);
  const expected = page.lines.filter((line) => !line.includes("%spare"));
  page.apply(action.edit);
  assert.deepEqual(page.lines, expected);
});

test("what a loop recomputes is hoisted by a quick fix", async (t) => {
  const page = await open(t, MODULE);
  const [action] = await page.actionsAt("%^scale =", ["quickfix"]);
  page.apply((await page.connection.sendRequest(lsp.CodeActionResolveRequest.type, action)).edit);
  assert.ok(page.at("^exponential").line > page.at("^ENTRY").line);
  assert.deepEqual((await page.diagnostics()).map((d) => d.code), ["unused"]);
});

test("a pass that cannot run says why", async (t) => {
  const page = await open(t, WITH_ERROR);
  const [action] = await page.actionsAt("%^spare", ["source.hlod.dce"]);
  assert.match(action.disabled.reason, new RegExp(`line ${page.at("^%oops").line + 1} has one`));
});

test("an editor that can only apply edits gets commands, flat symbols and plain text", async (t) => {
  const page = await open(t, MODULE, { capabilities: { workspace: { applyEdit: true } } });
  assert.equal((await page.ask(lsp.DocumentSymbolRequest))[1].containerName, "body");
  assert.match((await page.askAt(lsp.HoverRequest, "%^w =")).contents.value, /^%w: f32/);
  const [command] = await page.actionsAt("%^spare", ["source.hlod.dce"]);
  const applied = new Promise((resolve) =>
    page.connection.onRequest(lsp.ApplyWorkspaceEditRequest.type, ({ edit }) => {
      resolve(page.apply(edit));
      return { applied: true };
    }),
  );
  await page.connection.sendRequest(lsp.ExecuteCommandRequest.type, command);
  await applied;
  assert.ok(!page.text.includes("%spare"));
});

test("a plugin is loaded only from the editor's settings", async (t) => {
  const folder = `file://${process.env.HLOD_PLUGIN_FOLDER}`;
  const page = await open(t, MODULE, { rootUri: folder, workspaceFolders: [{ uri: folder, name: "w" }] });
  assert.deepEqual(await page.actionsAt("%^spare", ["source.hlod.absolute"]), []);
});

test("reading a long text shows progress", async (t) => {
  const editor = await startEditor(t);
  const kinds = [];
  const ended = new Promise((resolve) =>
    editor.connection.onRequest(lsp.WorkDoneProgressCreateRequest.type, ({ token }) => {
      editor.connection.onProgress(lsp.WorkDoneProgress.type, token, ({ kind }) => {
        kinds.push(kind);
        if (kind === "end") resolve();
      });
    }),
  );
  editor.open(`${MODULE}// ${"x".repeat(1 << 20)}`);
  await ended;
  assert.deepEqual(kinds, ["begin", "end"]);
});

const WITH_PLUGIN = { initializationOptions: { plugins: [process.env.HLOD_PLUGIN_FOLDER] } };

test("a user's pass is a code action", async (t) => {
  const page = await open(t, MODULE, WITH_PLUGIN);
  page.apply((await resolved(page, "source.hlod.absolute")).edit);
  assert.match(page.text, /abs\(%total\)/);
  assert.match(page.text, /index=0 {2}\/\/ The answer\./);
});

for (const way of ["cancelling the request", "cancelling its progress", "an edit"]) {
  test(`an endless pass holds up nothing, and ends with ${way}`, async (t) => {
    const editor = await startEditor(t, WITH_PLUGIN);
    const { connection } = editor;
    const page = editor.open(MODULE);
    const reports = new EventEmitter();
    connection.onRequest(lsp.WorkDoneProgressCreateRequest.type, ({ token }) => {
      connection.onProgress(lsp.WorkDoneProgress.type, token, (report) =>
        reports.emit(report.kind, token, report.title),
      );
    });
    const [begun, ended] = [once(reports, "begin"), once(reports, "end")];
    const [action] = await page.actionsAt("%^spare", ["source.hlod.endless"]);
    const source = new lsp.CancellationTokenSource();
    const running = connection.sendRequest(lsp.CodeActionResolveRequest.type, action, source.token);
    const [token, title] = await begun;
    assert.equal(title, "Running endless");

    assert.equal((await errors(page)).length, 0);
    assert.equal((await errors(editor.open(BROKEN, "file:///other.hlo"))).length, 1);

    if (way === "an edit") page.replace("negate(%total", "negate(%typo");
    else if (way === "cancelling the request") source.cancel();
    else connection.sendNotification(lsp.WorkDoneProgressCancelNotification.type, { token });
    const { ContentModified, RequestCancelled } = lsp.LSPErrorCodes;
    await assert.rejects(running, { code: way === "an edit" ? ContentModified : RequestCancelled });
    await ended;
  });
}
