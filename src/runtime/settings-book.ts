import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { maskTarget, type Target } from '../../streams/alerts/target.js';
import { InputError } from '../../streams/model/input-error.js';
import type { AuditEntry, Issued, Outcome } from '../../streams/model/messages.js';
import type { Config } from '../config/schema.js';
import { mergeLayers, type SettingsLayer, settingsFor } from '../config/settings.js';
import { type Placement, Placements } from './placements.js';
import type { SettingsInForce } from './runner.js';

export const TOKEN_ROLES = ['viewer', 'operator', 'ingest', 'admin'] as const;
export type TokenRole = (typeof TOKEN_ROLES)[number];

export interface Grant {
  name: string;
  role: TokenRole;
  /** Absent for all structures. */
  structures?: string[];
}

/** `checkedAt` is the revision that a patch was found valid on. On a later one it is refused. */
export type SettingsChange =
  | { action: 'settings.change'; structure: string; patch: SettingsLayer; checkedAt?: number }
  | { action: 'settings.rollback'; structure: string; revision: number; checkedAt?: number }
  | { action: 'token.create'; grant: Grant; hash: string }
  | { action: 'token.revoke'; name: string }
  | { action: 'target.set'; target: Target }
  | { action: 'target.delete'; id: string }
  /** These bracket the records of a restore. */
  | { action: 'restore.start' | 'restore.end' }
  /** `lastDataMs` is the end of the structure's data, as the sender knew it. */
  | { action: 'file.place'; structure: string; placement: Placement; lastDataMs?: number };

export type SettingsCommand = SettingsChange & { issued: Issued };

export interface Revision extends Omit<Issued, 'id'> {
  revision: number;
  /** What operators have laid over the config. */
  overrides: SettingsLayer;
}

export function hashToken(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

/** Settings, tokens, targets and file placements, as the commands of the settings topic leave them. */
export class SettingsBook {
  readonly placements = new Placements();
  private readonly revisions = new Map<string, Revision[]>();
  private readonly resolved = new Map<string, SettingsInForce>();
  /** Shared by all structures with no settings of their own, so that asking about an id stores nothing. */
  private byDefault?: SettingsInForce;
  private readonly grantsByHash = new Map<string, Grant>();
  private readonly targetsById = new Map<string, Target>();
  private readonly applied = new Set<string>();
  /** A count, since a backup holds the brackets of earlier restores. */
  private unfinishedRestores = 0;

  constructor(readonly config: Pick<Config, 'defaults' | 'structures'>) {}

  inForce(structure: string): SettingsInForce {
    const known = this.resolved.get(structure);
    if (known) return known;
    const { revision = 0, overrides } = this.history(structure).at(-1) ?? {};
    if (!overrides && !Object.hasOwn(this.config.structures, structure)) {
      this.byDefault ??= { revision, settings: settingsFor(this.config, structure) };
      return this.byDefault;
    }
    const inForce = { revision, settings: settingsFor(this.config, structure, overrides) };
    this.resolved.set(structure, inForce);
    return inForce;
  }

  /** An edit of the config can leave operators' stored changes invalid, as when it drops a section that they add to. */
  checkAgainstConfig(): void {
    for (const structure of this.revisions.keys()) {
      try {
        this.inForce(structure);
      } catch (error) {
        throw new InputError(
          `The config does not fit the stored settings of ${structure}. ${(error as Error).message}`,
        );
      }
    }
  }

  /** A structure whose baseline was not restored would learn a new one, and take any damage for normal. */
  checkRestored(): void {
    if (this.unfinishedRestores === 0) return;
    throw new InputError(
      'A restore into this service has not finished. If it was cut short, restore into a new data folder, or new Kafka topics.',
    );
  }

  history(structure: string): readonly Revision[] {
    return this.revisions.get(structure) ?? [];
  }

  /** The overrides that a change would leave, or undefined if it names no revision. */
  overridesAfter(change: Extract<SettingsChange, { action: `settings.${string}` }>): SettingsLayer | undefined {
    const history = this.history(change.structure);
    if (change.action === 'settings.change') return mergeLayers(history.at(-1)?.overrides ?? {}, change.patch);
    return change.revision === 0 ? {} : history[change.revision - 1]?.overrides;
  }

  grantOf(token: string): Grant | undefined {
    return this.grantsByHash.get(hashToken(token));
  }

  grants(): Grant[] {
    return [...this.grantsByHash.values()];
  }

  targets(): Target[] {
    return [...this.targetsById.values()];
  }

  /** Gives the audit entry, unless the command is a repeat or changed nothing that people audit. */
  apply(command: SettingsCommand): AuditEntry | undefined {
    if (this.applied.has(command.issued.id)) return undefined;
    this.applied.add(command.issued.id);
    const outcome = this.outcomeOf(command);
    const structure = 'structure' in command ? command.structure : undefined;
    return outcome && { ...command.issued, action: command.action, structure, ...outcome };
  }

  private outcomeOf(command: SettingsCommand): (Outcome & { target?: string }) | undefined {
    switch (command.action) {
      case 'settings.change':
      case 'settings.rollback':
        return this.revise(command);
      case 'token.create':
        return this.createToken(command.grant, command.hash);
      case 'token.revoke':
        return this.revokeToken(command.name);
      case 'target.set':
        return this.setTarget(command.target.id, command.target);
      case 'target.delete':
        return this.setTarget(command.id, undefined);
      case 'restore.start':
      case 'restore.end':
        this.unfinishedRestores += command.action === 'restore.start' ? 1 : -1;
        return undefined;
      case 'file.place':
        this.placements.place(command);
        return undefined;
    }
  }

  private revise(command: SettingsCommand & { action: `settings.${string}` }): Outcome | undefined {
    const { structure, issued } = command;
    const history = this.history(structure);
    const before = history.at(-1)?.overrides ?? {};
    const overrides = this.overridesAfter(command);
    if (!overrides) return { refused: 'There is no such revision.' };
    if (isDeepStrictEqual(overrides, before)) return undefined;
    if (command.action === 'settings.change' && command.checkedAt !== history.length) {
      return { refused: 'Someone else changed the settings at the same moment. Try again.' };
    }
    const { by, atMs, comment } = issued;
    this.revisions.set(structure, [...history, { revision: history.length + 1, overrides, by, atMs, comment }]);
    this.resolved.delete(structure);
    return { before, after: overrides };
  }

  private createToken(grant: Grant, hash: string): Outcome & { target: string } {
    const target = grant.name;
    if (this.grants().some(({ name }) => name === target)) return { target, refused: 'A token has that name already.' };
    this.grantsByHash.set(hash, grant);
    return { target, after: grant };
  }

  private revokeToken(target: string): Outcome & { target: string } {
    const entry = [...this.grantsByHash].find(([, { name }]) => name === target);
    if (!entry) return { target, refused: 'There is no token of that name.' };
    this.grantsByHash.delete(entry[0]);
    return { target, before: entry[1] };
  }

  private setTarget(id: string, target: Target | undefined): Outcome & { target: string } {
    const before = this.targetsById.get(id);
    if (!before && !target) return { target: id, refused: 'There is no target of that name.' };
    if (target) this.targetsById.set(id, target);
    else this.targetsById.delete(id);
    return { target: id, before: before && maskTarget(before), after: target && maskTarget(target) };
  }
}
