/** Amber means "needs you" and nothing else. */
export const STATE_COLOURS = { done: '#4FD8B4', working: '#6FB4FF', needsYou: '#FFB938', failed: '#FF8585' } as const;

export const INK = '#2A2438';
export const PAPER = '#FFFAF0';
export const WHITE = '#FFFFFF';
export const CREAM = '#F6E9D4';
export const OAK = '#E3B67E';
export const WALNUT = '#9A6242';
export const CHARCOAL = '#37344C';
export const ACCENTS = ['#FF9470', '#6FB4FF', '#F6D470', '#4FD8B4', '#F28DB8', '#B197F2'] as const;

/** Blends two `#RRGGBB` colours. An alpha on the first one is kept. */
export function mix(from: string, to: string, amount: number): string {
  const channels = [1, 3, 5].map((start) => {
    const read = (colour: string): number => parseInt(colour.slice(start, start + 2), 16);
    return Math.round(read(from) + (read(to) - read(from)) * amount);
  });
  return `#${channels.map((value) => value.toString(16).padStart(2, '0')).join('')}${from.slice(7)}`;
}

/** The light is warm and the shade is violet. */
export const lit = (colour: string, amount = 0.2): string => mix(colour, '#FFF6E0', amount);
export const shaded = (colour: string, amount = 0.26): string => mix(colour, '#3A2A55', amount);

export function faded(colour: string, opacity: number): string {
  const alpha = Math.round(opacity * 255).toString(16);
  return colour + alpha.padStart(2, '0');
}

/** The item at any whole index, going round the list. */
export function cycle<T>(items: readonly [T, ...T[]], index: number): T {
  return items[index % items.length] ?? items[0];
}
