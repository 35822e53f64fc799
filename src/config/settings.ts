import mergePatch from 'json-merge-patch';
import { parseInput } from '../../streams/model/payloads.js';
import { type StructureSettings, structureSettings } from '../../streams/model/settings/index.js';
import type { Config } from './schema.js';

export type SettingsLayer = Record<string, unknown>;
type Layers = Pick<Config, 'defaults' | 'structures'>;

/** Lays each layer over those before it, as a JSON merge patch: null removes a key. */
export function mergeLayers(...layers: SettingsLayer[]): SettingsLayer {
  return layers.reduce((merged, layer) => mergePatch.apply(merged, structuredClone(layer)), {});
}

export function configuredLayer({ defaults, structures }: Layers, structure: string): SettingsLayer {
  return mergeLayers(defaults, Object.hasOwn(structures, structure) ? structures[structure] : {});
}

/** The config's defaults, then its entry for the structure, then what operators have changed. */
export function settingsFor(config: Layers, structure: string, overrides: SettingsLayer = {}): StructureSettings {
  return parseInput(structureSettings, mergeLayers(configuredLayer(config, structure), overrides));
}
