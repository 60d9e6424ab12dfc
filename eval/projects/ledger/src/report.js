import { formatCents, toCents } from './money.js';

export function totalsByCategory(rows) {
  const totals = new Map();
  for (const { category, amount } of rows) totals.set(category, (totals.get(category) ?? 0) + toCents(amount));
  return totals;
}

export function renderReport(rows) {
  const totals = [...totalsByCategory(rows)].sort(([a], [b]) => a.localeCompare(b));
  return totals.map(([category, cents]) => `${category}: ${formatCents(cents)}`).join('\n');
}
