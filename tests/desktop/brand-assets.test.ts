import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { generateBrandAssets, ICON_SIZES } from '../../scripts/release/brand-assets.ts';
import { tempDir } from '../support/files.ts';

test('each icon and bitmap has the format and size that its system reads', async () => {
  const dir = tempDir();
  await generateBrandAssets(dir);
  const read = (name: string) => fs.readFileSync(path.join(dir, name));
  for (const size of ICON_SIZES) {
    const png = read(`icons/${size}x${size}.png`);
    expect([png.toString('latin1', 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual(['PNG', size, size]);
  }

  const icns = read('icon.icns');
  expect([icns.toString('latin1', 0, 4), icns.readUInt32BE(4)]).toEqual(['icns', icns.length]);
  expect(icns.includes('ic10')).toBe(true);
  // An entry of an .ico gives 256 as 0.
  const ico = read('icon.ico');
  const widths = Array.from({ length: ico.readUInt16LE(4) }, (_, index) => ico[6 + 16 * index] || 256);
  expect(widths).toEqual(expect.arrayContaining([16, 32, 48, 256]));

  const bmp = read('nsis/sidebar.bmp');
  const header = [bmp.toString('latin1', 0, 2), bmp.readInt32LE(18), bmp.readInt32LE(22), bmp.readUInt16LE(28)];
  expect(header).toEqual(['BM', 164, 314, 24]);
  // The backdrop, #1A1922, as blue, green and red.
  expect(bmp.subarray(bmp.readUInt32LE(10)).toString('hex', 0, 3)).toBe('22191a');
});
