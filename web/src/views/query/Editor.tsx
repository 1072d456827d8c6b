import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import type { Catalogue } from "./answers";
import { complete, type Completion, type Offer } from "./completion";

interface EditorProps {
  text: string;
  catalogue?: Catalogue;
  onChange: (text: string) => void;
  onRun: () => void;
}

interface OffersProps {
  text: string;
  completion: Completion;
  chosen: number;
  onTake: (offer: Offer) => void;
}

/** Beneath the word, which the editor's even letters and unbroken lines make easy to find. */
function Offers({ text, completion, chosen, onTake }: OffersProps): JSX.Element {
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => {
    list.current?.children[chosen]?.scrollIntoView({ block: "nearest" });
  }, [chosen]);
  const lines = text.slice(0, completion.start).split("\n");
  const place = { "--row": lines.length, "--column": lines.at(-1)?.length ?? 0 };
  return (
    <ul ref={list} id="offers" role="listbox" aria-label="Completions" style={place}>
      {completion.offers.map((offer, index) => (
        <li
          key={offer.text}
          id={`offer-${index}`}
          role="option"
          aria-selected={index === chosen}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onTake(offer)}
        >
          {offer.text} <span class="muted">{offer.note}</span>
        </li>
      ))}
    </ul>
  );
}

export function Editor({ text, catalogue, onChange, onRun }: EditorProps): JSX.Element {
  const area = useRef<HTMLTextAreaElement>(null);
  const [completion, setCompletion] = useState<Completion | undefined>(undefined);
  const [chosen, setChosen] = useState(0);

  const propose = ({ value, selectionStart }: HTMLTextAreaElement, isAsked = false): void => {
    const found = catalogue && complete(value, selectionStart, catalogue, isAsked);
    setCompletion(found?.offers.length ? found : undefined);
    setChosen(0);
    onChange(value);
  };
  const take = (offer?: Offer): void => {
    if (!area.current || !completion || !offer) return;
    area.current.setRangeText(offer.text, completion.start, area.current.selectionStart, "end");
    propose(area.current);
    if (!offer.text.endsWith("(")) setCompletion(undefined);
  };
  const actionOf = (event: KeyboardEvent, editor: HTMLTextAreaElement) => {
    const { key, ctrlKey, metaKey } = event;
    if (key === "Enter" && (ctrlKey || metaKey)) return () => (setCompletion(undefined), onRun());
    if (key === " " && ctrlKey) return () => propose(editor, true);
    if (!completion) return undefined;
    const count = completion.offers.length;
    if (key === "ArrowDown") return () => setChosen((chosen + 1) % count);
    if (key === "ArrowUp") return () => setChosen((chosen + count - 1) % count);
    if (key === "Enter" || key === "Tab") return () => take(completion.offers[chosen]);
    return key === "Escape" ? () => setCompletion(undefined) : undefined;
  };

  return (
    <div class="editor">
      <textarea
        ref={area}
        aria-label="Query"
        aria-autocomplete="list"
        aria-controls={completion && "offers"}
        aria-activedescendant={completion && `offer-${chosen}`}
        placeholder="From q In query GroupBy q.host Select q.host, COUNT, P99(q.duration)"
        rows={Math.max(text.split("\n").length, 4)}
        wrap="off"
        spellcheck={false}
        value={text}
        onInput={(event) => propose(event.currentTarget)}
        onKeyDown={(event) => {
          const action = actionOf(event, event.currentTarget);
          if (action) event.preventDefault();
          if (!action && /^(Arrow|Home|End)/.test(event.key)) setCompletion(undefined);
          action?.();
        }}
        onBlur={() => setCompletion(undefined)}
        onClick={() => setCompletion(undefined)}
      />
      {completion && <Offers text={text} completion={completion} chosen={chosen} onTake={take} />}
    </div>
  );
}
