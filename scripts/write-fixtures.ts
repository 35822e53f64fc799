// Stores a small simulated site in today's formats, as test/fixtures/NAME. Run it for each new format version, and
// never rewrite an earlier one. Copy one of the ledgers that `send --follow` keeps there too, as send-ledger.json.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { runCli, startService } from '../test/support/service.js';
import { createSite } from '../test/support/site.js';

const folder = join('test/fixtures', process.argv[2]);
mkdirSync(folder);
const site = createSite();
const service = await startService();
await site.firstPart(service);
await runCli(['backup', '--data-dir', service.dataDir, join(folder, 'site.backup')]);
// A kill leaves records in the log that no checkpoint holds yet, so their formats are kept too.
await site.repeat(service);
await service.stop('SIGKILL');
for (const name of ['log.mdb', 'history.mdb']) {
  writeFileSync(join(folder, `${name}.gz`), gzipSync(readFileSync(join(service.dataDir, name)), { level: 9 }));
}
