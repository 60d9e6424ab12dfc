import { build } from './build/steps.ts';

await build(process.argv.slice(2));
