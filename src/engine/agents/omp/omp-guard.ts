// An OMP extension for systems with no sandbox. It keeps OMP's file tools inside the private copy.
import { lstatSync, realpathSync } from 'node:fs';
import path from 'node:path';

interface ToolCallEvent {
  toolName: string;
  input: Record<string, unknown>;
}

interface OmpApi {
  on(event: 'tool_call', handler: (event: ToolCallEvent) => { block: true; reason: string } | undefined): void;
}

const FILE_TOOLS = new Set(['read', 'grep', 'glob', 'edit', 'write']);

export default function guard(omp: OmpApi): void {
  const copy = realpathSync(process.cwd());
  omp.on('tool_call', ({ toolName, input }) => {
    // The shell asks the user, and the MCP tools are the engine's own.
    if (toolName === 'bash' || toolName.startsWith('mcp__')) return undefined;
    if (!FILE_TOOLS.has(toolName)) return { block: true, reason: `The ${toolName} tool is not available.` };
    const outside = pathsIn(input).find((target) => !staysInside(copy, target));
    if (outside === undefined) return undefined;
    return { block: true, reason: `${outside} is outside your copy of the project. Use a path relative to ${copy}.` };
  });
}

function pathsIn(value: unknown, key = ''): string[] {
  if (typeof value === 'string') return /path|file|rename/i.test(key) ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, key));
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, item]) => pathsIn(item, name));
}

/** OMP reads one argument in many ways (lists, line selectors, URLs, `~`), and each reading must stay inside. */
function staysInside(copy: string, target: string): boolean {
  const relative = target.replaceAll(copy + path.sep, '');
  if (/\w:\/\//.test(relative)) return false;
  const readings = [relative, ...relative.split(/[\s,;:#{}[\]"']+/)].map((reading) =>
    reading.replace(/^@(?=[/~\\])/, ''),
  );
  return readings.every((reading) => {
    if (reading.startsWith('~') || reading.split(/[/\\]/).includes('..')) return false;
    const real = realLocation(path.resolve(copy, reading));
    const segments = real === undefined ? ['..'] : path.relative(copy, real).split(path.sep);
    // Git runs what its configuration names, so the copy's own .git is out of bounds too.
    return (
      segments[0] !== '..' &&
      !path.isAbsolute(segments.join(path.sep)) &&
      !segments.some((name) => /^\.git$/i.test(name))
    );
  });
}

/** Where a path leads once links are followed, whether or not it exists yet. Undefined for a dangling link. */
function realLocation(file: string): string | undefined {
  try {
    return realpathSync(file);
  } catch {
    const parent = realLocation(path.dirname(file));
    if (parent === undefined || isLink(file)) return undefined;
    return path.join(parent, path.basename(file));
  }
}

function isLink(file: string): boolean {
  try {
    return lstatSync(file).isSymbolicLink();
  } catch {
    return false;
  }
}
