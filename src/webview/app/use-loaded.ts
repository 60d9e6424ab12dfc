import { useEffect, useEffectEvent, useState } from 'react';
import { messageOf } from '../../common/text/errors.ts';

export interface Loaded<T> {
  value?: T;
  error?: string;
}

/** Loads again whenever `key` changes. The last value stays until the next is there; an overtaken one is dropped. */
export function useLoaded<T>(key: string, load: () => Promise<T>): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  const start = useEffectEvent(load);
  useEffect(() => {
    let current = true;
    start().then(
      (value) => current && setLoaded({ value }),
      (error: unknown) => current && setLoaded({ error: messageOf(error) }),
    );
    return () => {
      current = false;
    };
  }, [key]);
  return loaded;
}
