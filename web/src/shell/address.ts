/** All that a view shows is in its address, `#/VIEW?NAME=VALUE`, which works in a file too. */
import { useEffect, useState } from "preact/hooks";

import { queryString, type Parameters } from "../api/source";

export type ViewName =
  "findings" | "group" | "traces" | "trace" | "lineage" | "compare" | "model" | "query" | "doctor";

export interface Address {
  view: string;
  parameters: URLSearchParams;
}

export interface ViewProps {
  parameters: URLSearchParams;
}

function currentAddress(): Address {
  const [, view = "", query = ""] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view, parameters: new URLSearchParams(query) };
}

export function linkTo(view: ViewName, parameters?: Parameters): string {
  return `#/${view}${queryString(parameters)}`;
}

/** Changes some parameters of this view, with no new entry in the browser's history. */
export function amendAddress(changes: Parameters): void {
  const { view, parameters } = currentAddress();
  const kept = Object.fromEntries([...parameters.keys()].map((n) => [n, parameters.getAll(n)]));
  history.replaceState(null, "", `#/${view}${queryString({ ...kept, ...changes })}`);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export function useAddress(): Address {
  const [address, setAddress] = useState(currentAddress);
  useEffect(() => {
    const follow = () => setAddress(currentAddress());
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return address;
}
