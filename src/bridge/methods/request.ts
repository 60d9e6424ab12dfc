import type * as vscode from 'vscode';
import type { z } from 'zod';
import type { Changes, LastCommand, Location } from './shapes.ts';

export interface Request<Params = z.ZodObject<z.ZodRawShape>, Result = z.ZodType> {
  params: Params;
  result: Result;
  /** What the server advertises when it answers this request. */
  capability?: string;
  /** A client sets no time limit. */
  waitsForUser?: boolean;
  /** Offers the request to the model, wherever the server has it. With `asks`, the user is asked before each call. */
  tool?: { name: string; description: string; asks?: boolean };
}

/** What the extension hands to an answer: the editor's whole API, and what `src/extension/window` makes of it. */
export interface EditorWindow {
  vscode: typeof vscode;
  folders(): vscode.Uri[];
  openFiles(): { uri: vscode.Uri; isActive: boolean }[];
  allTabs(): vscode.Tab[];
  fileInTab(tab: vscode.Tab): vscode.Uri | undefined;
  isFile(uri: vscode.Uri | undefined, file: string): boolean;
  unsavedDocument(file: string): vscode.TextDocument | undefined;
  pathOfUri(uri: string): string;
  windowUri(uri: string): vscode.Uri;
  wireRange(range: vscode.Range): Location['range'];
  inBackground(): vscode.TextDocumentShowOptions;
  getLastCommand(): Promise<LastCommand>;
  getChanges(uri?: string): Promise<Changes>;
  /** Returns the run's id. */
  startRun(folderUri: string, request: string, context?: string): Promise<string>;
}

interface EditorRequest<Params extends z.ZodType, Result extends z.ZodType> extends Request<Params, Result> {
  answer(params: z.output<Params>, window: EditorWindow): z.output<Result> | Promise<z.output<Result>>;
}

/** Gives `answer` its types from the two schemas beside it. */
export const editorRequest = <Params extends z.ZodType, Result extends z.ZodType>(
  request: EditorRequest<Params, Result>,
): EditorRequest<Params, Result> => request;
