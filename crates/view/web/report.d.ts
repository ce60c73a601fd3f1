// The JSON of `Report` in src/report/document.rs. Times are in RFC 3339.

export type Standing = "Troubled" | "Pending" | "Terminating" | "Ready" | "Hibernated" | "Gone";

export interface Report {
  at: string;
  since: string;
  scope: string;
  notes: string[];
  clusters: Cluster[];
  /** Absent if the history could not be read. */
  incidents?: Incident[];
  expiring: Expiring[];
  serviceLevels?: ServiceLevels;
}

export interface Cluster {
  name: string;
  namespace: string;
  provider: string;
  region: string;
  standing: Standing;
  shoot?: string;
  seed?: string;
  created?: string;
  activity?: string;
  steps?: Step[];
  failingChecks?: string[];
  upkeep?: string[];
  versions?: Version[];
  diagnoses?: Diagnosis[];
}

export interface Step {
  name: string;
  state: string;
  seconds: number | null;
  cause: string | null;
}

export interface Version {
  component: string;
  pool?: string;
  version: string;
  classification?: string;
  expiresAt?: string;
}

export interface Diagnosis {
  cause: string;
  owner: string;
  retry?: string;
  field?: string;
  summary: string;
  evidence?: string;
  remedy?: string;
}

export interface Incident extends Diagnosis {
  runtime: string;
  namespace: string;
  operation: string;
  step?: string;
  since: string;
  until?: string;
  outcome: string;
}

export interface Expiring {
  component: string;
  version: string;
  expiresAt: string;
  runtimes: { namespace: string; name: string }[];
}

export interface ServiceLevels {
  creates: Share;
  runningSeconds: Share;
  createSeconds: Spread | null;
  operations: Operation[];
}

export interface Share {
  good: number;
  total: number;
}

export interface Spread {
  median: number;
  p95: number;
}

export interface Operation {
  operation: string;
  incidents: number;
  owners: Record<string, number>;
  recoverySeconds: Spread | null;
}

/** A cluster with its incidents, the latest first. */
export interface Entry extends Cluster {
  incidents: Incident[];
  searchText?: string;
}

/** Narrows the list of clusters to those that pass `test`. */
export type Narrow = (label: string, test: (entry: Entry) => boolean) => void;
