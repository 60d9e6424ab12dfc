// The readers of what the system and the release tools print.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { packageDirOf } from '../../scripts/release/bundled-packages.ts';
import { outsideHosts, releasesIn } from '../../scripts/release/verify.ts';
import { findIdes } from '../../src/bridge/protocol/lock-files.ts';
import { mountPointsIn, portsIn, socketsIn } from '../../src/engine/sandbox/linux/proc-tables.ts';
import { listeningIn } from '../../src/engine/sandbox/macos/seatbelt.ts';
import { processesInPs, processInStat } from '../../src/engine/sandbox/programs/process-table.ts';
import { checksumIn } from '../../src/updates/release.ts';
import { tempDir } from '../support/files.ts';
import { holds, oneOf, textOf } from '../support/property.ts';

const port = fc.integer({ min: 1, max: 65_535 });
const pid = fc.integer({ min: 1, max: 2 ** 22 });
const hex = (value: number, digits: number) => value.toString(16).toUpperCase().padStart(digits, '0');
const table = (rows: string[]) => rows.map((row) => `${row}\n`).join('');

test('SHA256SUMS gives each file its own checksum, and none to a name that is only like one', async () => {
  const sum = fc.uint8Array({ minLength: 32, maxLength: 32 }).map((bytes) => Buffer.from(bytes).toString('hex'));
  const name = textOf('a', '.deb', ' ', '*', 'é').map((text) => `g${text}`);
  const files = fc.uniqueArray(fc.tuple(name, sum), { selector: ([file]) => file });
  await holds(
    fc.property(files, name, fc.boolean(), (listed, other, onWindows) => {
      const rows = listed.map(([file, digits]) =>
        onWindows ? `${digits.toUpperCase()} *${file}\r` : `${digits}  ${file}`,
      );
      const list = Buffer.from((onWindows ? '\ufeff' : '') + table(rows));
      for (const file of [other, ...listed.map(([each]) => each)])
        expect(checksumIn(list, file)).toBe(new Map(listed).get(file));
    }),
  );
});

test('only a listener’s own port is read from /proc/net/tcp and from netstat', async () => {
  const sockets = fc.array(fc.record({ local: port, remote: port, listens: fc.boolean(), isV6: fc.boolean() }));
  await holds(
    fc.property(sockets, fc.nat(99_999), (all, first) => {
      const proc = all.map(({ local, remote, listens, isV6 }, at) => {
        const host = isV6 ? '0'.repeat(32) : '0100007F';
        const ends = `${host}:${hex(local, 4)} ${host}:${hex(remote, 4)}`;
        return `${String(first + at).padStart(4)}: ${ends} ${listens ? '0A' : '01'} 00000000:0000000A 00:00000000 0A 0`;
      });
      const netstat = all.map(({ local, remote, listens, isV6 }) => {
        const [kind, host] = isV6 ? ['tcp6', 'fe80::1%lo0'] : ['tcp4', '127.0.0.1'];
        return `${kind}   0   0  ${host}.${local}   ${listens ? '*.*  LISTEN' : `${host}.${remote}  ESTABLISHED`}`;
      });
      const wanted = all.filter(({ listens }) => listens).map(({ local }) => local);
      expect(portsIn(table(['  sl  local_address rem_address   st', ...proc]))).toEqual(wanted);
      expect(listeningIn(table(['Proto Recv-Q Send-Q  Local Address', ...netstat]))).toEqual([...new Set(wanted)]);
    }),
  );
});

test('a socket’s path is read whole from /proc/net/unix, and an abstract or unnamed one is none', async () => {
  const name = fc
    .tuple(oneOf('/', '@/', 'b/'), textOf('a', '/', ' ', ':', '\r', '\u2028', 'é'))
    .map((parts) => parts.join(''));
  await holds(
    fc.property(fc.array(fc.tuple(fc.nat(), fc.option(name))), (sockets) => {
      const rows = sockets.map(
        ([inode, file]) =>
          `0000000000000000: 00000002 00000000 00010000 0001 01 ${String(inode).padStart(5)}${file ? ` ${file}` : ''}`,
      );
      expect(socketsIn(table(['Num       RefCount Protocol Flags    Type St Inode Path', ...rows]))).toEqual(
        sockets.flatMap(([, file]) => (file?.startsWith('/') ? file : [])),
      );
    }),
  );
});

