// The kernel's tables under /proc. A name may hold any character, so only a line feed ends a row.

/** The ports that have a listener, from `net/tcp` or `net/tcp6`. */
export const portsIn = (table: string): number[] =>
  Array.from(table.matchAll(/^ *\d+: \w+:(\w{4}) \S+ 0A /gm), ([, port = '']) => parseInt(port, 16));

/** The absolute paths that sockets are bound to, from `net/unix`. */
export const socketsIn = (table: string): string[] =>
  table.split('\n').flatMap((row) => /^\S+:(?: +\S+){6} (\/.*)$/s.exec(row)?.[1] ?? []);

/** The mount points, from `mountinfo`. */
export const mountPointsIn = (table: string): string[] =>
  table
    .split('\n')
    .flatMap((row) => row.split(' ')[4] ?? [])
    .map((field) => field.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8))));
