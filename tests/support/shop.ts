import { onTestFinished } from 'vitest';
import { startFakeModel, type ModelRequest, type Reply } from './fake-model.ts';

// A small project, a request on it, and a model that carries the request out.

export const SHOP = {
  'package.json': '{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }\n',
  'src/tax.js': 'export const TAX_PERCENT = 7;\n',
  'src/shipping.js': 'export const SHIPPING_CENTS = 450;\r\nexport const CARRIER = "post";\r\n',
  'test/tax.test.js': `import assert from 'node:assert';
import { test } from 'node:test';
import { TAX_PERCENT } from '../src/tax.js';
test('tax is positive', () => assert.ok(TAX_PERCENT > 0));
`,
};

export const SHOP_REQUEST = 'Double the tax and the shipping, and document the new prices.';

export const SHOP_CHANGED = {
  'src/tax.js': 'export const TAX_PERCENT = 14;\n',
  'src/shipping.js': 'export const SHIPPING_CENTS = 900;\r\nexport const CARRIER = "post";\r\n',
  'PRICES.md': 'TAX_PERCENT = 14\nSHIPPING_CENTS = 900\n',
};

export const isPlanning = ({ prompt }: ModelRequest) => prompt.includes('Plan the work for these roles');
export const taskIdOf = ({ prompt }: ModelRequest) => /Your task \((.+?)\)/.exec(prompt)?.[1];

const constantIn = (text: string) => /([A-Z_]+) = (\d+)/.exec(text)!;

/** Knows no number of the project: every edit comes from what its tools return. */
export async function startShopModel(beforeEdit: () => Promise<unknown> = async () => {}) {
  // Neither price is edited until both agents have asked, so the run can only end if they work at the same time.
  const bothAtWork = Promise.withResolvers<void>();
  const atWork = new Set();

  const model = await startFakeModel(async (request): Promise<Reply> => {
    const { toolResults, prompt } = request;
    if (isPlanning(request)) {
      if (toolResults.length === 0) return { tool: 'glob', args: { path: 'src/*.js' } };
      const names = [...toolResults[0]!.matchAll(/(\w+)\.js/g)].map((match) => match[1]!).sort();
      const tasks = names.map((id) => ({
        id,
        role: 'Backend',
        title: `Double ${id}`,
        prompt: `Edit src/${id}.js`,
        dependsOn: [],
      }));
      const docs = {
        id: 'docs',
        role: 'designer',
        title: 'Document the prices',
        prompt: 'Write PRICES.md',
        dependsOn: names,
      };
      return {
        text: `Here it is:\n\`\`\`json\n${JSON.stringify({ summary: 'Two edits, then the docs.', tasks: [...tasks, docs] })}\n\`\`\``,
      };
    }
    const id = taskIdOf(request);
    if (!id) return { text: `The diff adds ${prompt.match(/^\+[^+]/gm)?.length} lines.` };
    if (id === 'docs') {
      if (toolResults.length < 2)
        return { tool: 'read', args: { path: ['src/tax.js', 'src/shipping.js'][toolResults.length] } };
      const content = toolResults.map((result) => `${constantIn(result)?.[0]}\n`).join('');
      return toolResults.length === 2
        ? { tool: 'write', args: { path: 'PRICES.md', content } }
        : { text: 'Wrote PRICES.md.' };
    }
    const path = `src/${id}.js`;
    if (toolResults.length === 0) return { tool: 'read', args: { path } };
    if (toolResults.length > 1) return { text: `Doubled the ${id}.` };
    if (atWork.add(id).size === 2) bothAtWork.resolve();
    await bothAtWork.promise;
    await beforeEdit();
    const [old_string, name, value] = constantIn(toolResults[0]!);
    return { tool: 'edit', args: { path, old_string, new_string: `${name} = ${Number(value) * 2}` } };
  });
  onTestFinished(() => model.close());
  return model;
}
