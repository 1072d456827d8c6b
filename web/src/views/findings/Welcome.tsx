import type { JSX } from "preact";

import { Card } from "../../parts/Card";

export function Welcome(): JSX.Element {
  return (
    <Card title="No traces have come yet">
      <p>Start a service with OpenTelemetry, and point it here:</p>
      <pre>OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:4318 ./your-service</pre>
    </Card>
  );
}
