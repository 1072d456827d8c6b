import type { JSX } from "preact";

import { timeOnPath, type Model, type Segment } from "../../api/model";
import { Card } from "../../parts/Card";
import { FirstRows } from "../../parts/FirstRows";
import { Share } from "../../parts/Share";
import { duration } from "../../parts/units";
import { amendAddress } from "../../shell/address";

const FIRST_SEGMENTS = 15;

interface RowProps {
  segment: Segment;
  isChosen: boolean;
  scaleUs: number;
}

function SegmentRow({ segment, isChosen, scaleUs }: RowProps): JSX.Element {
  const width = (us: number) => `${(100 * us) / (scaleUs || 1)}%`;
  const choose = () => {
    amendAddress({ segment: segment.segment });
    scrollTo({ top: 0 });
  };
  return (
    <tr>
      <td>
        <button
          class="segment-name"
          aria-pressed={isChosen}
          title="What if this changed?"
          onClick={choose}
        >
          {segment.segment}
        </button>
      </td>
      <td class="number">{duration(timeOnPath(segment))}</td>
      <td>
        <Share share={segment.criticality} isSlow />
      </td>
      <td class="number">{duration(segment.duration_us)}</td>
      <td class="number">
        {segment.mean_us ? duration(segment.mean_us) : <span class="muted">none</span>}
      </td>
      <td class="picture">
        <div class="slack">
          <span style={{ width: width(segment.duration_us) }} />
          {segment.mean_us > 0 && <i style={{ width: width(segment.mean_us) }} />}
        </div>
      </td>
    </tr>
  );
}

export function SegmentTable({ model, chosen }: { model: Model; chosen: string }): JSX.Element {
  const scaleUs = model.slack.reduce(
    (most, each) => Math.max(most, each.duration_us + each.mean_us),
    0,
  );
  return (
    <Card
      title="Segments and their slack"
      hint="Slack is how much longer a segment could take, on average, without delaying the request."
    >
      <FirstRows rows={model.slack} first={FIRST_SEGMENTS}>
        {(shown) => (
          <table>
            <thead>
              <tr>
                <th>Segment</th>
                <th class="number">
                  <abbr title="Its own time on the critical path, per request">On the path</abbr>
                </th>
                <th>
                  <abbr title="Of the requests that have it, those whose critical path it is on">
                    Critical in
                  </abbr>
                </th>
                <th class="number">Takes</th>
                <th class="number">Slack</th>
                <th class="picture">Takes, then slack</th>
              </tr>
            </thead>
            <tbody>
              {shown.map((each) => (
                <SegmentRow
                  key={each.segment}
                  segment={each}
                  isChosen={each.segment === chosen}
                  scaleUs={scaleUs}
                />
              ))}
            </tbody>
          </table>
        )}
      </FirstRows>
      {model.detached.length > 0 && (
        <p class="muted">Nothing waits for {model.detached.join(", ")}.</p>
      )}
    </Card>
  );
}
