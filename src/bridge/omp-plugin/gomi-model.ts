import { ompProvider } from '../../common/routes/omp-model.ts';
import { GOMI_PROVIDER, type Host, type LaunchOptions } from './launch-options.ts';
import { interceptFetch, refusal, refuseTurns } from './model-requests.ts';
import type { Omp } from './omp-api.ts';

/** Offers the model that is set up in Gomi, at the address of the host, which adds the key. */
export function addGomiModel(omp: Omp, host: Host, model: NonNullable<LaunchOptions['model']>): void {
  omp.registerProvider(GOMI_PROVIDER, { ...ompProvider(host.url, model), apiKey: host.token });
}

export function keepToGomiModel(omp: Omp, policyFile: string, host: Host | undefined): void {
  const reason = `${policyFile} allows no provider of OMP's own. Use a model that is set up in Gomi.`;
  interceptFetch(host, () => refusal(reason));
  refuseTurns(omp, ({ provider }) => provider !== GOMI_PROVIDER && reason);
}
