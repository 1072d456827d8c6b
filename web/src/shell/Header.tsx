import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { useAbout } from "../api/about";
import { useSource } from "../api/source";
import { linkTo } from "./address";
import { switchTheme, useTheme } from "./theme";
import { tabs, type View } from "./views";

function isTyping(event: KeyboardEvent): boolean {
  return event.target instanceof Element && event.target.matches("input, textarea, select");
}

/** A digit goes to the tab of that number. */
function followDigit(event: KeyboardEvent): void {
  if (isTyping(event) || event.ctrlKey || event.altKey || event.metaKey) return;
  const tab = tabs[Number(event.key) - 1];
  if (tab) location.hash = linkTo(tab.name);
}

function FileChooser({ onFile }: { onFile: (file: File) => void }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const choose = (chooser: HTMLInputElement): void => {
    if (chooser.files?.[0]) onFile(chooser.files[0]);
    chooser.value = "";
  };
  return (
    <>
      <input ref={input} type="file" hidden onChange={(event) => choose(event.currentTarget)} />
      <button class="quiet" onClick={() => input.current?.click()}>
        Open a file
      </button>
    </>
  );
}

interface HeaderProps {
  current: View;
  onFile?: (file: File) => void;
}

export function Header({ current, onFile }: HeaderProps): JSX.Element {
  const source = useSource();
  const subject = useAbout()?.subject ?? source.subject;
  const theme = useTheme();
  useLayoutEffect(() => {
    addEventListener("keydown", followDigit);
    return () => removeEventListener("keydown", followDigit);
  }, []);

  return (
    <header class="masthead">
      <a class="brand" href="#/">
        Pythia
      </a>
      <nav aria-label="Views">
        {tabs.map((tab, index) => (
          <a
            key={tab.name}
            href={linkTo(tab.name)}
            aria-current={tab.name === (current.under ?? current.name) ? "page" : undefined}
            aria-keyshortcuts={String(index + 1)}
            title={`Press ${index + 1}`}
          >
            {tab.title}
          </a>
        ))}
      </nav>
      <span class="subject" title={subject}>
        {subject}
      </span>
      {onFile && <FileChooser onFile={onFile} />}
      <button class="quiet" onClick={switchTheme}>
        {theme === "dark" ? "Light" : "Dark"}
      </button>
    </header>
  );
}
