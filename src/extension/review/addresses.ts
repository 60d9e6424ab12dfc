import * as vscode from 'vscode';

export const SCHEMES = {
  /** A review's tab. */
  review: 'gomi-review',
  /** A file in a run's newest proposal. Saving it makes a revision. */
  proposal: 'gomi-proposal',
  /** A file in one tree, which never changes. */
  tree: 'gomi-tree',
  /** What a diff cannot show of a proposal. */
  notes: 'gomi-notes',
  /** The merge editor's result. */
  merge: 'gomi-merge',
} as const;

/** Everything that a document needs is in its address, so it outlives a reload or an extension host. */
export interface Address {
  folder: string;
  runId: string;
  path: string;
  tree?: string;
  /** Of a merge: the workspace's tree that the proposal's `tree` is merged with. */
  current?: string;
  /** The file's own bytes, for an image viewer, instead of its text. */
  raw?: true;
}

export function uriOf(kind: keyof typeof SCHEMES, { folder, runId, path, tree, current, raw }: Address): vscode.Uri {
  return vscode.Uri.from({
    scheme: SCHEMES[kind],
    // A name that is not UTF-8 has lone surrogates, which JSON can hold and an address cannot.
    path: `/${path.toWellFormed()}`,
    query: JSON.stringify({ folder, runId, tree, current, raw, path: path.isWellFormed() ? undefined : path }),
  });
}

export function addressOf(uri: vscode.Uri): Address {
  return { path: uri.path.slice(1), ...(JSON.parse(uri.query) as Omit<Address, 'path'>) };
}

export const isReviewUri = (uri: vscode.Uri): boolean => Object.values<string>(SCHEMES).includes(uri.scheme);
