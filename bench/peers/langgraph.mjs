// A turn as a LangGraph graph: its input is saved, and then three nodes that do nothing are each checkpointed.
import { join } from 'node:path';
import { Annotation, END, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { serveRounds } from './rounds.mjs';

const checkpointer = SqliteSaver.fromConnString(join(process.argv[2], 'checkpoints.db'));
// The saver turns on a write-ahead log at its first use. Under its default, a commit to that is not synced.
await checkpointer.getTuple({ configurable: { thread_id: 'none' } });
checkpointer.db.pragma('synchronous = FULL');

const State = Annotation.Root({
  input: Annotation(),
  draft: Annotation(),
  checked: Annotation(),
  receipt: Annotation(),
});
const graph = new StateGraph(State)
  .addNode('turn', ({ input }) => ({ draft: input }))
  .addNode('check', ({ draft }) => ({ checked: draft }))
  .addNode('deliver', ({ checked }) => ({ receipt: checked }))
  .addEdge(START, 'turn')
  .addEdge('turn', 'check')
  .addEdge('check', 'deliver')
  .addEdge('deliver', END)
  .compile({ checkpointer });

serveRounds(async (thread_id, input) => {
  const { receipt } = await graph.invoke({ input }, { configurable: { thread_id }, durability: 'sync' });
  return receipt === input;
});
