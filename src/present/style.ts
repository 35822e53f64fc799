/** The styles that the page and the report share. They are a string because the report carries its own. */
export const SHARED_STYLE = `
:root {
  --ground: #f4f5f7; --surface: #fff; --line: #dfe3e8; --faint: #c3cad3; --text: #17202b; --muted: #566272;
  --accent: #1b5fa8; --critical: #b9221c; --warning: #8f5600; --good: #25704a;
  font: 15px/1.45 system-ui, -apple-system, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif;
  color: var(--text);
}
* { box-sizing: border-box; }
body, h1, h2, h3, p, dl, dd, ol, ul, figure { margin: 0; }
body { overflow-wrap: break-word; }
h1 { font-size: 1.6rem; line-height: 1.2; font-weight: 650; letter-spacing: -0.015em; }
h2 { font-size: 1.05rem; font-weight: 650; }
h3 { font-size: 1rem; font-weight: 650; }
.muted { color: var(--muted); }
.stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.9rem; align-content: start; }

.critical { --tone: var(--critical); }
.warning { --tone: var(--warning); }
.info, .accent { --tone: var(--accent); }
.unknown, .reference { --tone: var(--muted); }
.good { --tone: var(--good); }
.alarm { --tone: var(--critical); }
.mark { width: 1.1em; height: 1.1em; flex: none; }
.shape { stroke-width: 1.6; stroke-linecap: round; stroke-linejoin: round; }
.shape :first-child { fill: var(--tone); stroke: var(--tone); stroke-width: 1.2; }
.shape :last-child { fill: none; stroke: var(--surface); }
.shape.unknown :first-child { fill: var(--surface); }
.shape.unknown :last-child { stroke: var(--tone); }
.badge { display: inline-flex; align-items: center; gap: 0.4em; vertical-align: top; white-space: nowrap;
  color: var(--tone); font-weight: 600; }
.badge.good { color: var(--text); font-weight: 400; }
.tag { padding: 0.05rem 0.45rem; border: 1px dashed var(--muted); border-radius: 4px; vertical-align: middle;
  color: var(--muted); font-size: 0.75rem; font-weight: 500; letter-spacing: 0; white-space: nowrap; }

.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 0.93rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.45rem 1rem 0.45rem 0; border-top: 1px solid var(--line); text-align: left; vertical-align: top; }
tr > :last-child { padding-right: 0; }
thead th { border-top: 0; color: var(--muted); font-size: 0.82rem; font-weight: 500; vertical-align: bottom; }
tbody th { font-weight: 600; }
.numeric { text-align: right; }
td.numeric { white-space: nowrap; }
.facts { display: flex; flex-wrap: wrap; gap: 0.7rem 2.2rem; font-variant-numeric: tabular-nums; }
.facts div { min-width: 0; }
.facts dt { color: var(--muted); font-size: 0.82rem; }
.facts dd { font-weight: 600; }

.timeline { padding: 0; list-style: none; }
.timeline li { padding: 0 0 0.6rem 0.9rem; border-left: 2px solid var(--line); }
.timeline li:last-child { padding-bottom: 0; }
.timeline p { white-space: pre-wrap; }

.plot > svg { display: block; width: 100%; overflow: visible; }
.plot text { fill: var(--muted); font-size: 12px; font-variant-numeric: tabular-nums; }
path.rule { stroke: var(--line); }
path.line, path.guide, path.rings { fill: none; stroke: var(--tone); stroke-width: 1.5; stroke-linejoin: round; }
path.line { stroke-linecap: round; }
path.underlay { fill: none; stroke-linejoin: round; stroke: var(--faint); stroke-width: 4; }
path.guide { stroke-dasharray: 6 4; }
path.dots { fill: var(--tone); fill-opacity: 0.85; }
path.bars { fill: var(--tone); stroke: var(--surface); }
.legend { display: flex; flex-wrap: wrap; justify-content: center; gap: 0.2rem 1.2rem; margin-top: 0.3rem;
  color: var(--muted); font-size: 0.82rem; }
.legend span { display: inline-flex; align-items: center; gap: 0.35rem; }
.legend svg:not(.mark) { width: 20px; height: 12px; }

.gauge-map > svg { display: block; width: 100%; overflow: visible; }
.gauge-map .outline { fill: none; stroke: var(--faint); stroke-width: 1.5; stroke-linecap: round; }
.gauge-map text { fill: var(--text); font-size: 11px; paint-order: stroke; stroke: var(--surface); stroke-width: 3.5; }
.halo { fill: transparent; }
.halo.critical, .halo.warning { fill: var(--tone); fill-opacity: 0.16; }
.tiles { display: grid; grid-template-columns: repeat(auto-fill, minmax(7.5rem, 1fr)); gap: 0.35rem; }
.tiles a { display: flex; align-items: center; gap: 0.4rem; padding: 0.35rem 0.5rem; border: 1px solid var(--line);
  border-radius: 6px; color: inherit; font-size: 0.85rem; text-decoration: none; }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
.tiles span { min-width: 0; }
.tiles .critical, .tiles .warning { border-color: var(--tone); font-weight: 600; }
`;
