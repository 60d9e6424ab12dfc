import { FileDiff } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { FileChange } from '../../../common/run/changes.ts';
import { call, runCommand } from '../../app/actions.ts';
import { useLoaded } from '../../app/use-loaded.ts';
import { Button, Capped, Log } from './controls.tsx';

const LETTERS: Record<FileChange['change'], string> = { added: 'A', modified: 'M', deleted: 'D', renamed: 'R' };
const MAX_PREVIEW_LINES = 400;

export function LineCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="line-counts">
      <span className={added ? 'text-done' : 'muted'}>+{added}</span>
      <span className={removed ? 'text-failed' : 'muted'}>−{removed}</span>
    </span>
  );
}

function FileLine({ file }: { file: FileChange }): ReactNode {
  const name = file.from ? `${file.from} → ${file.path}` : file.path;
  return (
    <>
      <span className={`letter ${file.change}`} role="img" aria-label={file.change}>
        {LETTERS[file.change]}
      </span>
      <span className="path" title={name}>
        <bdi>{name}</bdi>
      </span>
      {file.binary ? <small>binary</small> : <LineCounts {...file} />}
    </>
  );
}

export function ChangedFiles({ files }: { files: readonly FileChange[] }): ReactNode {
  return (
    <Capped items={files} first={8} className="files" label="Changed files">
      {(file) => (
        <li key={file.path} className="file">
          <FileLine file={file} />
        </li>
      )}
    </Capped>
  );
}

interface ProposedFilesProps {
  runId: string;
  tree: string;
  files: readonly FileChange[];
}

/** A proposal's files, each of which opens into its diff. */
export function ProposedFiles({ runId, tree, files }: ProposedFilesProps): ReactNode {
  const [openPath, setOpenPath] = useState<string>();
  return (
    <Capped items={files} first={8} className="files" label="Changed files">
      {(file) => {
        const open = file.path === openPath;
        return (
          <li key={file.path}>
            <Button
              kind="row"
              className="file"
              aria-expanded={open}
              onPress={() => setOpenPath(open ? undefined : file.path)}
            >
              <FileLine file={file} />
            </Button>
            {open && <Preview key={tree} runId={runId} file={file} />}
          </li>
        );
      }}
    </Capped>
  );
}

async function loadHunkLines(runId: string, path: string): Promise<string[]> {
  const { base64 } = await call('proposal.patch', { runId, path });
  const lines = new TextDecoder().decode(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))).split(/\r?\n/);
  const first = lines.findIndex((line) => line.startsWith('@@'));
  return first < 0 ? [] : lines.slice(first, -1);
}

const LINE_KINDS: Record<string, string> = { '+': 'plus', '-': 'minus', '@': 'muted', '\\': 'muted' };

function Preview({ runId, file }: { runId: string; file: FileChange }): ReactNode {
  const { path, binary, mode } = file;
  const { value: lines, error } = useLoaded(path, async () => (binary ? [] : loadHunkLines(runId, path)));
  return (
    <div className="preview">
      {error && <p className="text-failed">{error}</p>}
      {!error && !lines && <small>Loading the diff…</small>}
      {mode && <small>{`Mode ${mode.from} → ${mode.to}`}</small>}
      {lines?.length === 0 && <small>{binary ? 'A binary file has no lines to show.' : 'No line changes.'}</small>}
      {lines && lines.length > 0 && (
        <Log label={`Diff of ${path}`}>
          <span className="diff">
            {lines.slice(0, MAX_PREVIEW_LINES).map((line, index) => (
              <span key={index} className={LINE_KINDS[line.charAt(0)]}>
                {line}
                {'\n'}
              </span>
            ))}
          </span>
        </Log>
      )}
      <Button kind="link" icon={FileDiff} onPress={() => runCommand('gomi.review', runId, path)}>
        {lines && lines.length > MAX_PREVIEW_LINES
          ? `See all ${lines.length} lines in the editor`
          : 'Open in the editor'}
      </Button>
    </div>
  );
}
