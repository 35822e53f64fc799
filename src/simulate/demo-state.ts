export const INJECTIONS = ['crack', 'pad', 'fault'] as const;

/** What was done to a simulated structure. It is the reply to `POST /structures/{id}/inject`. */
export interface Injection {
  structure: string;
  type: (typeof INJECTIONS)[number];
  atMs: number;
  description: string;
  channel?: string;
  positionM?: number;
}

/** The reply to `GET /demo`. */
export interface DemoState {
  structures: { id: string; gauges: string[]; injections: Injection['type'][] }[];
  injected: Injection[];
  /** Simulated seconds a second. The clock runs fast after an injection, so that nobody waits for its alert. */
  speed: number;
}
