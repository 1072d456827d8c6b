openapi: 3.0.3
info:
  title: Pythia
  version: "1"
  description: >-
    What `pythia serve` answers on --listen. Durations are in microseconds, and instants are RFC 3339.
    A parameter that a route does not take is an error. `x-right` is what the token must allow.
security:
  - token: []
paths:
  /healthz:
    get:
      summary: Whether the server is well. It needs no token on loopback.
      x-right: monitor
      responses:
        "200": {description: It is.}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      summary: Counters and gauges. It needs no token on loopback.
      x-right: monitor
      responses:
        "200": {description: Prometheus's text format., content: {text/plain: {}}}
  /api/v1/about:
    get:
      summary: What this process is, and what the caller's token allows.
      x-right: read
      responses:
        "200":
          description: >-
            `version`; `command`, which is `serve`, `run` or `attach`; the `subject` of a run;
            `otlp_http`, the receiver's URL or null; `senders_need_token`; and `can_control`.
          content: {application/json: {}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/routes:
    get:
      summary: The routes that this process answers.
      x-right: read
      responses:
        "200":
          description: '`{"routes": [{"method", "path"}]}`'
          content: {application/json: {}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/openapi.yaml:
    get:
      summary: This description.
      x-right: read
      responses:
        "200": {description: OpenAPI., content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/report:
    get:
      summary: The latest report on the window. With any parameter, one made now, as by `pythia analyze`.
      description: Without `since` and `until`, it is of the window.
      x-right: read
      parameters:
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/root_service"
        - $ref: "#/components/parameters/root_operation"
        - $ref: "#/components/parameters/min_duration"
        - $ref: "#/components/parameters/max_duration"
        - $ref: "#/components/parameters/failed"
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/operation"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/sample_rate"
        - $ref: "#/components/parameters/no_skew_correction"
        - $ref: "#/components/parameters/max_spans"
      responses:
        "200": {$ref: "#/components/responses/Report"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/findings:
    get:
      summary: Each time that a finding began, and when it ended. Those that go on come first.
      x-right: read
      responses:
        "200":
          description: Each finding is as it was last reported.
          content:
            application/json:
              schema:
                type: object
                properties:
                  findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/evidence:
    get:
      summary: The evidence on one group, from its latest requests.
      description: Without `since` and `until`, it is of the window. With no such requests, `count` is 0.
      x-right: read
      parameters:
        - {name: group, in: query, required: true, description: As the report names it., schema: {type: string}}
        - {name: finding, in: query, description: The id of the finding whose place to look at; by default the place that varies most., schema: {type: string}}
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/root_service"
        - $ref: "#/components/parameters/root_operation"
        - $ref: "#/components/parameters/min_duration"
        - $ref: "#/components/parameters/max_duration"
        - $ref: "#/components/parameters/failed"
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/operation"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/sample_rate"
        - $ref: "#/components/parameters/no_skew_correction"
        - $ref: "#/components/parameters/max_spans"
      responses:
        "200":
          description: The figures of a Group, and more. Counts in a histogram are weighted for sampling.
          content:
            application/json:
              schema:
                type: object
                properties:
                  type: {type: string, nullable: true, description: The group as `/traces` names it.}
                  warnings: {$ref: "#/components/schemas/Warnings"}
                  start: {type: string, format: date-time, nullable: true, description: Of the first request.}
                  histogram:
                    type: object
                    description: >-
                      48 bins between `bounds_us`, with the `counts` of all requests, the
                      `examined_counts` and `examined_means_us`, and each one's slowest in `examples`.
                  series: {type: object, description: "`counts`, `p50_us` and `p99_us` for each `step_us` from `start`."}
                  examined:
                    type: object
                    description: >-
                      What follows leaves out the `unrecorded`, for which the finding's point was off.
                      If `folded`, calls that only some recorded count as their callers' time. Lone
                      `outliers` count only in the bins and the sample. The others have `mean_us` and `cov`.
                  path:
                    type: array
                    items: {type: object}
                    description: >-
                      Up to 12 places in order, as in a group's `time`, with `after`, `before`,
                      `is_finding`, and their `means_us` in each bin.
                  variables:
                    type: array
                    items: {type: object}
                    description: >-
                      Up to 8, the finding's first. Each has its `correlation`, `bins` with their own
                      `counts`, and `values` for the sample, which are indices if it has `categories`.
                  sample:
                    type: object
                    description: >-
                      Up to 1,500 requests, alike many from each bin: `starts_us` from `start`,
                      `latencies_us`, `weights` and `bins`.
        default: {$ref: "#/components/responses/Error"}
  /api/v1/groups:
    get:
      summary: The latency of all requests of each type, with a histogram and a time series.
      description: Without `since` and `until`, it is of the window. The 256 largest are listed.
      x-right: read
      parameters:
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/root_service"
        - $ref: "#/components/parameters/root_operation"
        - $ref: "#/components/parameters/min_duration"
        - $ref: "#/components/parameters/max_duration"
        - $ref: "#/components/parameters/failed"
        - {name: steps, in: query, description: Of the time series., schema: {type: integer, minimum: 1, maximum: 500, default: 60}}
      responses:
        "200":
          description: The largest first.
          content:
            application/json:
              schema:
                type: object
                properties:
                  since: {type: string, format: date-time}
                  until: {type: string, format: date-time}
                  step_us: {type: number}
                  warnings: {$ref: "#/components/schemas/Warnings"}
                  groups: {type: array, items: {$ref: "#/components/schemas/GroupOverTime"}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/traces:
    get:
      summary: Search for traces.
      description: >-
        `service`, `operation` and `where` need the spans. A page then ends when enough of those
        were read, so it may be short or empty though another follows.
      x-right: read
      parameters:
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/root_service"
        - $ref: "#/components/parameters/root_operation"
        - $ref: "#/components/parameters/min_duration"
        - $ref: "#/components/parameters/max_duration"
        - $ref: "#/components/parameters/failed"
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/operation"
        - $ref: "#/components/parameters/where"
        - {name: order, in: query, schema: {type: string, enum: [newest, slowest], default: newest}}
        - {name: limit, in: query, description: Traces in a page., schema: {type: integer, minimum: 1, maximum: 10000, default: 100}}
        - $ref: "#/components/parameters/page"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                properties:
                  traces: {type: array, items: {$ref: "#/components/schemas/Request"}}
                  next_page: {type: string, nullable: true}
                  warnings: {$ref: "#/components/schemas/Warnings"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/traces/{id}:
    get:
      summary: A trace, as soon as its spans are acknowledged. Repeats are merged.
      x-right: read
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: One OTLP JSON document.
          headers: {Pythia-Cut: {$ref: "#/components/headers/Cut"}}
          content: {application/json: {}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/traces/{id}/path:
    get:
      summary: Its critical path.
      x-right: read
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/operation"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/no_skew_correction"
      responses:
        "200": {$ref: "#/components/responses/AsCommand"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/traces/{id}/view:
    get:
      summary: Its spans in columns, with the critical path, slack and the order of siblings.
      x-right: read
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/operation"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/no_skew_correction"
      responses:
        "200":
          description: >-
            `requests` has one entry, or one for each span that `service` and `operation` choose.
            Its `spans` are columns in depth-first order, with times from its `start_us`. Names,
            and the keys and values that alternate in `attributes`, are indices into `texts`.
            `after` and `before` are the distances to the sibling that a span waited for and to
            the first that waited for it, or 0. `slack_us` is null where the request does not wait.
            `marks` lists spans by their flags, and `notes` has messages, events and links. The
            stretches of `path` follow each other from the start.
          content:
            application/json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/export:
    get:
      summary: Whole traces, newest first, a page at a time.
      description: >-
        Repeat the request with `page` set to the answer's Pythia-Next-Page, until there is none.
        Every trace that matches is in exactly one page. A page may be empty.
      x-right: read
      parameters:
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/root_service"
        - $ref: "#/components/parameters/root_operation"
        - $ref: "#/components/parameters/min_duration"
        - $ref: "#/components/parameters/max_duration"
        - $ref: "#/components/parameters/failed"
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/operation"
        - $ref: "#/components/parameters/where"
        - {name: format, in: query, description: As `pythia convert --to` takes it., schema: {type: string, default: otlp-json}}
        - {name: limit, in: query, description: Traces in a page., schema: {type: integer, minimum: 1, maximum: 10000, default: 10000}}
        - $ref: "#/components/parameters/page"
      responses:
        "200":
          description: A file of that format; otlp-json is JSON lines.
          headers:
            Pythia-Next-Page: {description: Absent from the last page., schema: {type: string}}
            Pythia-Cut: {$ref: "#/components/headers/Cut"}
          content: {application/octet-stream: {}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/compare:
    get:
      summary: As `pythia compare`. Give one of by, at, split, auto_split, and an earlier period.
      x-right: read
      parameters:
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/root_service"
        - $ref: "#/components/parameters/root_operation"
        - $ref: "#/components/parameters/min_duration"
        - $ref: "#/components/parameters/max_duration"
        - $ref: "#/components/parameters/failed"
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/operation"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/sample_rate"
        - $ref: "#/components/parameters/no_skew_correction"
        - $ref: "#/components/parameters/max_spans"
        - {name: by, in: query, example: service.version, schema: {type: string}}
        - {name: at, in: query, schema: {$ref: "#/components/schemas/Time"}}
        - {name: split, in: query, example: duration>200ms, schema: {type: string}}
        - {name: auto_split, in: query, schema: {type: boolean}}
        - {name: cluster_on, in: query, schema: {type: array, items: {type: string}}}
        - {name: min_change, in: query, example: 10%, schema: {type: string}}
        - $ref: "#/components/parameters/baseline_since"
        - $ref: "#/components/parameters/baseline_until"
      responses:
        "200": {$ref: "#/components/responses/Report"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/anomalies:
    get:
      summary: As `pythia anomalies`. The baseline period stands for --good.
      x-right: read
      parameters:
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/root_service"
        - $ref: "#/components/parameters/root_operation"
        - $ref: "#/components/parameters/min_duration"
        - $ref: "#/components/parameters/max_duration"
        - $ref: "#/components/parameters/failed"
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/operation"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/sample_rate"
        - $ref: "#/components/parameters/no_skew_correction"
        - $ref: "#/components/parameters/max_spans"
        - $ref: "#/components/parameters/baseline_since"
        - $ref: "#/components/parameters/baseline_until"
      responses:
        "200": {$ref: "#/components/responses/Report"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/model:
    get:
      summary: As `pythia model`.
      x-right: read
      parameters:
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/root_service"
        - $ref: "#/components/parameters/root_operation"
        - $ref: "#/components/parameters/min_duration"
        - $ref: "#/components/parameters/max_duration"
        - $ref: "#/components/parameters/failed"
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/operation"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/sample_rate"
        - $ref: "#/components/parameters/no_skew_correction"
        - $ref: "#/components/parameters/max_spans"
        - {name: what_if, in: query, example: ["db:query=0.5x"], schema: {type: array, items: {type: string}}}
        - {name: trace, in: query, description: A request to show in full., schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/AsCommand"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/query:
    post:
      summary: As `pythia query`, on the stored traces. The answer has at most 10,000 groups.
      x-right: read
      parameters:
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/root_service"
        - $ref: "#/components/parameters/root_operation"
        - $ref: "#/components/parameters/min_duration"
        - $ref: "#/components/parameters/max_duration"
        - $ref: "#/components/parameters/failed"
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/operation"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/sample_rate"
        - $ref: "#/components/parameters/no_skew_correction"
        - $ref: "#/components/parameters/max_spans"
        - {name: format, in: query, schema: {type: string, enum: [json, jsonl, csv, table], default: json}}
        - {name: explain, in: query, description: Show the advice and run nothing., schema: {type: boolean}}
      requestBody:
        required: true
        content: {text/plain: {example: "From q In query GroupBy q.service Select q.service, COUNT"}}
      responses:
        "200": {$ref: "#/components/responses/AsCommand"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/query/points:
    get:
      summary: The trace points that a query can name, as `pythia points` lists them.
      x-right: read
      parameters:
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/root_service"
        - $ref: "#/components/parameters/root_operation"
        - $ref: "#/components/parameters/min_duration"
        - $ref: "#/components/parameters/max_duration"
        - $ref: "#/components/parameters/failed"
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/operation"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/sample_rate"
        - $ref: "#/components/parameters/no_skew_correction"
        - $ref: "#/components/parameters/max_spans"
      responses:
        "200": {$ref: "#/components/responses/AsCommand"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/file/{command}:
    post:
      summary: A file command, on the file in the body. Nothing of it is kept.
      description: >-
        Further parameters stand for the flags of their name: group, service, operation, where, since,
        until, by, at, split, auto_split, cluster_on, min_change, what_if and explain.
      x-right: control
      parameters:
        - {name: command, in: path, required: true, schema: {type: string, enum: [analyze, anomalies, compare, model, query]}}
        - {name: text, in: query, description: Of the query., schema: {type: string}}
        - {name: html, in: query, description: The answer is that of --html., schema: {type: boolean}}
      requestBody:
        required: true
        description: Any input, of at most 32 MiB. It may be compressed.
        content: {application/octet-stream: {}}
      responses:
        "200": {$ref: "#/components/responses/AsCommand"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/expectations:
    get:
      summary: The configuration, as it was given.
      x-right: read
      responses:
        "200": {description: See docs/configuration.md., content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      summary: Replace the configuration. It is stored, and holds from the next report on.
      x-right: control
      requestBody:
        content: {application/yaml: {}, application/json: {}}
      responses:
        "204": {description: It is stored.}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/nodes:
    get:
      summary: The nodes, and the processes that they are asked to enter. See docs/fleet.md.
      x-right: read
      responses:
        "200":
          description: >-
            `nodes`, each with `host`, `connected`, `last_call`, `clock_offset_us`, `round_trip_us`,
            `dropped_dispatches`, `addresses`, `allowed`, `warnings` and `processes`; and `targets`,
            each with `process` or `port`, `host` and `reason`.
          content: {application/json: {}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/nodes/calls:
    post:
      summary: A node's call. The answer is its orders. Both are private to `pythia node`.
      x-right: node
      requestBody: {content: {application/x-protobuf: {}}}
      responses:
        "200": {description: The orders., content: {application/x-protobuf: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/targets:
    put:
      summary: Ask nodes to enter processes, as far as each allows.
      x-right: control
      parameters:
        - {name: process, in: query, required: true, description: A name or shell pattern., schema: {type: string}}
        - {name: host, in: query, description: The same. Without it all hosts are meant., schema: {type: string}}
      responses:
        "204": {description: They are asked.}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Have nodes restore all code, and enter again only what is still asked for.
      x-right: control
      parameters:
        - {name: process, in: query, description: As it was asked for. Without it all are meant., schema: {type: string}}
      responses:
        "204": {description: They are told.}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/points:
    get:
      summary: The points of all nodes, or of a run with --ui.
      x-right: read
      responses:
        "200":
          description: >-
            `points`, each with `kind`, `service`, `name`, `file`, `line`, `skeleton`, `on`,
            `sample_rate` and `choice`; and whether the run has `ended`.
          content: {application/json: {}}
        default: {$ref: "#/components/responses/Error"}
    put:
      summary: Keep a point on or off, or leave it to the search.
      x-right: control
      parameters:
        - {name: service, in: query, required: true, schema: {type: string}}
        - {name: name, in: query, required: true, schema: {type: string}}
        - {name: choice, in: query, required: true, schema: {type: string, enum: ["on", "off", auto]}}
        - {name: kind, in: query, schema: {type: string, enum: [span, variable, kernel], default: span}}
      responses:
        "204": {description: It is chosen.}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/lineage:
    get:
      summary: What the search has decided, and why.
      x-right: read
      responses:
        "200": {description: "`instrumentation` as in a report; null if no node has traced.", content: {application/json: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/live-queries:
    get:
      summary: The queries that run on the nodes.
      x-right: read
      responses:
        "200": {description: '`{"queries": [{"id", "text"}]}`', content: {application/json: {}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Run a query in all processes that nodes trace.
      x-right: control
      requestBody: {content: {text/plain: {}}}
      responses:
        "200": {description: '`{"id"}`', content: {application/json: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/live-queries/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
    get:
      summary: Its totals so far. One that is not read for ten minutes is removed.
      x-right: read
      responses:
        "200": {$ref: "#/components/responses/AsCommand"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Remove it.
      x-right: control
      responses:
        "204": {description: It is gone.}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    id: {name: id, in: path, required: true, description: A trace id., schema: {type: string}}
    service: {name: service, in: query, description: As --service. A name or shell pattern., schema: {type: string}}
    operation: {name: operation, in: query, description: As --operation. A name or shell pattern., schema: {type: string}}
    where: {name: where, in: query, description: As --where., example: [region=eu*], schema: {type: array, items: {type: string}}}
    since: {name: since, in: query, description: Requests that began at or after it., schema: {$ref: "#/components/schemas/Time"}}
    until: {name: until, in: query, description: Requests that began before it., schema: {$ref: "#/components/schemas/Time"}}
    group: {name: group, in: query, description: A request type as /groups names it., schema: {type: string}}
    root_service: {name: root_service, in: query, description: The exact service of the root., schema: {type: string}}
    root_operation: {name: root_operation, in: query, description: The exact operation of the root., schema: {type: string}}
    min_duration: {name: min_duration, in: query, example: 200ms, schema: {type: string}}
    max_duration: {name: max_duration, in: query, example: 2s, schema: {type: string}}
    failed: {name: failed, in: query, schema: {type: boolean}}
    sample_rate: {name: sample_rate, in: query, description: As --sample-rate., schema: {type: string}}
    no_skew_correction: {name: no_skew_correction, in: query, schema: {type: boolean}}
    max_spans: {name: max_spans, in: query, description: Read no more than about this many., schema: {type: integer, minimum: 1, maximum: 250000, default: 250000}}
    baseline_since: {name: baseline_since, in: query, description: The start of a period to compare with., schema: {$ref: "#/components/schemas/Time"}}
    baseline_until: {name: baseline_until, in: query, description: Its end., schema: {$ref: "#/components/schemas/Time"}}
    page: {name: page, in: query, description: What the page before gave as the next., schema: {type: string}}
  headers:
    Cut:
      description: Present if a limit left spans out. A JSON answer with `warnings` says which.
      schema: {type: boolean}
  responses:
    Error:
      description: 400 a mistake in the request, 401 or 403 the token, 404 no such thing, 503 try again.
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}}}
    Report:
      description: See docs/report.md.
      headers: {Pythia-Cut: {$ref: "#/components/headers/Cut"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
    AsCommand:
      description: What the command writes with --json.
      headers: {Pythia-Cut: {$ref: "#/components/headers/Cut"}}
      content: {application/json: {}}
  schemas:
    Time: {type: string, description: RFC 3339 or Unix time in any unit from seconds to nanoseconds.}
    Warnings: {type: array, items: {type: string}}
    Report:
      type: object
      properties:
        schema: {type: integer}
        verdict: {type: string, enum: [found, healthy, inconclusive]}
        traces: {type: integer}
        spans: {type: integer}
        window:
          description: Only in the continuous report.
          type: object
          properties:
            since: {type: string, format: date-time}
            reported: {type: string, format: date-time}
            diagnosed_traces: {type: integer}
        hidden:
          description: Only under --no-values or --redact.
          type: object
          properties:
            all_values: {type: boolean}
            names: {type: array, items: {type: string}}
        warnings: {$ref: "#/components/schemas/Warnings"}
        groups: {type: array, items: {$ref: "#/components/schemas/Group"}}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
    Finding:
      type: object
      properties:
        id: {type: string}
        kind: {type: string, enum: [variance, slow, regression, anomaly, stall]}
        summary: {type: string}
        group: {type: string, nullable: true}
        service: {type: string}
        operation: {type: string}
        share: {type: number}
        impact_us: {type: number}
        examples: {type: array, items: {type: string}}
        began: {type: string, format: date-time, nullable: true}
        ended: {type: string, format: date-time, nullable: true}
    Group:
      type: object
      properties:
        name: {type: string}
        count: {type: integer}
        errors: {type: integer}
        cov: {type: number}
        mean_us: {type: number}
        p50_us: {type: number}
        p99_us: {type: number}
        max_us: {type: number}
    GroupOverTime:
      allOf:
        - $ref: "#/components/schemas/Group"
        - type: object
          properties:
            histogram:
              description: The buckets that are not empty. Each is 4.4% wide.
              type: array
              items: {type: object, properties: {from_us: {type: number}, to_us: {type: number}, count: {type: integer}}}
            series:
              description: An item for each step from `since` on.
              type: array
              items: {type: object, properties: {count: {type: integer}, errors: {type: integer}, mean_us: {type: number}, max_us: {type: number}}}
    Request:
      type: object
      properties:
        trace_id: {type: string}
        group: {type: string}
        service: {type: string}
        operation: {type: string}
        start_us: {type: number, description: Unix time.}
        duration_us: {type: number}
        failed: {type: boolean}
        spans: {type: integer}
        cut: {type: boolean, description: It has more spans than are read of one trace.}
