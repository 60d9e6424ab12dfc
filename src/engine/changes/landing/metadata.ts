// What a file has besides its bytes and its permission bits. A write replaces the file, so it must hand these on.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import type * as Xattr from '@napi-rs/xattr';
import { z } from 'zod';
import { messageOf } from '../../../common/text/errors.ts';
import { statOf } from '../../files/disk.ts';
import { hasCode } from '../../files/git.ts';
import { onDisk } from '../../files/names.ts';

export const metadataSchema = z.object({
  uid: z.number(),
  gid: z.number(),
  /** The extended attributes, in base64. On Linux they include the ACL and the SELinux label. */
  attributes: z.array(z.tuple([z.string(), z.base64()])),
});
export type Metadata = z.infer<typeof metadataSchema>;

/** These vouch for the old bytes, or are the system's alone to set. A save in an editor does not keep them as they are. */
const NOT_HANDED_ON = /^(security\.(capability|ima|evm)|com\.apple\.(cs\..*|decmpfs|macl|provenance))$/;

const isAcl = (name: string): boolean => /^system\.(posix_acl_|nfs4_acl)/.test(name);

const xattr = (): typeof Xattr => createRequire(import.meta.url)('@napi-rs/xattr') as typeof Xattr;

/** The library has no build for Windows, and takes only names that are text. */
const isInReach = (file: string | Buffer): file is string => process.platform !== 'win32' && typeof file === 'string';

function attributesOf(file: string | Buffer): Metadata['attributes'] {
  if (!isInReach(file)) return [];
  let names: string[] = [];
  try {
    names = xattr().listAttributesSync(file);
  } catch (error) {
    // Its errors have no code. A file that has gone is noticed when it is moved.
    if (!/not supported|not implemented|no such file/i.test(messageOf(error))) throw error;
  }
  return names.sort().flatMap((name): Metadata['attributes'] => {
    const value = NOT_HANDED_ON.test(name) ? null : xattr().getAttributeSync(file, name);
    return value ? [[name, value.toString('base64')]] : [];
  });
}

/** Undefined for a link, or where there is nothing. */
export function metadataOf(root: string, path: string): Metadata | undefined {
  const stats = statOf(root, path);
  if (!stats || stats.isSymbolicLink()) return undefined;
  return { uid: stats.uid, gid: stats.gid, attributes: attributesOf(onDisk(root, path)) };
}

/** An attribute that a new file cannot be given. */
export class AttributeRefused extends Error {
  readonly path: string;
  readonly attribute: string;

  constructor(path: string, attribute: string, cause: unknown) {
    super(messageOf(cause), { cause });
    this.path = path;
    this.attribute = attribute;
  }
}

/** Call it while the owner may still write to the file, and set the permission bits afterwards. */
export function giveMetadata(root: string, path: string, { uid, gid, attributes }: Metadata): void {
  const file = onDisk(root, path);
  // Apart, because a member of the group may set that even where the owner is someone else.
  ifAllowed(() => fs.lchownSync(file, -1, gid));
  ifAllowed(() => fs.lchownSync(file, uid, -1));
  if (!isInReach(file)) return;
  const [has, wanted] = [new Map(attributesOf(file)), new Map(attributes)];
  // An ACL from its folder would let in people whom the old file kept out. The ACL is last: it may end the right to write.
  const names = [
    ...wanted.keys().filter((name) => !isAcl(name)),
    ...new Set([...wanted.keys(), ...has.keys()].filter(isAcl)),
  ];
  for (const name of names.filter((each) => has.get(each) !== wanted.get(each))) {
    const value = wanted.get(name);
    try {
      if (value === undefined) xattr().removeAttributeSync(file, name);
      else xattr().setAttributeSync(file, name, Buffer.from(value, 'base64'));
    } catch (error) {
      throw new AttributeRefused(path, name, error);
    }
  }
}

/** For a recovery, which must bring the bytes back whatever else it cannot. */
export function offerMetadata(root: string, path: string, metadata: Metadata | undefined): void {
  try {
    if (metadata) giveMetadata(root, path, metadata);
  } catch (error) {
    if (!(error instanceof AttributeRefused)) throw error;
    console.error(`A recovered file has lost its attribute ${error.attribute}: ${error.message}`);
  }
}

/** Leaves bits that are right alone, since setting them rewrites the ACL on some network disks. */
export function givePermissions(root: string, path: string, permissions: number): void {
  const stats = statOf(root, path);
  if (stats && !stats.isSymbolicLink() && (stats.mode & 0o7777) !== (permissions & 0o7777))
    ifAllowed(() => fs.chmodSync(onDisk(root, path), permissions));
}

/** Only root can give a file away, and some disks keep neither owners nor permissions. */
function ifAllowed(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!hasCode(error, 'EPERM', 'ENOTSUP', 'EINVAL', 'ENOSYS')) throw error;
  }
}
