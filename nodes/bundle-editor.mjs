// Node-RED loads one HTML file beside the runtime: the forms, their help, and the editor's script.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

const read = (path) => readFileSync(path, 'utf8');
const forms = readdirSync('src/editor/forms').map((name) =>
  read(`src/editor/forms/${name}`).replace(/<!-- (rows\/\S+) -->/g, (_, rows) => read(`src/editor/${rows}`)),
);
writeFileSync('dist/spanwatch.html', `${forms.join('\n')}\n<script>\n{\n${read('.cache/editor.js')}}\n</script>\n`);
