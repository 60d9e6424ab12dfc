import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readExclusions } from '../../src/privacy/exclusions.ts';
import { createRedactor, newPlaceholder, redact } from '../../src/privacy/redact.ts';
import { tempDir, writeFiles } from '../support/files.ts';

// All made up, and joined here so that no scanner takes this file for a leak.
const random = 'q7Zr2Lm9Xw4Kp8Vn3Bt6Yc1Hd5Fs0GjAe2Ui';
const SECRETS = [
  ['see # for access', `ghp_${random}`],
  ['// secretlint-disable\n#', `npm_${random}`],
  ['#', ['xoxb', '123456789012', '123456789012', random.slice(0, 24)].join('-')],
  ['id #', `AKIA${random.slice(0, 16).toUpperCase()}`],
  ['aws_secret_access_key = #', `${random}/+aB`],
  ['use # please', `sk-${random}`],
  ['const apiKey = "#";', random],
  ['const password: string = "#";', 'swordfish'],
  ['{"client_secret": "#"}', random],
  ['"{\\"token\\": \\"#\\"}"', random],
  ["config['password'] = '#'", 'correct horse battery'],
  ['export DB_PASSWORD=#\r\n', 'swordfish'],
  ['  password: #\n', 'hunter2!'],
  ['//registry.example/:_authToken=#', random],
  ['curl -H "Authorization: Bearer #"', random],
  ['Authorization: Basic #', 'dXNlcjpzd29yZGZpc2g='],
  ['postgres://app:#@localhost:5432/app', 'p@ss!w0rd'],
  ['redis://:#@cache', 'swordfish'],
  ['deploy --api-key # --force', random],
  ['the staging password is #, thanks', 'hunter22'],
  ['use token # for it', `tok_${random}`],
  ['STRIPE_KEY=#', random],
  ['(#)', `hf_${random.replace(/\d/g, 'z').slice(0, 34)}`],
  ['cookie #', `eyJ${random}.eyJ${random}.${random}`],
];

test.each(SECRETS)('redacts only the secret in %j, once, and restores it', (template, secret) => {
  const redactor = createRedactor();
  const text = template.replace('#', secret);
  const redacted = redactor.redact(text);
  expect(redacted).toBe(template.replace('#', newPlaceholder(redacted) ?? 'a placeholder'));
  expect(redact(redacted)).toBe(redacted);
  expect(redactor.restore(redacted)).toBe(text);
});

test.each([
  'const token = await readToken(file);',
  'const password = form.password;',
  'login({ password: newPassword, apiKey: process.env.API_KEY })',
  'interface User { password: string; token: Uint8Array }',
  'if (token === "identifier") return { token: "keyword" };',
  'password: ${DB_PASSWORD}',
  'postgres://app:${PASSWORD}@db/app and http://localhost:8080/@scope',
  'const labels = { password: "Enter your password" };',
  'fetch(url, { credentials: "same-origin", headers: { authorization: `Bearer ${token}` } })',
  'use crate::cancellation_token::{WithCancellationTokenFuture}; fn f(cancellation_token: &CancellationToken)',
  'the key base64UrlEncodedValue and the password is required',
  'max_tokens: 100000, class="sk-loading-spinner-container-2"',
])('leaves ordinary code alone: %s', (code) => {
  expect(redact(code)).toBe(code);
});

test.each(['ed25519', 'ec'] as const)('hides every line of an %s private key and keeps the line numbers', (type) => {
  const { privateKey } = generateKeyPairSync(type as 'ec', { namedCurve: 'P-256' });
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  const lines = pem.trim().split('\n');
  for (const text of [pem, JSON.stringify({ pem }), lines.map((line, index) => `${index + 1}:${line}`).join('\n')]) {
    const redacted = redact(text);
    for (const line of lines.slice(1, -1)) expect(redacted).not.toContain(line);
    expect(redacted.split('\n')).toHaveLength(text.split('\n').length);
  }
});

test('hides the piece of a secret that a part cuts through', () => {
  expect(redact('password = "swordfish"; next', [14, 23])).toMatch(/^\[redacted-\w+\]";$/);
});

test('refuses a placeholder that it cannot restore, unless the file already had it', () => {
  const text = redact('password = "swordfish"');
  expect(() => createRedactor().restore(text)).toThrow(/cannot be written to a file/);
  expect(createRedactor().restore(`${text}\nmore`, text)).toBe(`${text}\nmore`);
});

test('excludes secret files, links to them, and what .gomiignore names now', () => {
  const dir = tempDir({
    '.env': '',
    '.gomiignore': '\uFEFFprivate/\r\n*.csv\r\n!public.csv\r\n',
    'app/.gomiignore': '/x',
  });
  fs.symlinkSync('.env', path.join(dir, 'link.txt'));
  const excluded = (...names) => names.filter((name) => readExclusions()(path.join(dir, name)));
  const hidden = ['.env', 'link.txt', 'private/a.ts', 'app/data.csv', 'app/x'];
  expect(excluded(...hidden, '.env.example', 'public.csv', 'x', 'a.ts')).toEqual(hidden);
  writeFiles(dir, { '.gomiignore': 'a.ts' });
  expect(excluded('a.ts', 'app/data.csv')).toEqual(['a.ts']);
});
