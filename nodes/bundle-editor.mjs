// Node-RED loads one HTML file beside the runtime: the forms, their help, and the editor's script.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

const read = (path) => readFileSync(path, 'utf8');
const commonRows = read('src/editor/common-rows.html');
const forms = readdirSync('src/editor/forms').map((name) =>
  read(`src/editor/forms/${name}`).replace('<!-- common rows -->', commonRows),
);
writeFileSync('dist/spanwatch.html', `${forms.join('\n')}\n<script>\n{\n${read('.cache/editor.js')}}\n</script>\n`);
