import { FolderOpen, PlugZap, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Connection } from '../../common/protocol/office-protocol.ts';
import { Mascot } from '../art/mascot.tsx';
import { Boundary } from '../panels/parts/boundary.tsx';
import { Button } from '../panels/parts/controls.tsx';
import { SetUpPage, useSetUpOpen } from '../panels/set-up/set-up.tsx';
import { runCommand, show } from './actions.ts';
import { Pane } from './pane.tsx';
import { Problem } from './problem.tsx';
import { surface, useOffice } from './store.ts';
import { Tab } from './tab.tsx';

export function Office(): ReactNode {
  const connection = useOffice((office) => office.surroundings.connection);
  const folder = useOffice((office) => office.surroundings.folder?.path);
  // Once a folder's office has been shown it stays through a lost connection, with whatever is half typed in it.
  const known = useOffice((office) => office.connectedTo === folder && folder !== undefined);
  if (!known) return <Blank connection={connection} />;
  const broken = (
    <Message title="The office could not be drawn">Your runs are safe. Reload the window to open it again.</Message>
  );
  return (
    <Boundary key={folder} fallback={broken}>
      {connection.status !== 'ready' && (
        <div className="card failed disconnected" role="alert">
          <span>
            {connection.status === 'failed' ? connection.error : 'The engine stopped. Reconnecting…'} What you see may
            be out of date.
          </span>
          <Reconnect />
        </div>
      )}
      {surface === 'tab' ? <Tab /> : <Pane />}
    </Boundary>
  );
}

function Reconnect(): ReactNode {
  return (
    <Button icon={RotateCw} onPress={() => runCommand('gomi.reconnect')}>
      Try again
    </Button>
  );
}

function Blank({ connection }: { connection: Connection }): ReactNode {
  if (connection.status === 'failed') {
    return (
      <Message title="The office cannot open" action={<Reconnect />}>
        {connection.error}
      </Message>
    );
  }
  if (connection.status !== 'no-folder')
    return <Message title="Opening the office…">Connecting to this folder’s engine.</Message>;
  return <NoFolder />;
}

function NoFolder(): ReactNode {
  if (useSetUpOpen()) {
    return (
      <div className="stack">
        <SetUpPage />
      </div>
    );
  }
  const actions = (
    <div className="buttons">
      <Button kind="primary" icon={FolderOpen} onPress={() => runCommand('gomi.pickFolder')}>
        Open a folder
      </Button>
      <Button icon={PlugZap} onPress={() => show('set-up')}>
        Connect a model
      </Button>
    </div>
  );
  return (
    <Message title="The team needs a project" action={actions}>
      Open a folder, then tell the CEO what you want.
    </Message>
  );
}

function Message({ title, action, children }: { title: string; action?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="blank">
      <Mascot size={72} />
      <h1>{title}</h1>
      <p className="muted verbatim" role="status">
        {children}
      </p>
      {action}
      <Problem />
    </div>
  );
}
