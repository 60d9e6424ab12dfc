import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';

/** From the first character of a secret to just after its last. */
export type Span = [start: number, end: number];

/**
 * secretlint's rules for the token formats of known services. The ones left out need a file name, let a comment switch
 * the scan off, or report a span that is more or other than the secret; the patterns below cover their cases.
 */
const SERVICE_RULES = rules.filter(
  ({ meta }) => !/-(aws|gcp|privatekey|basicauth|database-connection-string|filter-comments)$/.test(meta.id),
);

// Every repetition that could be rescanned is bounded, so that the time stays linear in the text.
const NAME = String.raw`(?:passw(?:or)?d|passphrase|[_.-]pass|[_.-]pwd|secret|token|credentials?|(?:api|access|secret|private|auth|account|signing|encryption|master|license)[_.-]?key(?:[_-]base)?)`;
const ASSIGNS = String.raw`\\?["'\]]{0,2}(?:: ?(?:str|string|&str))?[ \t]{0,40}(?::=|=>|[:=])[ \t]{0,40}`;
const QUOTED_VALUE = new RegExp(String.raw`(${NAME})${ASSIGNS}\\?(["'\x60])([^\r\n]{4,4096}?)\\?\2`, 'dgi');
const BARE_VALUE = new RegExp(String.raw`(${NAME})(${ASSIGNS})([^\s"'\x60\\=][^\s"'\x60]{3,})`, 'dgi');
const FLAG_VALUE = new RegExp(String.raw`--(?:[a-z]{1,20}-){0,3}${NAME} ["']?([^\s"'-][^\s"']{5,})`, 'dg');
/** As people write it in a request ("the password is …", "use the key …"), and any key that looks random. */
const SPOKEN_VALUE =
  /(passw(?:or)?d|passphrase|secret|token|key)( is:? |["']? ?[:=] ?| )["'`]?([\w+/!@#%^&*~-]{6,200}=*)(?![\w(<[]|\.\w)/dgi;
/** Each pattern that goes by a name has one of these. */
const MENTION = /pass|pwd|secret|token|credential|key|bearer|authorization/gi;
/** No format of a known service is shorter, or has other characters. */
const MIN_TOKEN_CHARS = 20;
const TOKEN_CHARS = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\w+/=.:@-]/.test(String.fromCharCode(code))),
);

