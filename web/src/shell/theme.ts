/** Light or dark: as the system has it, until the user chooses. */
import { useEffect, useState } from "preact/hooks";

import { recall, remember } from "./memory";

type Theme = "light" | "dark";

const system = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();

function currentTheme(): Theme {
  const isDark = recall("theme") ? recall("theme") === "dark" : system.matches;
  return isDark ? "dark" : "light";
}

function apply(): void {
  document.documentElement.dataset.theme = currentTheme();
  changes.dispatchEvent(new Event("change"));
}

export function switchTheme(): void {
  remember("theme", currentTheme() === "dark" ? "light" : "dark");
  apply();
}

/** For what is drawn on a canvas, and so does not follow the style sheet by itself. */
export function useTheme(): Theme {
  const [theme, setTheme] = useState(currentTheme);
  useEffect(() => {
    const follow = () => setTheme(currentTheme());
    changes.addEventListener("change", follow);
    return () => changes.removeEventListener("change", follow);
  }, []);
  return theme;
}

/** The value of one of theme.css's variables, such as "--accent". */
export function themeColour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}

system.addEventListener("change", apply);
apply();
