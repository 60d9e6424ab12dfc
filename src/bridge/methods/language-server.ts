import type * as vscode from 'vscode';
import type { EditorWindow } from './request.ts';
import type { Location } from './shapes.ts';

const MAX_RESULTS = 1000;

type Found = vscode.Location | vscode.LocationLink;
type Named = Location & { name: string; kind: string };
/** The editor merges the two forms that a language server may answer in. */
type FoundSymbol = vscode.SymbolInformation &
  Partial<Pick<vscode.DocumentSymbol, 'selectionRange'>> & { children?: FoundSymbol[] };

/** Opening the document, though not in a tab, starts its language's server. */
const opened = async ({ vscode, windowUri }: EditorWindow, uri: string): Promise<vscode.Uri> =>
  (await vscode.workspace.openTextDocument(windowUri(uri))).uri;

/** Asks one of the editor's commands that find places for the symbol at a position. */
export async function locate(
  command: string,
  { uri, line, character }: { uri: string; line: number; character: number },
  window: EditorWindow,
): Promise<{ locations: Location[] }> {
  const { vscode, wireRange } = window;
  const position = new vscode.Position(line, character);
  const all = await vscode.commands.executeCommand<Found[] | undefined>(command, await opened(window, uri), position);
  const locationOf = (found: Found): Location =>
    'uri' in found
      ? { uri: found.uri.toString(), range: wireRange(found.range) }
      : { uri: found.targetUri.toString(), range: wireRange(found.targetSelectionRange ?? found.targetRange) };
  return { locations: (all ?? []).slice(0, MAX_RESULTS).map(locationOf) };
}

export async function findSymbols(
  { uri, query }: { uri?: string; query: string },
  window: EditorWindow,
): Promise<{ symbols: Named[] }> {
  const { vscode, wireRange } = window;
  // A language server may name only the file of a workspace's symbol.
  const fileStart = new vscode.Range(0, 0, 0, 0);
  const flatten = (symbols: FoundSymbol[]): Named[] =>
    symbols.flatMap(({ name, kind, location, selectionRange = location.range ?? fileStart, children = [] }) => [
      { name, kind: vscode.SymbolKind[kind], uri: location.uri.toString(), range: wireRange(selectionRange) },
      ...flatten(children),
    ]);
  const found = await (uri
    ? vscode.commands.executeCommand<FoundSymbol[] | undefined>(
        'vscode.executeDocumentSymbolProvider',
        await opened(window, uri),
      )
    : vscode.commands.executeCommand<FoundSymbol[] | undefined>('vscode.executeWorkspaceSymbolProvider', query));
  const symbols = flatten(found ?? []).filter(({ name }) => !uri || name.toLowerCase().includes(query.toLowerCase()));
  return { symbols: symbols.slice(0, MAX_RESULTS) };
}