/** Patterns whose first group is a secret whatever it looks like. */
const FORMATS = [
  /\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/dg,
  /\b(AIza[\w-]{35})/dg,
  /(?<![\w-])(sk-(?=[\w-]{0,200}\d)(?=[\w-]{0,200}[A-Za-z\d]{16})[\w-]{20,})/dg,
  /(?<![\w-])(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})/dg,
  /\b(gh[pousr]_[A-Za-z\d]{20,})/dg,
];
const HEADERS = [
  /\b[Bb]earer[ \t]{1,8}((?=[\w.~+/-]{0,200}\d)[\w.~+/-]{12,}=*)/dg,
  /\bauthorization["']?[:=, \t]{1,8}["']?(?:basic|token|bearer)[ \t]{1,8}([\w.~+/-]{12,}=*)/dgi,
];
const URL_PASSWORD = /:\/\/[^\s:/@"'`]{0,256}:([^\s/"'`]{1,256})@(?=[\w[])/dg;
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----((?:[^-]|-(?!----)){0,20000})/dg;
/** A key's lines one by one, so that a redacted file keeps its line numbers. The short form is its last line. */
const KEY_LINE = /(?<!\\)(?:[A-Za-z\d+/]{32,}=*|[A-Za-z\d+/]{2,31}=*(?=(?:\\[rn]|[\s"'+\d:|]){0,20}$))/g;

/** A value that only points at a secret or stands in for one. */
const STAND_IN =
  /^(?:[$%{<[(]|process\.env|os\.environ|(.)\1*$|your[_ -]|(?:true|false|null|none|undefined|string|required|optional|include|same-origin|omit|password|secret|token)$)|\$[{(]|\{\{/i;
/** A call, an index, a type or a chain of properties. */
const CODE =
  /^(?:[!&*@]|[+]{2})?[A-Za-z_][\w$]*(?:[([<]|::|->|\??\.#?[A-Za-z_][\w$]*(?:$|[^\w$-]))|^:|^[&*][A-Za-z_]+$/;

/** Whether what follows on this line could turn out to be a secret because of what stands before it. */
export const announcesSecret = (line: string): boolean => line.search(MENTION) >= 0;

/** Where the secrets in a text are, in order and without overlaps. `known` ones count wherever they stand. */
export function findSecrets(text: string, known: Iterable<string> = []): Span[] {
  // Every indexed file passes here, and few hold a secret. So each group of patterns first gets only what could match it.
  const spans = [
    ...(serviceTokens(longWords(text)).length > 0 ? serviceTokens(text) : []),
    ...(assignedValues(linesThatMention(text)).next().done ? [] : assignedValues(text)),
  ];
  for (const secret of known) {
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length)) {
      spans.push([at, at + secret.length]);
    }
  }
  for (const match of text.matchAll(URL_PASSWORD)) if (!STAND_IN.test(match[1] ?? '')) spans.push(group(match, 1));
  for (const match of text.matchAll(PRIVATE_KEY)) {
    const [offset] = group(match, 1);
    const lines = [...(match[1] ?? '').matchAll(KEY_LINE)];
    if (!lines.some(([line]) => line.length >= 32)) continue;
    for (const { index, 0: line } of lines) spans.push([offset + index, offset + index + line.length]);
  }

  const merged: Span[] = [];
  for (const span of spans.sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && span[0] <= last[1]) last[1] = Math.max(last[1], span[1]);
    else merged.push(span);
  }
  return merged;
}

const group = (match: RegExpExecArray, index: number): Span => match.indices?.[index] ?? [0, 0];

function longWords(text: string): string {
  let words = '';
  for (let start = 0, end = MIN_TOKEN_CHARS; end <= text.length; end = start + MIN_TOKEN_CHARS) {
    // From the far end, so that one space there passes over all that lies before it.
    let back = end;
    while (back > start && TOKEN_CHARS[text.charCodeAt(back - 1)]) back--;
    if (back === start) {
      while (TOKEN_CHARS[text.charCodeAt(end)]) end++;
      words += `${text.slice(start, end)}\n`;
      start = end + 1;
    } else start = back;
  }
  return words;
}

function linesThatMention(text: string): string {
  let lines = '';
  let end = 0;
  for (const { index } of text.matchAll(MENTION)) {
    if (index < end) continue;
    end = text.indexOf('\n', index) + 1 || text.length;
    lines += text.slice(text.lastIndexOf('\n', index) + 1, end);
  }
  return lines;
}

/** What the scanners have found in the text at hand. */
const reported: Span[] = [];
// secretlint's own runner is asynchronous and indexes every line first. Its scanners need only this much of it.
const context = {
  createTranslator: () => () => undefined,
  report: ({ range }: { range: Span }) => void reported.push([...range]),
} as unknown as SecretLintRuleContext;
const SCANNERS = SERVICE_RULES.map((rule) => rule.create(context, {}));

function serviceTokens(content: string): Span[] {
  if (!content) return [];
  const source = { content, filePath: 'text' } as SecretLintSourceCode;
  for (const scanner of SCANNERS) void scanner.file?.(source);
  const spans = FORMATS.flatMap((pattern) => [...content.matchAll(pattern)].map((match) => group(match, 1)));
  return spans.concat(reported.splice(0));
}

function* assignedValues(text: string): Generator<Span> {
  for (const pattern of HEADERS) for (const match of text.matchAll(pattern)) yield group(match, 1);
  for (const match of text.matchAll(QUOTED_VALUE)) {
    const [, name = '', quote = '', value = ''] = match;
    if (!value.includes(quote) && looksSecret(name, value)) yield group(match, 3);
  }
  for (const match of text.matchAll(BARE_VALUE)) {
    const [, name = '', operator = '', word = ''] = match;
    const value = word.replace(/[,;)}\]]{1,8}$/, '');
    // Without quotes, `password = input` is code, while `PASSWORD=input` and `password: hunter2` are settings.
    const isSetting = operator === '=' && name === name.toUpperCase();
    const isName = /^[A-Za-z_$]+(?:(?:8|16|32|64|256)[A-Z][a-z]+)?[?!:]?$/.test(value);
    if (value.length < 6 || CODE.test(value) || (isName && !isSetting) || !looksSecret(name, value)) continue;
    const [start] = group(match, 3);
    yield [start, start + value.length];
  }
  for (const match of text.matchAll(FLAG_VALUE)) {
    if (/\d/.test(match[1] ?? '') && !STAND_IN.test(match[1] ?? '')) yield group(match, 1);
  }
  for (const match of text.matchAll(SPOKEN_VALUE)) {
    const [, name = '', verb = '', value = ''] = match;
    const numbers = /[a-z]/i.test(value) ? (value.match(/\d+/g) ?? []) : [];
    const isRandom = value.length >= 16 && numbers.join('').length >= 4 && (name.length > 3 || !value.includes('/'));
    const isPassword = /^pass/i.test(name) && verb.startsWith(' is') && numbers.length > 0;
    if (isRandom || isPassword) yield group(match, 3);
  }
}

/** Any word can be a password, but `token` also names the pieces of a parser, so there a plain word is left alone. */
function looksSecret(name: string, value: string): boolean {
  if (STAND_IN.test(value)) return false;
  if (/pass|pwd/i.test(name)) return !/^[A-Z][a-z]+(?: \S+)+$|^\s/.test(value);
  return !/\s/.test(value) && (value.length >= 16 || (value.length >= 8 && /\d/.test(value)));
}
