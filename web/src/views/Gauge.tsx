const nearlyFull = 0.8;

interface GaugeProps {
  name: string;
  /** From 0 to 1, and missing if it is not known. */
  share?: number;
  figure: string;
  note?: string;
}

export function Gauge({ name, share, figure, note }: GaugeProps) {
  const filled = Math.min(share ?? 0, 1);
  return (
    <div class="gauge" data-testid="gauge" data-level={filled === 1 ? "full" : filled >= nearlyFull ? "high" : "low"}>
      <p>
        <span class="grow clip">{name}</span>
        <strong>{figure}</strong>
      </p>
      <Bar share={filled} />
      {note && <p class="muted">{note}</p>}
    </div>
  );
}

/** It only draws a figure that stands beside it. */
export const Bar = ({ share }: { share: number }) => (
  <span class="track" aria-hidden="true">
    {share > 0 && <span style={{ width: `${100 * share}%` }} />}
  </span>
);
