// An extension that bridge.ts installs, to load and measure the extension host from the inside.
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import * as vscode from 'vscode';

const FLOOD_INTERVAL_MS = 10;

function editor(): vscode.TextEditor {
  if (!vscode.window.activeTextEditor) throw new Error('The bench has no file open.');
  return vscode.window.activeTextEditor;
}

const problems = vscode.languages.createDiagnosticCollection('bench');
const heard: { line: number; at: number }[] = [];

const probes = {
  /** Gives the open file so many diagnostics, the few errors last. */
  report(count: number): void {
    const all = Array.from({ length: count }, (_, index) => {
      const severity = index < count - 5 ? vscode.DiagnosticSeverity.Warning : vscode.DiagnosticSeverity.Error;
      return new vscode.Diagnostic(new vscode.Range(index % 1000, 0, index % 1000, 5), `Problem ${index}`, severity);
    });
    problems.set(editor().document.uri, all);
  },
  /** Keeps changing a selection of the whole file. */
  async flood(changes: number): Promise<void> {
    for (let change = 0; change < changes; change++) {
      editor().selection = new vscode.Selection(0, change % 20, editor().document.lineCount, 0);
      await sleep(FLOOD_INTERVAL_MS);
    }
  },
  /** In use after a full collection, with the sockets' buffers. */
  megabytes(): number {
    setFlagsFromString('--expose-gc');
    (runInNewContext('gc') as () => void)();
    const { heapUsed, external } = process.memoryUsage();
    return (heapUsed + external) / 2 ** 20;
  },
  /** When the selections since the last call reached any extension. */
  selections: (): typeof heard => heard.splice(0),
};
export type Probes = typeof probes;

export function activate(): void {
  vscode.window.onDidChangeTextEditorSelection(({ selections }) =>
    heard.push({ line: selections[0]?.end.line ?? 0, at: performance.timeOrigin + performance.now() }),
  );
  http
    .createServer((request, response) => {
      const [, name, count] = String(request.url).split('/');
      void Promise.resolve(probes[name as keyof Probes](Number(count))).then((result) =>
        response.end(JSON.stringify(result ?? null)),
      );
    })
    .listen(process.env.BENCH_PROBE_SOCKET);
}
