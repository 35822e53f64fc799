import { setMaxListeners } from 'node:events';
import type { InfluxDB, IPoint } from 'influx';
import type { Logger } from 'pino';
import type { Point } from '../../../streams/model/measurements/define.js';
import {
  type History,
  type HistoryQuery,
  type HistoryRows,
  MAX_HISTORY_ROWS,
  tooManyRows,
} from '../../runtime/history.js';
import { Unavailable } from '../../runtime/log.js';
import { type InfluxTarget, request, statusOf } from './client.js';
import { measurementNamed, toInfluxPoints } from './points.js';
import { countFor, pointsOf, type Series, type Statement, statementFor } from './query.js';
import { hasOwnPolicy, OWN_POLICY, Retention } from './retention.js';

/** What InfluxData recommends for one write. */
const POINTS_PER_WRITE = 5000;
const NOT_FOUND = 404;
/** The server has refused some lines, and would again. InfluxDB 2 says 422 where the others say 400. */
const REFUSED = [400, 422];
/** A 400 that blames no line, such as that of a TLS port, is a fault of the set-up, and no reason to drop rows. */
const BLAMES_A_LINE = /partial write|pars(e|ing)|conflict|retention/i;
const TOO_LARGE = 413;

/** History in InfluxDB 1, or in 2 and 3 through their v1 API. Nothing is asked of the server until it is needed. */
export class InfluxHistory implements History {
  private readonly closing = new AbortController();
  private readonly retention: Retention;

  constructor(
    private readonly target: InfluxTarget,
    historyDays: number,
    private readonly logger: Logger,
  ) {
    this.retention = new Retention(historyDays);
    setMaxListeners(0, this.closing.signal);
  }

  async write(rows: HistoryRows[]): Promise<void> {
    const points = rows.flatMap(toInfluxPoints);
    for (let start = 0; start < points.length; start += POINTS_PER_WRITE) {
      const batch = points.slice(start, start + POINTS_PER_WRITE);
      await this.writeBatch(batch)
        .catch(async (error) => {
          if (statusOf(error) !== NOT_FOUND) throw error;
          await this.createDatabase();
          await this.writeBatch(batch);
        })
        .catch(unavailable);
    }
    // The next deletion makes up for one that fails.
    await this.prune(rows).catch((error) => this.logger.warn({ reason: error.message }, 'Old history was not removed'));
  }

  async query(query: HistoryQuery): Promise<Point[]> {
    const measurement = measurementNamed(query.measurement);
    if (!measurement || query.fromMs >= query.toMs || (query.tag && !measurement.tag)) return [];
    // LIMIT applies to each series, so a reply could hold hundreds of times the limit if it were not counted first.
    const [counted] = await this.run(countFor(measurement, query));
    if (counted?.values[0].slice(1).some((count) => Number(count) > MAX_HISTORY_ROWS)) throw tooManyRows();
    return (await this.run(statementFor(measurement, query))).flatMap((series) => pointsOf(measurement, series));
  }

  async close(): Promise<void> {
    this.closing.abort();
  }

  private async writeBatch(points: IPoint[]): Promise<void> {
    try {
      await this.request((client) => client.writePoints(points));
    } catch (error) {
      const status = statusOf(error) ?? 0;
      const { message } = error as Error;
      if (status !== TOO_LARGE && !(REFUSED.includes(status) && BLAMES_A_LINE.test(message))) throw error;
      // InfluxDB 1 and 2 store the other lines and say so. InfluxDB 3 stores none, so the bad ones are found by halving.
      if (points.length === 1 || /partial write: /.test(message)) {
        this.logger.error({ reason: message }, 'InfluxDB refused rows of history, which are left out');
        return;
      }
      const half = Math.ceil(points.length / 2);
      await this.writeBatch(points.slice(0, half));
      await this.writeBatch(points.slice(half));
    }
  }

  private async prune(written: HistoryRows[]): Promise<void> {
    const deletions = this.retention.deletionsAfter(written);
    if (deletions.length === 0 || !(await this.request(hasOwnPolicy))) return;
    for (const deletion of deletions) await this.run(deletion, 'POST');
  }

  private async createDatabase(): Promise<void> {
    const { database } = this.target;
    await this.request((client) =>
      client.query(`CREATE DATABASE "${database}" WITH NAME "${OWN_POLICY}"`, { method: 'POST' }),
    ).catch((error) => {
      throw new Error(`it has no database "${database}", and would not create it: ${error.message}`);
    });
  }

  private async run({ text, placeholders }: Statement, method: 'GET' | 'POST' = 'GET'): Promise<Series[]> {
    const reply: { results: { error?: string; series?: Series[] }[] } = await this.request((client) =>
      client.queryRaw(text, { placeholders, precision: 'u', method }),
    ).catch(unavailable);
    const [{ error, series = [] }] = reply.results;
    // The first write creates the database.
    if (error && !error.startsWith('database not found')) unavailable(new Error(error));
    return series;
  }

  private request<Result>(send: (client: InfluxDB) => Promise<Result>): Promise<Result> {
    return request(this.target, this.closing.signal, send);
  }
}

function unavailable(error: Error): never {
  throw error instanceof Unavailable ? error : new Unavailable(`InfluxDB cannot be used: ${error.message.trim()}`);
}
