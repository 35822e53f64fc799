import type { VNode } from 'preact';
import { fleet, grant } from '../data/live.js';
import { Card } from '../parts/layout.js';
import { Upload } from './upload.js';

export function AddDataView(): VNode {
  const url = new URL('.', location.href).href.replace(/\/$/, '');
  const post = [
    `curl ${url}/api/v1/structures/my-bridge/strain`,
    '-H "Authorization: Bearer $SPANWATCH_TOKEN"',
    '-H "Content-Type: application/json"',
    `-d '{"startTime": "2026-01-05T08:00:00Z", "sampleRateHz": 100,\n       "channels": {"SG01": [1.2, 1.4], "SG02": [0.8, 0.9]}}'`,
  ];
  return (
    <>
      <h1>{fleet.value.value?.size === 0 ? 'Send your first data' : 'Add data'}</h1>
      <p class="muted prose">
        The first data under a new id creates the structure and starts its baseline, so begin with a period when it was
        healthy. Strain is in microstrain unless a file says otherwise.
      </p>
      <div class="columns">
        <Card title="From a file">
          {grant.value?.role === 'admin' ? <Upload /> : <p class="muted">Uploading takes an admin's token.</p>}
        </Card>
        <Card title="From a logger" hint="Both read the token from SPANWATCH_TOKEN.">
          <h3>Follow a folder of logger files</h3>
          <pre>{`spanwatch send --url ${url} \\\n  --structure my-bridge --follow ./logs`}</pre>
          <h3>Or post readings</h3>
          <pre>{post.join(' \\\n  ')}</pre>
        </Card>
      </div>
    </>
  );
}
