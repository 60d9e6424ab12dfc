import type { SandboxOptions } from '../sandbox.ts';
import { parseTarget, type Target } from './hosts.ts';

/**
 * Databases, caches, queues, search and model servers, which projects expect on `localhost`. Development servers are
 * left out: a sandbox must be able to start its own on the same port.
 */
const SERVICE_PORTS = [
  1433, 1521, 3306, 4222, 4566, 5432, 5433, 5672, 6379, 7687, 9042, 9092, 9200, 11_211, 11_434, 27_017,
];

/** Ports of the user's machine that the user has allowed, and those that the user has refused. */
export function localAnswers({ answers = {} }: SandboxOptions, listed: readonly Target[]): Map<number, boolean> {
  const all = [
    ...Object.entries(answers).map(([name, answer]) => [parseTarget(name), answer] as const),
    ...listed.map((target) => [target, true] as const),
  ];
  return new Map(all.flatMap(([target, answer]) => (target?.host === 'localhost' ? [[target.port, answer]] : [])));
}

/** The ports of a sandbox's own `localhost` that lead to the user's machine, through the filter. */
export function mirroredPorts(answers: ReadonlyMap<number, boolean>, listening: readonly number[]): number[] {
  const running = SERVICE_PORTS.filter((port) => listening.includes(port));
  return [...new Set([...answers.keys(), ...running])].filter((port) => answers.get(port) !== false);
}
