import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { setToken } from "../api/server";
import { Card } from "../parts/Card";

export function TokenForm(): JSX.Element {
  const [token, setTyped] = useState("");
  const submit = (event: Event): void => {
    event.preventDefault();
    setToken(token);
    location.reload();
  };
  return (
    <Card title="This server needs its token">
      <p>
        Open the address that Pythia printed when it started, or paste the text of the file{" "}
        <code>token</code> or <code>token.read</code> in its data folder.
      </p>
      <form class="row" onSubmit={submit}>
        <input
          type="password"
          aria-label="Token"
          autocomplete="off"
          pattern=" *[!-~]+ *"
          required
          size={44}
          value={token}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        <button class="primary">Open</button>
      </form>
    </Card>
  );
}
