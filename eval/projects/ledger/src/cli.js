import { readFileSync } from 'node:fs';
import { parseCsv } from './csv.js';
import { renderReport } from './report.js';

const [file] = process.argv.slice(2);
console.log(renderReport(parseCsv(readFileSync(file, 'utf8'))));
