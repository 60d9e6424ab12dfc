import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutExcluded } from '../../src/bridge/omp-plugin/excluded-files.ts';
import { searchConversation } from '../../src/bridge/omp-plugin/search-conversation.ts';
import { selectionTag } from '../../src/bridge/protocol/markup.ts';
import { inStyleOf, plain } from '../../src/bridge/protocol/text-file.ts';
import { tempDir } from '../support/files.ts';

const check = (property) => fc.assert(property, { seed: 4, numRuns: 200 });
const textOf = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces) });

test('no selected text closes the tags around it', async () => {
  const at = { line: 0, character: 0 };
  await check(
    fc.property(textOf('<', '/', ' ', '>', 'selection', 'SELECTION', 'ide-context', '\n'), fc.nat(40), (text, max) => {
      const tag = selectionTag({ uri: 'file:///a.ts', start: at, end: at, text }, max);
      expect(tag.match(/<\s*\/?\s*(selection|ide-context)/gi)).toEqual(['<selection', '</selection']);
    }),
  );
});

test("an edit takes on the file's line ends and byte order mark, and nothing else of it changes", async () => {
  const style = fc.record({ mark: fc.constantFrom('', '\uFEFF'), end: fc.constantFrom('\n', '\r\n') });
  await check(
    fc.property(style, textOf('a', 'é', '\n', '\r\n'), ({ mark, end }, text) => {
      expect(inStyleOf(`${mark}old${end}`, text)).toBe(mark + plain(text).replaceAll('\n', end));
    }),
  );
});

test('a search keeps the matches of every file but the secret ones, however the files are named', async () => {
  const cwd = tempDir();
  const folder = fc.constantFrom('', 'src/', 'a b/', '#c/d/');
  const name = fc.constantFrom('.env', 'id.pem', 'a#12AB.key', 'a.ts', 'b#12AB', '# c.md');
  await check(
    fc.property(fc.uniqueArray(fc.tuple(folder, name), { selector: (file) => file.join('') }), (found) => {
      const sections = found.map(([dir, file], at) => `${dir && `# ${dir}\n#`}# ${file}#00FF\n*1:# match ${at};`);
      const files = found.map((file) => file.join(''));
      const [result] = withoutExcluded([{ type: 'text', text: sections.join('\n\n') }], { files }, cwd);
      const shown = files.filter((_, at) => result?.text?.includes(`match ${at};`));
      expect(shown).toEqual(files.filter((file) => !/\.(env|pem|key)$/.test(file)));
    }),
  );
});

test('a word of an earlier turn is found wherever it stands', async () => {
  await check(
    fc.property(fc.constantFrom('a ', 'İ', '😀'), fc.nat(5000), fc.nat(5000), (filler, before, after) => {
      const content = `${filler.repeat(before)} Quokka ${filler.repeat(after)}`;
      expect(searchConversation([{ type: 'message', message: { content } }], 'quokka')).toContain('Quokka');
    }),
  );
});
