// What the routes below api/page/ answer. Only the type checker reads this file.

type Outcome = "pass" | "fail" | "unknown";

interface VersionName {
  version: number;
  platform: string;
  plan_class: string;
}

interface PlanClass {
  name: string;
  resource: string;
  faulty: boolean;
  requirements: { tag: string; text: string }[];
}

interface App {
  name: string;
  friendly_name: string;
  versions: (VersionName & { beta: boolean; offered: boolean })[];
}

interface Project {
  name: string;
  platforms: string[];
  apps: App[];
  classes: PlanClass[];
  has_admin_token: boolean;
}

interface Driver {
  maker: string;
  platform: string;
  device: string;
  opencl_version: string | null;
  driver_version: string;
  memory: number | null;
  compute_units: number | null;
  measured_flops: number | null;
  available: boolean;
  hidden: boolean;
  verified: boolean | null;
  failed_step: string | null;
  error: string;
  build_log: string;
  extensions: string;
}

interface GpuName {
  name: string;
  resource: string;
  count: number;
}

interface Gpu extends GpuName {
  memory: number | null;
  peak_flops: number | null;
  cuda: {
    cuda_version: number | null;
    driver_number: number | null;
    driver_version: string;
    compute_capability: string | null;
  } | null;
  cal_version: string;
  metal_level: number | null;
  drivers: Driver[];
}

interface Machine {
  source: string;
  platforms: string[];
  os_name: string;
  os_version: string;
  memory: number | null;
  client_version: string | null;
  virtualbox_version: string;
  docker_version: string;
  cpu: {
    name: string;
    count: number | null;
    physical_cores: number | null;
    fpops: number | null;
    features: string;
    drivers: Driver[];
  };
  gpus: Gpu[];
  broken_drivers: { icd: string; status: string; detail: string }[];
  remarks: string[];
}

interface Reason {
  tag: string;
  message: string;
}

interface Sent extends VersionName {
  avg_ncpus: number;
  gpu_usage: number;
  projected_flops: number;
  cmdline: string;
  devices: string[];
  opencl_driver?: string;
}

type AppSelection = {
  app: string;
  resource: string;
  outcome: Outcome;
  losers: (VersionName & { outcome: Outcome; reasons: Reason[] })[];
} & (Sent | { version: null; reasons: Reason[]; way_out?: string });

interface Finding {
  tag: string;
  subject: string;
  need: string;
  have: string;
  outcome: Outcome;
}

interface Verdict {
  name: string;
  outcome: Outcome;
  reason: string;
  findings: Finding[];
  devices: { name: string; outcome: Outcome; chosen: boolean; findings: Finding[] }[];
  repairs: string[];
  way_out: string;
}

interface Judgement {
  machine: Machine;
  selections: AppSelection[];
  assumed: Reason[];
  verdicts: Verdict[];
}

interface TrialSubject extends VersionName {
  app: string;
  device: string;
  driver: string;
  driver_version: string;
}

interface Trial extends TrialSubject {
  time: number;
  state: "pending" | "succeeded" | "failed" | "inconclusive";
  exit_status: number;
  measured_flops: number | null;
  detail: string;
}

interface HostHistory {
  id: number;
  synthetic: boolean;
  imported: boolean;
  network: string;
  first_seen: number;
  last_seen: number;
  told: (VersionName & { app: string; resource: string; reason: string })[];
  trials: Trial[];
}

interface HostRow {
  id: number;
  source: string;
  synthetic: boolean;
  os_name: string;
  cpu: string;
  gpus: GpuName[];
  last_seen: number;
}

interface HostPage {
  page: number;
  page_size: number;
  total: number;
  total_is_exact: boolean;
  hosts: HostRow[];
}

interface Survey<Answer> {
  answer: Answer | null;
  refining: boolean;
  progress: number;
  age_seconds: number;
}

interface Extent {
  hosts: number;
  examined: number;
  synthetic: number;
  unreadable: number;
  estimate: boolean;
}

interface Amount {
  hosts: number;
  flops: number;
}

interface Count {
  label: string;
  hosts: number;
}

interface SampleHost {
  id: number;
  description: string;
}

interface Census extends Extent {
  cpu_flops: number;
  gpu_flops: number;
  sources: Count[];
  systems: Count[];
  platforms: Count[];
  cpu_vendors: Count[];
  gpu_vendors: Count[];
  gpu_models: Count[];
  opencl_versions: Count[];
  gpu_drivers: Count[];
  cpu_drivers: Count[];
  failed_proofs: Count[];
  failed_drivers: Count[];
}

interface FunnelStep {
  tag: string;
  text: string;
  refused: number;
  unknown: number;
  remaining: number;
}

interface ClassCoverage {
  name: string;
  resource: string;
  fault: string;
  reached: Amount;
  unknown: number;
  refused: number;
  funnel: FunnelStep[];
}

interface VersionCoverage extends VersionName {
  fault: string;
  able: Amount;
  chosen: Amount;
  unknown: number;
  needs: FunnelStep[];
}

interface Gap extends Amount {
  resource: string;
  kind: "no_build" | "refused" | "no_driver";
  summary: string;
  idle_hosts: number;
  platforms: Count[];
  models: Count[];
  samples: SampleHost[];
}

interface Coverage extends Extent {
  flops: number;
  served: Amount;
  unknown: number;
  unserved: number;
  classes: ClassCoverage[];
  apps: { name: string; served: Amount; unknown: number; versions: VersionCoverage[] }[];
  refusals: { plan_class: string; text: string; hosts: number; only_obstacle: number }[];
  gaps: Gap[];
  faults: string[];
}

interface Failures {
  successes: number;
  failures: number;
  worst: (TrialSubject & { successes: number; failures: number; failing_hosts: number })[];
  exclusions: {
    plan_class: string;
    device: string;
    driver: string;
    first_driver: string;
    last_driver: string;
    failing_hosts: number;
    working_hosts: number;
    accounts: number;
    addresses: number;
    xml: string;
  }[];
}

type Effect = "lost" | "gained" | "changed" | "unknown";

interface Change extends Amount {
  effect: Effect;
  app: string;
  resource: string;
  before: string;
  after: string;
  cause: string;
  samples: SampleHost[];
}

interface Diff extends Extent, Record<Effect, number> {
  compares_versions: boolean;
  unaffected: number;
  changes: Change[];
  new_faults: string[];
}

interface LintFinding {
  line: number;
  severity: "error" | "warning";
  message: string;
  fix: string;
}

type Content = Node | string | null | undefined | false | Content[];

/** What a view is given. `signal` aborts when the user goes elsewhere. */
interface Visit {
  project: Project;
  /** What follows the view's own name in the address, such as a host's id. */
  subject: string;
  query: URLSearchParams;
  signal: AbortSignal;
}