test('a mount point comes back from mountinfo, whatever it is called', async () => {
  const escaped = (dir: string) =>
    dir.replace(/[ \t\n\\]/g, (char) => `\\${char.charCodeAt(0).toString(8).padStart(3, '0')}`);
  await holds(
    fc.property(
      fc.array(textOf('a', '/', ' ', '\t', '\n', '\r', '\\', '040', 'é').map((name) => `/${name}`)),
      (dirs) => {
        expect(
          mountPointsIn(table(dirs.map((dir) => `36 35 98:0 /other ${escaped(dir)} rw - ext4 /dev/a rw`))),
        ).toEqual(dirs);
      },
    ),
  );
});

test('no name makes the reaper take a process for another, or for a zombie', async () => {
  const one = fc.record({
    pid,
    parent: pid,
    leader: pid,
    state: oneOf('R', 'S', 'Z'),
    name: textOf('a', ')', '(', ' ', ') Z 1 1 1', '\r', '\u2028'),
  });
  await holds(
    fc.property(fc.array(one), (all) => {
      const living = all.filter(({ state }) => state !== 'Z');
      const stats = all.map((it) => `${it.pid} (${it.name}\n) ${it.state} ${it.parent} 7 ${it.leader} 0 -1\n`);
      const numbers = ({ pid: own, parent, leader }) => ({ pid: own, parent, leader });
      expect([...stats, ''].flatMap((stat) => processInStat(stat) ?? [])).toEqual(living.map(numbers));
      const rows = all.map(
        (it) =>
          `${[it.pid, it.parent, it.leader].map((id) => String(id).padStart(5)).join(' ')} ${it.state}s  ${it.name} MARK=1`,
      );
      expect(processesInPs(table(rows))).toEqual(
        living.map((it) => ({ ...numbers(it), environment: expect.stringMatching(/ MARK=1$/) })),
      );
    }),
  );
});

test('only a file named by a port is an IDE’s lock', async () => {
  const lock = JSON.stringify({
    pid: process.pid,
    workspaceFolders: [],
    ideName: 'a',
    transport: 'ws',
    authToken: 'a',
  });
  const name = fc.tuple(oneOf('', '', 'a', '-'), port, oneOf('.lock', '.lock', '.lock.1', 'lock', '.5.lock'));
  const names = await fc.sample(name, { seed: 9, numRuns: 60 });
  const found = findIdes(tempDir(Object.fromEntries(names.map((parts) => [parts.join(''), lock]))));
  const wanted = names.flatMap(([start, number, end]) => (!start && end === '.lock' ? number : []));
  expect(new Set(found.map((ide) => ide.port))).toEqual(new Set(wanted));
});

test('a bundled file belongs to the innermost package around it', async () => {
  const packages = fc.array(oneOf('a', '@b/c', 'd.js'), { maxLength: 3 });
  await holds(
    fc.property(packages, oneOf('index.js', 'lib/@e/f.js'), oneOf('/', '\\'), (names, file, slash) => {
      const dir = ['/repo', ...names.map((each) => `node_modules/${each}`)].join('/');
      expect(packageDirOf(`${dir}/${file}`.replaceAll('/', slash))).toBe(names.length > 0 ? dir : undefined);
      expect(packageDirOf(`\0${dir}/${file}`)).toBeUndefined();
    }),
  );
});

test('a release’s check finds a host however its address is set off, and only second-level headings', async () => {
  const host = textOf('a', '-b', '.c', '1').map((text) => `x${text}.net`);
  const around = oneOf(["'", "'"], ['(', ').'], ['see ', '. Then'], ['`', ':8/a?b`'], ['<', '/>']);
  await holds(
    fc.property(host, oneOf('http', 'https', 'wss'), around, (name, scheme, [before, after]) => {
      expect([...outsideHosts(`${before}${scheme}://${name}${after}`, 'It')]).toEqual([
        expect.stringContaining(`It names ${name}. `),
      ]);
    }),
  );
  const lines = fc.array(
    fc.tuple(oneOf('## ', '### ', '- ## ', ''), oneOf('1.0.0', '1.0.0-rc.1'), oneOf('', ' (May)', '\r')),
  );
  await holds(
    fc.property(lines, (all) => {
      expect(releasesIn(table(all.map((parts) => parts.join(''))))).toEqual(
        all.flatMap(([mark, version]) => (mark === '## ' ? version : [])),
      );
    }),
  );
});
