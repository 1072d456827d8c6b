import { useSource } from "./source";
import { useAnswer } from "./useAnswer";

export interface About {
  version: string;
  command: "serve" | "run" | "attach";
  subject: string | null;
  otlp_http: string | null;
  senders_need_token: boolean;
  can_control: boolean;
}

/** What the server says of itself; undefined until it has, and where the page shows none. */
export function useAbout(): About | undefined {
  const isServer = useSource().kind === "server";
  return useAnswer<About>(isServer ? { route: "/about" } : undefined).value;
}
