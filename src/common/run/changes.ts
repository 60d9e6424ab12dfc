// Paths are relative to the workspace, with forward slashes. Trees are ids in Gomi's own git store.

export interface FileChange {
  path: string;
  change: 'added' | 'modified' | 'deleted' | 'renamed';
  /** The old path of a renamed file. */
  from?: string;
  added: number;
  removed: number;
  binary: boolean;
  /** Present when the mode changes, in git's notation: 100644, 100755, or 120000 for a link. */
  mode?: { from: string; to: string };
}

/** Something that an agent wrote and that is not in the proposal. */
export interface LeftOut {
  path: string;
  reason: 'secret' | 'ignored' | 'too-large' | 'unsupported';
}

/** Something that the reviewer should know before approving. */
export interface Warning {
  path?: string;
  message: string;
}

/** One contiguous change, with no context lines. Lines count from 1; a side with no lines starts at the next line. */
export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  /** The tasks whose work it holds. Empty if the user wrote it. */
  taskIds: string[];
}

export interface Conflict {
  path: string;
  /** A whole sentence that says what clashes. */
  reason: string;
  /** Both sides changed the text, so the merge editor can resolve it. */
  mergeable: boolean;
}

export interface Proposal {
  /** Counts from 1 within the run. */
  revision: number;
  /** The tree that the changes are measured from: the run's snapshot, or the workspace after a resolved conflict. */
  base: string;
  /** The proposal's identity. */
  tree: string;
  /** The tasks whose results it holds, in the order in which they were merged. */
  taskIds: string[];
  /** Once the user has dropped or edited something: the proposal as the agents left it. */
  agents?: { base: string; tree: string };
  files: FileChange[];
  leftOut: LeftOut[];
  warnings: Warning[];
}

export interface CheckResult {
  /** The tree that the check ran on. The result says nothing of any other. */
  tree: string;
  command: string;
  /** `failed-before`: it fails as it does without the proposal. That says nothing of what the failure keeps from running. */
  status: 'passed' | 'failed' | 'failed-before';
  /** Test names, where the output gives them. */
  newFailures: string[];
  oldFailures: string[];
  /** The tests cannot start, for a reason that no agent can repair: a missing program, a login, or an old failure before them. */
  cannotStart?: boolean;
  /** The end of the output. */
  log: string;
  durationMs: number;
}

export const OLD_FAILURE_CAVEAT = 'No new failure shows, but whatever the old one keeps from running is untested.';

/** The bytes that an unsaved editor would save. */
export interface UnsavedBuffer {
  path: string;
  base64: string;
  /** The editor's own version of the document. An edit made from another version is refused. */
  version: number;
  /** The editor does not give these bytes out, as with a notebook. The file counts as saved, and is never written. */
  opaque?: boolean;
}

/** What an undo needs to know of an apply. */
export interface Receipt {
  /** The workspace just before and just after it. */
  before: string;
  after: string;
  /** What a tree cannot hold: the permission bits of files that went or changed mode, and of the folders around. */
  permissions: [path: string, bits: number][];
}

export type ApplyOutcome =
  /**
   * With a dry run, what would be written. `reminders` are commands to run, such as an install. The `unsaved` paths have
   * changed in their editors, and not yet on the disk.
   */
  | { status: 'applied' | 'dry-run'; files: FileChange[]; reminders: string[]; unsaved: string[] }
  | { status: 'conflict'; conflicts: Conflict[] }
  | { status: 'check-failed'; check: CheckResult };
