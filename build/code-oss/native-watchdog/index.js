// Stands in for a native add-on that would need a compiler: ends an extension host that is stuck in a loop once its
// server has gone. A worker thread can do that, because it runs while the main thread is busy.
const { Worker } = require('node:worker_threads');

const WATCH = `
  let missed = 0;
  setInterval(() => {
    try {
      process.kill(require('node:worker_threads').workerData, 0);
    } catch {
      if (++missed > 2) process.kill(process.pid, 'SIGKILL');
    }
  }, 2000);`;

exports.start = (parentPid) => new Worker(WATCH, { eval: true, workerData: parentPid, execArgv: [] }).unref();
