import { isReviewable } from '../../common/run/state.ts';
import { head, plural } from '../../common/text/text.ts';
import { pickOne } from '../window/messages.ts';
import { proposalOf, type Review } from './review.ts';

/** Asks which, if the folder has several proposals that wait. */
export async function pickProposal(review: Review): Promise<Review | undefined> {
  const runs = Object.values(review.engine.state.runs).filter(isReviewable).reverse();
  if (runs.length < 2) return review;
  const items = runs.map(({ id, request, proposal }) => ({
    runId: id,
    label: head(request.replaceAll(/\s+/g, ' '), 100),
    description: `run ${id}, ${plural(proposal.files.length, 'file')}`,
  }));
  const item = await pickOne(items, {
    placeHolder: 'Which proposal to review',
    matchOnDescription: true,
  });
  return item && { ...review, runId: item.runId, path: undefined };
}

export async function pickFile(review: Review): Promise<Review | undefined> {
  const items = proposalOf(review).files.map(({ path, change, added, removed, binary }) => ({
    path,
    label: path,
    description: binary ? change : `${change}, +${added} −${removed}`,
  }));
  const item = await pickOne(items, { placeHolder: 'Go to a file of the proposal' });
  return item && { ...review, path: item.path };
}
