const MIB = 1024 ** 2;

/** What a snapshot, or an agent's copy, may hold. */
export const MAX_FILES = 500_000;
export const MAX_FILE_BYTES = 1024 * MIB;
export const MAX_TOTAL_BYTES = 8192 * MIB;
/** One file for the preview, or one patch. Both are held in memory and sent as one message. */
export const MAX_READ_BYTES = 128 * MIB;

export function formatSize(bytes: number): string {
  if (bytes < MIB) return `${Math.ceil(bytes / 1024)} KiB`;
  return bytes < 1024 * MIB ? `${Math.ceil(bytes / MIB)} MiB` : `${Number((bytes / 1024 / MIB).toFixed(1))} GiB`;
}

/** The ten greatest, for a message. */
export function nameLargest(amounts: Iterable<[string, number]>, format: (amount: number) => string): string {
  const sorted = [...amounts].sort((a, b) => b[1] - a[1]);
  const named = sorted.slice(0, 10).map(([name, amount]) => `${name} (${format(amount)})`);
  return named.join(', ') + (sorted.length > named.length ? ` and ${sorted.length - named.length} more` : '');
}
