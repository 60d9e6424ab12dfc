import * as vscode from 'vscode';
import type { Review } from './review.ts';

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
 * encoding are read as Latin-1, which loses none.
 */
async function decodeText(bytes: Buffer, file: vscode.Uri): Promise<Text> {
  const head = bytes.toString('hex', 0, 3);
  const marked = Object.entries(BYTE_ORDER_MARKS).find(([, mark]) => head.startsWith(mark))?.[0];
  const open = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === file.toString());
  const usual = open?.encoding ?? vscode.workspace.getConfiguration('files', file).get('encoding', 'utf8');

  const textIn = async (encoding: string): Promise<Text> => ({
    text: await decode(bytes, encoding),
    encoding,
    encode: (edited) => encodeExactly(edited, encoding),
  });
  for (const encoding of new Set([marked ?? usual, 'utf8'])) {
    const text = await textIn(encoding);
    if (bytes.equals(await encode(text.text, encoding))) return text;
  }
  return textIn('iso88591');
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

/** A file of the review as text, or a line that describes it if it is not text. One that the tree lacks is empty. */
export async function readTextOrSummary({ engine }: Review, tree: string, path: string): Promise<Text | string> {
  const file = await engine.call('tree.text', { tree, path });
  if ('summary' in file) return file.summary;
  return decodeText(Buffer.from(file.base64, 'base64'), vscode.Uri.joinPath(engine.folder.uri, path.toWellFormed()));
}

export async function readText(review: Review, tree: string, path: string): Promise<Text | undefined> {
  const text = await readTextOrSummary(review, tree, path);
  return typeof text === 'string' ? undefined : text;
}
