import { existsSync } from 'node:fs';
import { cp, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { root } from '../repository.ts';

export const MANIFEST = 'build/gomi-code-oss.integration.json';

const jsonObject = z.record(z.string(), z.unknown());

/** What differs between the forms that upstream comes in. Paths on the left are upstream's, on the right ours. */
const targetSchema = z.strictObject({
  /** Where to write a script that gives the page the merged product. */
  productScript: z.string().optional(),
  remove: z.array(z.string()),
  add: z.record(z.string(), z.string()),
  /** `anchor` is a regular expression that must match exactly once; `replace` may use `$&` and `$1`. */
  edits: z.array(z.strictObject({ why: z.string(), file: z.string(), anchor: z.string(), replace: z.string() })),
});
type Target = z.infer<typeof targetSchema>;

const manifestSchema = z.strictObject({
  version: z.literal(1),
  codeOss: z.string(),
  product: z.strictObject({ merge: z.string(), remove: z.array(z.string()) }),
  /** Options of the workbench, default settings among them. */
  workbench: jsonObject,
  targets: z.strictObject({
    server: targetSchema.extend({
      upstream: z.strictObject({
        package: z.string(),
        integrity: z.string(),
        folder: z.string(),
        notices: z.array(z.string()),
        /** The folder with the package.json and lock file of what upstream loads at run time. */
        dependencies: z.string(),
      }),
    }),
  }),
});
export type Manifest = z.infer<typeof manifestSchema>;

const readJson = async (file: string): Promise<Record<string, unknown>> =>
  jsonObject.parse(JSON.parse(await readFile(file, 'utf8')));

export async function readManifest(): Promise<Manifest> {
  return manifestSchema.parse(await readJson(path.join(root, MANIFEST)));
}

const drifted = (what: string): Error => new Error(`Upstream has drifted: ${what}. Update ${MANIFEST}.`);

/** Turns the pristine Code - OSS in `dir` into Gomi IDE, or throws if it is not what the manifest was written for. */
export async function applyOverlay(dir: string, manifest: Manifest, target: Target): Promise<void> {
  const { version } = await readJson(path.join(dir, 'package.json'));
  if (version !== manifest.codeOss) throw drifted(`it is version ${String(version)}, not ${manifest.codeOss}`);

  const product = {
    ...(await readJson(path.join(dir, 'product.json'))),
    ...(await readJson(path.join(root, manifest.product.merge))),
    workbench: manifest.workbench,
  };
  const json = JSON.stringify(
    Object.fromEntries(Object.entries(product).filter(([key]) => !manifest.product.remove.includes(key))),
    null,
    2,
  );
  await writeFile(path.join(dir, 'product.json'), json);
  if (target.productScript) {
    const script = `globalThis._VSCODE_PRODUCT_JSON = ${json};\nglobalThis._VSCODE_PACKAGE_JSON = ${JSON.stringify({ version })};\n`;
    await writeFile(path.join(dir, target.productScript), script);
  }

  for (const name of target.remove) {
    if (!existsSync(path.join(dir, name))) throw drifted(`there is no ${name} to remove`);
    await rm(path.join(dir, name), { recursive: true });
  }
  for (const [to, from] of Object.entries(target.add)) {
    await cp(path.join(root, from), path.join(dir, to), { recursive: true });
  }
  for (const { why, file, anchor, replace } of target.edits) {
    const text = await readFile(path.join(dir, file), 'utf8');
    const pattern = new RegExp(anchor, 'g');
    const matches = [...text.matchAll(pattern)].length;
    if (matches !== 1) throw drifted(`/${anchor}/ matches ${file} ${matches} times instead of once (${why})`);
    await writeFile(path.join(dir, file), text.replace(pattern, replace));
  }
}
