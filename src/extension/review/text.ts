import * as vscode from 'vscode';
import { readFile, type Review } from './review.ts';

/** A file's text, and the way back to its bytes. */
export interface Text {
  text: string;
  /** The editor's name for it. */
  encoding: string;
  /** Throws if the encoding lacks one of the characters. */
  encode(text: string): Promise<Buffer>;
}

const BYTE_ORDER_MARKS = { utf8bom: 'efbbbf', utf16le: 'fffe', utf16be: 'feff' };

/**
 * Reads a version of a workspace file as the user's editor would, except that bytes which are not text in that
 * encoding are read as Latin-1, which loses none. Undefined for a binary.
 */
export async function decodeText(bytes: Buffer, file: vscode.Uri): Promise<Text | undefined> {
  const head = bytes.toString('hex', 0, 3);
  const marked = Object.entries(BYTE_ORDER_MARKS).find(([, mark]) => head.startsWith(mark))?.[0];
  const open = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === file.toString());
  const usual = open?.encoding ?? vscode.workspace.getConfiguration('files', file).get('encoding', 'utf8');
  if (!marked?.startsWith('utf16') && bytes.subarray(0, 8000).includes(0)) return undefined;

  for (const encoding of [marked ?? usual, 'utf8', 'iso88591']) {
    const text = await decode(bytes, encoding);
    if (bytes.equals(await encode(text, encoding))) {
      return { text, encoding, encode: (edited) => encodeExactly(edited, encoding) };
    }
  }
  return undefined;
}

// The editor's own functions cost a round trip to the window, which the usual encoding can do without.
const decode = async (bytes: Buffer, encoding: string): Promise<string> =>
  encoding === 'utf8' ? bytes.toString() : vscode.workspace.decode(bytes, { encoding });
const encode = async (text: string, encoding: string): Promise<Buffer> =>
  encoding === 'utf8' ? Buffer.from(text) : Buffer.from(await vscode.workspace.encode(text, { encoding }));

async function encodeExactly(text: string, encoding: string): Promise<Buffer> {
  const bytes = await encode(text, encoding);
  if ((await decode(bytes, encoding)) === text) return bytes;
  throw new Error(`This file's encoding, ${encoding}, lacks a character that you typed. Take it out and save again.`);
}

/** A file of the review as text; one that the tree lacks is empty. */
export async function readText({ engine }: Review, tree: string, path: string): Promise<Text | undefined> {
  const bytes = await readFile(engine, tree, path);
  return decodeText(bytes ?? Buffer.of(), vscode.Uri.joinPath(engine.folder.uri, path));
}
