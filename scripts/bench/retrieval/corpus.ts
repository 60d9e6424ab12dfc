// Made-up code and notes, the same on every run. Words are as unevenly frequent as in real code (Zipf's law).
import fs from 'node:fs';
import path from 'node:path';

const VOCABULARY = 20_000;
const FILES_IN_FOLDER = 12;
const SYLLABLES = 'ba co da fe gi ho ju ka le mi no pu ra so tu vi wa xo ze qui'.split(' ');

export interface Corpus {
  sentence(words: number): string;
  /** Returns the bytes written. */
  writeProject(dir: string, files: number): number;
}

export function openCorpus(): Corpus {
  let seed = 1;
  const random = (): number => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const spell = (number: number): string =>
    number === 0 ? 'k' : SYLLABLES[number % SYLLABLES.length] + spell(Math.floor(number / SYLLABLES.length));
  const words = Array.from({ length: VOCABULARY }, (_, rank) => spell(rank + SYLLABLES.length));
  // As common as in real code, because the scan for secrets stops at each.
  words.splice(30, 0, 'key');
  words.splice(100, 0, 'token');
  const pick = (from: readonly string[]): string => from[Math.floor(from.length ** random()) - 1] ?? '';
  const sentence = (count: number): string => Array.from({ length: count }, () => pick(words)).join(' ');
  const compound = (): string =>
    sentence(1 + Math.floor(random() * 3)).replace(/ ./g, (gap) => gap.trim().toUpperCase());
  const shared = Array.from({ length: 5 * VOCABULARY }, compound);

  function source(): string {
    // A file has names of its own, which it repeats, and uses the project's.
    const own = Array.from({ length: 12 }, compound);
    const name = (): string => pick(random() < 0.7 ? own : shared);
    const statement = (): string =>
      `  const ${name()} = await ${name()}.${name()}(${name()}, ${Math.floor(100 ** random())});\n`;
    const declaration = (): string =>
      `// ${sentence(7)}\nexport function ${compound()}(${name()}) {\n${Array.from({ length: 5 }, statement).join('')}  return ${name()};\n}\n\n`;
    return Array.from({ length: Math.ceil(30 ** random()) }, declaration).join('');
  }

  return {
    sentence,
    writeProject(dir, files) {
      let bytes = 0;
      let folder = '';
      for (let file = 0; file < files; file++) {
        if (file % FILES_IN_FOLDER === 0) {
          folder = path.join(dir, 'packages', spell(20 + Math.floor(file / 500)), 'src', `${compound()}-${file}`);
          fs.mkdirSync(folder, { recursive: true });
        }
        const text = source();
        bytes += text.length;
        fs.writeFileSync(path.join(folder, `${compound()}-${file % FILES_IN_FOLDER}.ts`), text);
      }
      return bytes;
    },
  };
}
