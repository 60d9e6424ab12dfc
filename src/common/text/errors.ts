/** The text to show for anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The engine's refusal of a run in a workspace that is not trusted. Clients answer it by asking the user. */
export const UNTRUSTED = 'Agents cannot work here until you trust this workspace.';
