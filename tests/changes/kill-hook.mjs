// Loaded into a real engine: kills it just before its Nth change to the disk. The file that KILL_PLAN names says which,
// counting from the start of the next journal or from the start of the process, and is used up by that.
import fs from 'node:fs';

const { existsSync, readFileSync, unlinkSync } = fs;
const file = process.env.KILL_PLAN;
let left = Infinity;

function arm(from) {
  const plan = existsSync(file) && JSON.parse(readFileSync(file, 'utf8'));
  if (plan.from !== from) return;
  unlinkSync(file);
  left = plan.step;
}

if (process.argv[1].endsWith('engine.mjs')) {
  arm('start');
  for (const name of ['open', 'writeFile', 'mkdir', 'symlink', 'link', 'rename', 'unlink', 'rmdir']) {
    const real = fs[`${name}Sync`];
    fs[`${name}Sync`] = (...args) => {
      const target = String(args[0]);
      if (target.includes('journal.staging')) arm('journal');
      const ours =
        typeof args[0] === 'number' ||
        target.includes('journal.') ||
        args.slice(0, 2).some((at) => String(at).startsWith(`${process.argv[2]}/`));
      if (ours && (name !== 'open' || args[1] === 'wx') && left-- === 0) process.kill(process.pid, 'SIGKILL');
      const result = real(...args);
      if (name === 'unlink' && target.includes('journal.')) left = Infinity;
      return result;
    };
  }
}
