import "./parts.css";

import type { ComponentChildren, JSX } from "preact";

interface CardProps {
  title: string;
  /** One line on how to read it. */
  hint?: ComponentChildren;
  controls?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, hint, controls, children }: CardProps): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <header>
        <div>
          <h2>{title}</h2>
          {hint && <p class="muted">{hint}</p>}
        </div>
        {controls && <div class="row">{controls}</div>}
      </header>
      {children}
    </section>
  );
}
