/** Blocks are in plain flow, which breaks across printed pages better than a grid does. */
export const REPORT_STYLE = `
:root { font-size: 14px; }
main { max-width: 720px; margin: 2.5rem auto; padding: 0 20px; }
main > section > *, article > * { margin-top: 0.9rem; }
main > section > h2 { margin-top: 2.2rem; padding-bottom: 0.3rem; border-bottom: 2px solid var(--text); font-size: 1.2rem; }
main > section > h3, article { margin-top: 1.5rem; }
article + article { padding-top: 0.5rem; border-top: 1px solid var(--line); }
.verdict { padding: 0.7rem 0.9rem; border: 1.5px solid var(--tone); border-radius: 6px; }
.verdict .badge { margin-right: 0.4rem; font-weight: 650; }
table { font-size: 0.85rem; }
th, td { padding-block: 0.25rem; padding-right: 0.7rem; }
tbody th { font-weight: 400; }
ul { padding-left: 1.2rem; }
ul li + li { margin-top: 0.3rem; }
h2, h3 { break-after: avoid; }
figure, tr, li, dl { break-inside: avoid; }
@page { margin: 16mm; }
@media print {
  main { max-width: none; margin: 0; padding: 0; }
  .scroll { overflow: visible; }
  th, td { overflow-wrap: break-word; max-width: 16rem; }
}
`;
