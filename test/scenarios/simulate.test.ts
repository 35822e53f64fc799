import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { runCli, scratchFolder } from '../support/service.js';

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

const simulate = (flags: string, ...more: string[]) => runCli(['simulate', ...flags.split(' '), ...more]);
const analyze = async (...args: string[]) => JSON.parse((await runCli(['analyze', '--json', ...args])).stdout);

describe('spanwatch simulate', () => {
  it('writes a baseline and a record in which analyze finds the crack and the fault', async () => {
    const [baseline, record] = [join(folder, 'baseline.csv'), join(folder, 'record.csv')];
    await simulate('rig --rate 20 --duration 5m --out', baseline);
    await simulate('rig --rate 20 --from 5m --duration 4m --crack F-6:0.2@6m --fault SG20:stuck@5.5m --out', record);
    const { findings, channels } = await analyze('--baseline', baseline, record);
    expect(channels).toHaveLength(24);
    expect(channels[0].samples).toBe(4800);
    expect(findings).toContainEqual(expect.objectContaining({ kind: 'crack', channel: 'SG06' }));
    expect(findings).toContainEqual(expect.objectContaining({ kind: 'sensor-fault', channel: 'SG20', fault: 'stuck' }));
  });

  it('continues the same record with --from, with units in the header and gaps as empty cells', async () => {
    const flags = 'crane --gauges 2 --load-channel HOOK --fault SG02:missing@90s';
    const [whole, end] = await Promise.all(
      [`${flags} --duration 2m`, `${flags} --from 1m --duration 1m`].map((all) => simulate(all)),
    );
    const [header, ...rows] = end.stdout.trim().split('\n');
    expect(header).toBe('time,SG01 (ue),SG02 (ue),HOOK (kg)');
    expect(rows).toEqual(whole.stdout.trim().split('\n').slice(601));
    expect(rows.at(-1)).toMatch(/^2025-01-01T00:01:59.900000Z,[-\d.]+,,[-\d.]+$/);
  });

  it('writes passes in which analyze finds the pad', async () => {
    const passes = join(folder, 'passes');
    await simulate('fog --passes 12 --pad 3:2@12 --out', passes);
    const { findings } = await analyze(passes);
    expect(findings).toEqual([expect.objectContaining({ kind: 'deflection', file: 'pass-12.csv' })]);
    expect(findings[0].positionM).toBeCloseTo(3, 0);
  });

  it('lists the layout', async () => {
    expect((await simulate('rig --layout')).stdout).toContain('SG11,F-11,');
  });

  it('never writes over a file', async () => {
    const path = join(folder, 'real.csv');
    writeFileSync(path, 'measured');
    await expect(simulate('rig --duration 1s --out', path)).rejects.toThrow(/exists already/);
    expect(readFileSync(path, 'utf8')).toBe('measured');
  });

  it.each([
    ['bridge --duration soon', /--duration.*such as 90s/],
    ['bridge --crack SG07', /as in SG07:-0.1@90m/],
    ['bridge --fault SG07:tired', /one of stuck, dead/],
    ['bridge --crack SG99:0.1', /no gauge "SG99"/],
    ['bridge --crack SG07:0.1@3h', /after the record ends/],
  ])('refuses %s', async (flags, message) => {
    await expect(simulate(flags)).rejects.toThrow(message);
  });
});
