// Answers a fixed list of commands on a loopback port. The port and a token are left in Sayso's data folder,
// where only the user can read them.
const crypto = require("crypto");
const fs = require("fs");
const net = require("net");
const path = require("path");
const vscode = require("vscode");

const ARRANGEMENTS = {
  "split-right": "splitEditorRight",
  "split-down": "splitEditorDown",
  single: "editorLayoutSingle",
  "two-columns": "editorLayoutTwoColumns",
  "three-columns": "editorLayoutThreeColumns",
  "two-rows": "editorLayoutTwoRows",
  grid: "editorLayoutTwoByTwoGrid",
  "move-left": "moveEditorToLeftGroup",
  "move-right": "moveEditorToRightGroup",
  "toggle-sidebar": "toggleSidebarVisibility",
  "toggle-panel": "togglePanel",
  zen: "toggleZenMode",
};

function commandOf({ execution, detail }) {
  const words = [execution?.commandLine ?? execution?.command ?? execution?.process, ...(execution?.args ?? [])];
  return words.map((word) => word?.value ?? word).join(" ").trim() || detail || "(defined by other tasks or an extension)";
}

const COMMANDS = {
  folder: () => vscode.workspace.workspaceFolders?.[0].uri.fsPath,
  find: async ({ name }) =>
    (await vscode.workspace.findFiles(`**/${name}`, "**/node_modules/**", 50)).map((uri) => uri.fsPath),
  open: async ({ path, line }) => {
    await vscode.window.showTextDocument(vscode.Uri.file(path), { selection: new vscode.Range(line - 1, 0, line - 1, 0) });
  },
  themes: () =>
    vscode.extensions.all
      .flatMap((extension) => extension.packageJSON.contributes?.themes ?? [])
      .map(({ id, label }) => ({ id: id ?? label, label: label ?? id })),
  theme: ({ id }) => vscode.workspace.getConfiguration("workbench").update("colorTheme", id, true),
  tasks: async () => (await vscode.tasks.fetchTasks()).map((task) => ({ name: task.name, command: commandOf(task) })),
  task: async ({ name, approved }) => {
    const task = (await vscode.tasks.fetchTasks()).find((each) => each.name === name && commandOf(each) === approved);
    if (!task) throw new Error("the task has changed since it was approved");
    await vscode.tasks.executeTask(task);
  },
  arrange: async ({ how }) => {
    if (!Object.hasOwn(ARRANGEMENTS, how)) throw new Error(`there is no arrangement ${how}`);
    await vscode.commands.executeCommand(`workbench.action.${ARRANGEMENTS[how]}`);
    return vscode.window.tabGroups.all.length;
  },
};

async function answer(line, token) {
  try {
    const request = JSON.parse(line);
    if (request.token !== token || !Object.hasOwn(COMMANDS, request.command)) throw new Error("refused");
    return { result: await COMMANDS[request.command](request) };
  } catch (error) {
    return { error: error.message };
  }
}

exports.activate = (context) => {
  const token = crypto.randomBytes(32).toString("hex");
  const card = path.join(require("./place.json"), `${process.pid}.json`);
  const server = net.createServer((socket) => {
    let received = "";
    socket.setEncoding("utf8").on("error", () => {});
    socket.on("data", async (chunk) => {
      received += chunk;
      if (received.length > 65536) socket.destroy();
      else if (received.endsWith("\n")) socket.pause().end(JSON.stringify(await answer(received, token)) + "\n");
    });
  });
  const announce = () => {
    fs.mkdirSync(path.dirname(card), { recursive: true, mode: 0o700 });
    fs.writeFileSync(card, JSON.stringify({ port: server.address().port, token, focused: Date.now() }), { mode: 0o600 });
  };
  server.listen(0, "127.0.0.1", announce);
  context.subscriptions.push(
    vscode.window.onDidChangeWindowState(({ focused }) => focused && server.listening && announce()),
    { dispose: () => (server.close(), fs.rmSync(card, { force: true })) },
  );
};
