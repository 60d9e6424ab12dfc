// What the index holds of one file: a row of terms for its name, its folders, its symbols, and each chunk of its text.
import { termText } from '../terms.ts';

export const NAME_ROW = 0;
export const SYMBOL_ROW = 2;
export const FIRST_CHUNK_ROW = 3;
/** A row's id is its file's id times this, plus its place in the file. */
export const ROWS_PER_FILE = 4096;

const CHUNK_CHARS = 3000;

/** What most languages write before the name of something that they define. */
const DECLARED =
  /\b(?:class|struct|enum|interface|trait|type|record|object|protocol|module|namespace|function\*?|func|fn|fun|defp?|defmodule|sub|define|macro_rules!|export (?:const|let|var)|pub (?:const|static)) (?:\([^()\n]{1,80}\) |self\.)?([^\s()<>{}[\]:;,=.*&'"`]{2,80})/g;
/** A method or C function: a line that names it, lists parameters and opens a block. Control flow does that too. */
const SIGNATURE =
  /\n[ \t]{0,8}(?!(?:if|for|while|switch|else|return|new|match|catch|try)\b)(?:[\w<>[\],*&:?]{1,60} \*{0,2}){0,5}(\w{2,80})\([^\n=;'"]{0,200}\{\r?(?=\n)/g;
/** A constant or variable at the top level. */
const TOP_LEVEL = /\n(?:const |let |var |val )?(\w{3,80}) ?[:=]/g;
/** A key of JSON, YAML, TOML or INI, which in a manifest is also a package's name. */
const KEY = /(?:^|\n)[ \t-]{0,40}["'[]?([^\s"':=\][#]{2,80})(?:["']? ?[:=]|\])/g;
const CONFIGURATION = /\.(jsonc?|ya?ml|toml|ini|cfg|conf|properties)$/i;

/** Cuts at the end of a line, or where a very long one has a gap. */
export function chunksOf(text: string): string[] {
  const chunks: string[] = [];
  for (let start = 0; start < text.length;) {
    const from = start + CHUNK_CHARS;
    const ahead = text.slice(from, from + CHUNK_CHARS);
    const lineEnd = ahead.indexOf('\n');
    const end = from + 1 + (lineEnd < 0 ? ahead.search(/[^\p{L}\p{N}_-]|$/u) : lineEnd);
    chunks.push(text.slice(start, end));
    start = end;
  }
  return chunks;
}

/** The names that a file defines, found by their shape and so in any language. */
export function symbolsOf(path: string, text: string): string {
  let symbols = '';
  for (const pattern of CONFIGURATION.test(path) ? [KEY] : [DECLARED, SIGNATURE, TOP_LEVEL]) {
    for (const [, name] of `\n${text}`.matchAll(pattern)) symbols += `${name} `;
  }
  return symbols;
}

export function rowsOf(path: string, text: string): string[] {
  const nameAt = path.lastIndexOf('/') + 1;
  return [path.slice(nameAt), path.slice(0, nameAt), symbolsOf(path, text), ...chunksOf(text)].map(termText);
}
