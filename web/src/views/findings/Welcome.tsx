import type { JSX } from "preact";

import { useAbout, type About } from "../../api/about";
import { Card } from "../../parts/Card";

/** A receiver on all addresses is reached by the name that this page was. */
function reachable(url: string): string {
  return url.replace(/\/\/(0\.0\.0\.0|\[::\])/, `//${location.hostname}`);
}

function environmentFor(receiver: string, about: About): string {
  const settings = [`OTEL_EXPORTER_OTLP_ENDPOINT=${reachable(receiver)}`];
  if (about.senders_need_token)
    settings.push('OTEL_EXPORTER_OTLP_HEADERS="Authorization=Bearer%20$(cat token.send)"');
  return settings.join(" \\\n  ");
}

function WaysToSend({ about }: { about: About }): JSX.Element {
  const receiver = about.otlp_http;
  return (
    <>
      {receiver && (
        <Card
          title="From a service with OpenTelemetry"
          hint="In any language, with no other change."
        >
          <pre>{environmentFor(receiver, about)} ./your-service</pre>
          <p class="muted">
            Zipkin's reporters send to <code>{reachable(receiver)}/api/v2/spans</code>.
          </p>
        </Card>
      )}
      <Card title="From a native program" hint="It needs no rebuild and no restart.">
        <pre>
          pythia node --server {location.origin} --token-file token.node --allow nginx --attach
          nginx
        </pre>
        <p class="muted">The tokens are in the server's data folder.</p>
      </Card>
      <Card title="From a file">
        <p>
          Drop OpenTelemetry, Jaeger or Zipkin traces, or a CSV of spans, anywhere on this page.
        </p>
      </Card>
    </>
  );
}

export function Welcome(): JSX.Element {
  const about = useAbout();
  if (!about) return <></>;
  const isServer = about.command === "serve";
  return (
    <>
      <div>
        <h1>{isServer ? "No traces have come yet" : "Waiting for requests"}</h1>
        <p class="muted">
          {isServer ? "Send some" : `Put ${about.subject ?? "the program"} under load`}, and the
          findings will appear here.
        </p>
      </div>
      {isServer && <WaysToSend about={about} />}
    </>
  );
}
