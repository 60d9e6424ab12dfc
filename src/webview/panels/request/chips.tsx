import { Cpu, StickyNote } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../../../common/text/text.ts';
import { call, show } from '../../app/actions.ts';
import { useInfo, useOffice } from '../../app/store.ts';
import { useLoaded } from '../../app/use-loaded.ts';
import { Button } from '../parts/controls.tsx';

/** What a request sent now would draw on. Each chip leads to where that is changed. */
export function Chips({ follows }: { follows?: string }): ReactNode {
  const info = useInfo();
  const perMember = useOffice((office) => office.state.staff.some(({ route }) => route));
  const version = useOffice(({ epoch, state }) => `${epoch} ${state.notesSeq}`);
  const { value: notes = 0 } = useLoaded(`${info !== undefined} ${version}`, async () =>
    info ? (await call('notes.list', { limit: 1 })).total : 0,
  );
  return (
    <div className="chips">
      {notes > 0 && (
        <Button icon={StickyNote} onPress={() => show('notes')}>
          <span>{plural(notes, 'memory note')}</span>
        </Button>
      )}
      {info && (
        <Button icon={Cpu} onPress={() => show('set-up')}>
          <span>Route: {perMember ? 'per member' : info.routeLabel}</span>
        </Button>
      )}
      {follows && <small>Follows request {follows}</small>}
    </div>
  );
}
