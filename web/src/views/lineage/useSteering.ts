import { useMemo, useState } from "preact/hooks";

import { useAbout } from "../../api/about";
import { useSource } from "../../api/source";
import { useAnswer } from "../../api/useAnswer";
import { acceptedPlaces, withAcceptance, withoutAcceptance } from "./acceptance";
import { pointKey, type Choice, type LivePoint, type LivePoints, type PointName } from "./loop";

const REFRESH_MS = 2000;

export interface Controls {
  choose: (point: PointName, choice: Choice) => void;
  accept: (place: string) => void;
  unaccept: (place: string) => void;
}

export interface Steering {
  points: Map<string, LivePoint>;
  accepted: string[];
  /** With neither of these two, the server has yet to say. */
  controls?: Controls;
  obstacle?: string;
  /** Of the last thing that was tried. */
  failure?: string;
}

/** What has been chosen on the server, and the means to choose. */
export function useSteering(): Steering {
  const source = useSource();
  const isLive = source.kind === "server";
  const about = useAbout();
  const listed = useAnswer<LivePoints>(isLive ? { route: "/points" } : undefined, REFRESH_MS);
  const config = useAnswer<string>(isLive ? { route: "/expectations" } : undefined, REFRESH_MS);
  const [failure, setFailure] = useState<string>();
  const points = useMemo(
    () => new Map(listed.value?.points.map((point) => [pointKey(point), point])),
    [listed.value],
  );

  function attempt(action: Promise<unknown>, then: () => void): void {
    setFailure(undefined);
    action.then(then, (error: Error) => setFailure(error.message));
  }

  /** It is read anew, so that nobody else's change is lost. */
  async function editConfig(edit: (text: string) => string): Promise<void> {
    const body = edit(await source.ask<string>({ route: "/expectations" }));
    await source.ask({ route: "/expectations", method: "PUT", body });
  }

  const controls: Controls = {
    choose({ kind, service, name }, choice) {
      const parameters = { kind, service, name, choice };
      attempt(source.ask({ route: "/points", method: "PUT", parameters }), listed.askAgain);
    },
    accept(place) {
      const editing = editConfig((text) => withAcceptance(text, place));
      attempt(editing, config.askAgain);
    },
    unaccept(place) {
      const editing = editConfig((text) => withoutAcceptance(text, place));
      attempt(editing, config.askAgain);
    },
  };

  const known = { points, accepted: acceptedPlaces(config.value ?? ""), failure };
  if (!isLive)
    return {
      ...known,
      obstacle:
        "This is a record, so nothing can be steered here. With --ui, run and attach let you " +
        "pin or ban a point and accept variance while they search.",
    };
  if (!about || !listed.value) return known;
  if (listed.value.ended)
    return { ...known, obstacle: "The run has ended, so there is nothing left to steer." };
  if (!about.can_control)
    return {
      ...known,
      obstacle:
        "Your token may only read. To pin, ban or accept, open the page with the one in the " +
        "server's file “token.control”.",
    };
  return { ...known, controls };
}
