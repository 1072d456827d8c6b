import type { FunctionComponent } from "preact";

import { CompareView } from "../views/compare/CompareView";
import { DoctorView } from "../views/doctor/DoctorView";
import { FindingsView } from "../views/findings/FindingsView";
import { GroupView } from "../views/group/GroupView";
import { LineageView } from "../views/lineage/LineageView";
import { ModelView } from "../views/model/ModelView";
import { QueryView } from "../views/query/QueryView";
import { SearchView } from "../views/trace/SearchView";
import { TraceView } from "../views/trace/TraceView";
import type { ViewName, ViewProps } from "./address";

export interface View {
  name: ViewName;
  title: string;
  component: FunctionComponent<ViewProps>;
  /** The tab that leads here, if it has none of its own. */
  under?: ViewName;
  /** The commands whose reports open with it. */
  commands?: string[];
}

const findings: View = { name: "findings", title: "Findings", component: FindingsView };

export const views: View[] = [
  findings,
  { name: "group", title: "Evidence", component: GroupView, under: "findings" },
  { name: "traces", title: "Traces", component: SearchView, commands: ["path"] },
  { name: "trace", title: "Trace", component: TraceView, under: "traces" },
  { name: "lineage", title: "Lineage", component: LineageView },
  { name: "compare", title: "Compare", component: CompareView, commands: ["compare"] },
  { name: "model", title: "Model", component: ModelView, commands: ["model"] },
  { name: "query", title: "Query", component: QueryView, commands: ["query", "points"] },
  {
    name: "doctor",
    title: "Doctor",
    component: DoctorView,
    under: "findings",
    commands: ["doctor"],
  },
];

export const tabs = views.filter((view) => !view.under);

export function findView(name: string, command: string | undefined): View {
  return (
    views.find((view) => view.name === name) ??
    views.find((view) => command && view.commands?.includes(command)) ??
    findings
  );
}
