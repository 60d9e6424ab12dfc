export function toCents(text) {
  return Math.floor(Number(text) * 100);
}

export function formatCents(cents) {
  return (cents / 100).toFixed(2);
}
