// The draft as the nodes and edges of the canvas.
import type { Node } from '@xyflow/react';
import { useMemo } from 'react';
import { groupBy } from '../../api/client.ts';
import { mirrored, type Point, TOOL_PORT } from '../../graph/layout.ts';
import { type LinkEdge, linkEdge } from '../../graph/link-line.tsx';
import { type Card, type CardNode, cardNode } from '../../graph/step-card.tsx';
import { useText as useGraphText } from '../../graph/text/index.ts';
import { useLanguage } from '../../i18n/text.ts';
import { type Finding, keyOf, type Link, type Note, type Step, TOOLS } from '../model/draft.ts';
import { type Effect, useEditorState } from '../session/editor.ts';
import { useSample } from '../session/sample.ts';
import { useText } from '../text/index.ts';

export type StepNode = CardNode<
  Card & { findings: Finding[]; effect?: Effect | undefined; pinned: boolean; free: string[] }
>;
export type NoteNode = Node<{ note: Note }, 'note'>;
export type CanvasNode = StepNode | NoteNode;

export const NOTE_SIZE: Point = [240, 128];

function groupedBy<Each>(list: Each[], keyOf: (each: Each) => string | undefined): (key: string) => Each[] {
  const groups = groupBy(list, keyOf);
  return (key) => groups.get(key) ?? [];
}

/** A port that the options no longer make is drawn while a link uses it, so that the link can be seen and mended. */
function portsOf({ inputs, outputs }: Step, leaving: Link[], arriving: Link[]): Pick<Step, 'inputs' | 'outputs'> {
  return {
    inputs: Math.max(inputs, ...arriving.map(({ input }) => input + 1)),
    outputs: [...new Set([...outputs, ...leaving.map(({ output }) => output)])].filter((name) => name !== TOOLS),
  };
}

export function useElements(): { nodes: CanvasNode[]; edges: LinkEdge[] } {
  const t = useText();
  const graphText = useGraphText();
  const { direction } = useLanguage();
  const draft = useEditorState((state) => state.draft);
  const findings = useEditorState((state) => state.findings);
  const effects = useEditorState((state) => state.effects);
  const sample = useSample();
  return useMemo(() => {
    const [leaving, arriving] = [groupedBy(draft.links, ({ from }) => from), groupedBy(draft.links, ({ to }) => to)];
    const [findingsOf, effectsOf] = [groupedBy(findings, ({ step }) => step), groupedBy(effects, ({ step }) => step)];
    const steps = draft.steps.map((step): StepNode => {
      const { id, kind, position, definition } = step;
      const { name, type } = definition;
      const own = findingsOf(name).filter(({ level }) => level !== 'note');
      const isTool = definition.tool !== undefined || arriving(id).some(({ output }) => output === TOOLS);
      const card = {
        isTool,
        usesTools: step.usesTools || leaving(id).some(({ output }) => output === TOOLS),
        id,
        kind,
        name,
        type,
        disabled: definition.disabled === true,
        ...portsOf(step, leaving(id), arriving(id)),
        state: sample.stateOf(step),
        tone: own.some(({ level }) => level === 'error') ? ('bad' as const) : undefined,
        findings: own,
        effect: effectsOf(name)[0],
        pinned: sample.outputOf(step)?.pinned ?? false,
        free: (isTool ? [] : step.outputs).filter((name) => !leaving(id).some(({ output }) => output === name)),
      };
      return cardNode(card, position, direction);
    });
    const notes = draft.notes.map((note): NoteNode => {
      const [width, height] = note.size ?? NOTE_SIZE;
      const [x, y] = mirrored(note.position, width, direction);
      const box = { position: { x, y }, width, height, measured: { width, height } };
      return { id: note.id, type: 'note', data: { note }, ...box, zIndex: -1, ariaLabel: t('note.label') };
    });
    const cards = new Map(steps.map(({ id, data }) => [id, data]));
    const edges = draft.links.map((link) => {
      const [from, to] = [cards.get(link.from), cards.get(link.to)];
      const output = from?.outputs.indexOf(link.output) ?? 0;
      return linkEdge(
        keyOf(link),
        link.output === TOOLS ? { ...link, output: TOOL_PORT, input: TOOL_PORT } : { ...link, output },
        from?.state?.items[output],
        graphText('link', { from: from?.name, to: to?.name }),
      );
    });
    return { nodes: [...steps, ...notes], edges };
  }, [draft, findings, effects, sample, direction, t, graphText]);
}
