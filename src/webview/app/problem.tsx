import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../panels/parts/controls.tsx';
import { useOffice } from './store.ts';

/** Why the user's last action was refused. It goes with their next one. */
export function Problem(): ReactNode {
  const error = useOffice((office) => office.error);
  if (error === undefined) return null;
  return (
    <div className="card failed problem" role="alert">
      <span className="verbatim">{error}</span>
      <Button kind="bare" icon={X} label="Dismiss" onPress={() => useOffice.setState({ error: undefined })} />
    </div>
  );
}
