// What a program adds is labelled by its author, who may not know that it holds bank details.
import { holdsBankDetails } from '../../access/bank-details.js';
import { Gate, Labelled } from '../../access/gate.js';
import { barsBankDetails, union, type Clearance, type Label } from '../../access/labels.js';
import type { Tool } from '../../tools/tool.js';
import type { Passage, Sources } from '../sources.js';

/** The lines that may say what a bare number is: "Bank", "Sort code", "Number". */
const CAPTION_LINES = 4;

/** Each line of its results that holds bank details needs their label. */
export function screenedTool(tool: Tool, bankLabel: () => Label): Tool {
  return {
    spec: tool.spec,
    async run(input, context) {
      const result = await tool.run(input, context);
      const lines = result.text.split('\n');
      const kept = lines.filter(
        (line, index) => !isBankLine(lines, index) || context.gate.admit(new Labelled(line, [bankLabel()])),
      );
      return { ...result, text: kept.join('\n') };
    },
  };
}

/** Each of its passages that holds bank details needs their label. */
export function screenedSources(sources: Sources, bankLabel: () => Label): Sources {
  const screened = (clearance: Clearance) => (item: Labelled<Passage>) => {
    const passage = new Gate(item.labels).admit(item);
    const lines = passage ? [passage.heading, ...passage.text.split('\n')] : [];
    const holds = passage && hasBankLine(lines);
    // Its name is shown with it, and again under an answer.
    if (barsBankDetails(clearance)) return holds || holdsBankDetails(passage?.source ?? '') ? [] : item;
    return holds ? new Labelled(passage, union(item.labels, [bankLabel()]), item.origin) : item;
  };
  return {
    conversations: () => sources.conversations(),
    search: async (...query) => (await sources.search(...query)).flatMap(screened(query[0])),
    read: async (...source) => (await sources.read(...source)).flatMap(screened(source[0])),
    countIntact: (...basis) => sources.countIntact(...basis),
  };
}

/** The last guard, for details that came from no source, such as those that the owner typed. */
export function withoutBankLines(text: string, instead: string): string {
  const lines = text.split('\n');
  return lines.map((line, index) => (isBankLine(lines, index) ? instead : line)).join('\n');
}

export function hasBankLine(lines: readonly string[]): boolean {
  return lines.some((_, index) => isBankLine(lines, index));
}

/** The first line may be a table's header, whose every cell is a caption. */
function isBankLine(lines: readonly string[], index: number): boolean {
  const cells = (line = '') => line.split(/[,;|\t]/);
  const above = [...lines.slice(0, Math.min(1, index)), ...lines.slice(Math.max(1, index - CAPTION_LINES), index)];
  const headers = index > 0 ? cells(lines[0]) : [];
  return (
    holdsBankDetails(lines[index] ?? '', above) ||
    cells(lines[index]).some((cell, column) => holdsBankDetails(cell, headers.slice(column, column + 1)))
  );
}
