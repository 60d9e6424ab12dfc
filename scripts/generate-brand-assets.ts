import { brandDir, generateBrandAssets } from './release/brand-assets.ts';

await generateBrandAssets();
console.log(brandDir);
