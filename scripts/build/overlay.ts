import { existsSync } from 'node:fs';
import { cp, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { readJsonAs, root } from '../repository.ts';

export const MANIFEST = 'build/gomi-code-oss.integration.json';

const jsonObject = z.record(z.string(), z.unknown());
type JsonObject = z.infer<typeof jsonObject>;
const paths = z.record(z.string(), z.string());

/** `anchor`, a regular expression, must match exactly once, or with `everywhere` at least once; `replace` may use `$&` and `$1`. */
const editSchema = z.strictObject({
  why: z.string(),
  file: z.string(),
  anchor: z.string(),
  replace: z.string(),
  everywhere: z.boolean().optional(),
});

/** What differs between the forms that upstream comes in. Paths on the left are upstream's, on the right ours. */
const targetSchema = z.strictObject({
  /** Where to write a script that gives the page the merged product. */
  productScript: z.string().optional(),
  remove: z.array(z.string()),
  add: paths,
  edits: z.array(editSchema),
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
    /** A checkout of upstream's source, at the tag `codeOss`, from which its own desktop app is built. */
    source: z.strictObject({
      repository: z.string(),
      /** Upstream's files, and ours that take their place. */
      replace: paths,
      /** In these, `{{configurationDefaults}}` stands for the default settings. */
      edits: z.array(editSchema),
      /** Places in the app's `resources` folder, and the parts of the built product that go there. */
      carry: paths,
      /** What upstream's build needs in the checkout, but the app's `resources` folder must not keep. */
      omit: z.array(z.string()),
    }),
  }),
});
export type Manifest = z.infer<typeof manifestSchema>;

export const readManifest = (): Promise<Manifest> => readJsonAs(manifestSchema, path.join(root, MANIFEST));

export const readJsonObject = (file: string): Promise<JsonObject> => readJsonAs(jsonObject, file);

export const drifted = (what: string): Error => new Error(`Upstream has drifted: ${what}. Update ${MANIFEST}.`);

export async function requireVersion(dir: string, { codeOss }: Manifest): Promise<void> {
  const { version } = await readJsonObject(path.join(dir, 'package.json'));
  if (version !== codeOss) throw drifted(`it is version ${String(version)}, not ${codeOss}`);
}

export function edited(text: string, { why, file, anchor, replace, everywhere }: z.infer<typeof editSchema>): string {
  const pattern = new RegExp(anchor, 'g');
  const matches = [...text.matchAll(pattern)].length;
  if (everywhere ? matches === 0 : matches !== 1)
    throw drifted(`/${anchor}/ matches ${file} ${matches} times instead of once (${why})`);
  return text.replace(pattern, replace);
}

/** Turns the pristine Code - OSS in `dir` into Gomi IDE, or throws if it is not what the manifest was written for. */
export async function applyOverlay(dir: string, manifest: Manifest, target: Target): Promise<void> {
  await requireVersion(dir, manifest);
  const version = manifest.codeOss;
  const product = {
    ...(await readJsonObject(path.join(dir, 'product.json'))),
    ...(await readJsonObject(path.join(root, manifest.product.merge))),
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
  for (const edit of target.edits) {
    const file = path.join(dir, edit.file);
    await writeFile(file, edited(await readFile(file, 'utf8'), edit));
  }
}
