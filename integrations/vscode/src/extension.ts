import * as path from "node:path";
import * as vscode from "vscode";
import { ExecuteCommandRequest, LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

// The manifest lists both settings as restricted, so VS Code hides an untrusted workspace's values.
function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("hlod");
}

// A relative path leads into the workspace, even when it is the user who wrote it.
function pluginPaths(): string[] {
  const root = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0] : undefined;
  return settings()
    .get<string[]>("plugins", [])
    .flatMap((plugin) => {
      if (path.isAbsolute(plugin)) return [plugin];
      return root ? [path.resolve(root.uri.fsPath, plugin)] : [];
    });
}

async function restart(): Promise<void> {
  await deactivate();
  client = new LanguageClient(
    "hlod",
    // Not started in the workspace, so that nothing there can stand in for the program.
    { command: settings().get("path", "hlod"), args: ["lsp"], options: { cwd: "/" } },
    { documentSelector: [{ language: "hlo" }], initializationOptions: { plugins: pluginPaths() } },
  );
  await client.start();
}

async function runPasses(): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  if (!client || document?.languageId !== "hlo") return;
  const passes = await vscode.window.showInputBox({
    prompt: "Passes to run on this file",
    placeHolder: "fixed-point(algsimp,cse,dce)",
  });
  if (!passes) return;
  await client.sendRequest(ExecuteCommandRequest.type, {
    command: "hlod.applyPasses",
    arguments: [{ uri: client.code2ProtocolConverter.asUri(document.uri), passes }],
  });
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const { registerCommand, executeCommand } = vscode.commands;
  // One at a time, or two servers would both register the server's command.
  let restarting = Promise.resolve();
  const restartSoon = () => (restarting = restarting.then(restart, restart));
  context.subscriptions.push(
    registerCommand("hlod.goToValue", () => executeCommand("editor.action.goToImplementation")),
    registerCommand("hlod.goToSource", () => executeCommand("editor.action.revealDeclaration")),
    registerCommand("hlod.runPasses", runPasses),
    registerCommand("hlod.restart", restartSoon),
    vscode.workspace.onDidGrantWorkspaceTrust(restartSoon),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("hlod") && restartSoon(),
    ),
  );
  await restartSoon();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.stop();
}
