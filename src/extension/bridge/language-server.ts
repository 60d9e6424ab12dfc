import * as vscode from 'vscode';
import type { Handlers, Location, Result } from '../../bridge/protocol/messages.ts';
import { windowUri, wireRange } from '../window/open-files.ts';

const MAX_RESULTS = 1000;

type Found = vscode.Location | vscode.LocationLink;
/** The editor merges the two forms that a language server may answer in. */
type FoundSymbol = vscode.SymbolInformation &
  Partial<Pick<vscode.DocumentSymbol, 'selectionRange'>> & { children?: FoundSymbol[] };

function locationOf(found: Found): Location {
  if ('uri' in found) return { uri: found.uri.toString(), range: wireRange(found.range) };
  return { uri: found.targetUri.toString(), range: wireRange(found.targetSelectionRange ?? found.targetRange) };
}

/** Opening the document, though not in a tab, starts its language's server. */
const opened = async (uri: string): Promise<vscode.Uri> =>
  (await vscode.workspace.openTextDocument(windowUri(uri))).uri;

const locate =
  (command: string): Handlers<'getDefinitions'>['getDefinitions'] =>
  async ({ uri, line, character }) => {
    const position = new vscode.Position(line, character);
    const found = await vscode.commands.executeCommand<Found[] | undefined>(command, await opened(uri), position);
    return { locations: (found ?? []).slice(0, MAX_RESULTS).map(locationOf) };
  };

function flatten(symbols: FoundSymbol[]): Result<'getSymbols'>['symbols'] {
  return symbols.flatMap(({ name, kind, location, selectionRange = location.range, children = [] }) => [
    { name, kind: vscode.SymbolKind[kind], uri: location.uri.toString(), range: wireRange(selectionRange) },
    ...flatten(children),
  ]);
}

export const languageServerRequests: Handlers<'getDefinitions' | 'getReferences' | 'getSymbols'> = {
  getDefinitions: locate('vscode.executeDefinitionProvider'),
  getReferences: locate('vscode.executeReferenceProvider'),
  async getSymbols({ uri, query }) {
    const found = await (uri
      ? vscode.commands.executeCommand<FoundSymbol[] | undefined>(
          'vscode.executeDocumentSymbolProvider',
          await opened(uri),
        )
      : vscode.commands.executeCommand<FoundSymbol[] | undefined>('vscode.executeWorkspaceSymbolProvider', query));
    const symbols = flatten(found ?? []).filter(({ name }) => !uri || name.toLowerCase().includes(query.toLowerCase()));
    return { symbols: symbols.slice(0, MAX_RESULTS) };
  },
};
