// What the routes below api/page/ answer. Only the type checker reads this file.

type Outcome = "pass" | "fail" | "unknown";

interface VersionName {
  version: number;
  platform: string;
  plan_class: string;
}

interface Requirement {
  tag: string;
  text: string;
}

interface PlanClass {
  name: string;
  resource: string;
  faulty: boolean;
  requirements: Requirement[];
}

interface App {
  name: string;
  friendly_name: string;
  versions: (VersionName & {
    beta: boolean;
    offered: boolean;
    requirements: Requirement[];
    min_client: string | null;
    max_client: string | null;
    download_bytes: number;
    rollout_percent: number | null;
    halted: boolean;
  })[];
}

interface Project {
  name: string;
  platforms: string[];
  apps: App[];
  classes: PlanClass[];
  has_admin_token: boolean;
  is_gateway: boolean;
  offers_survey: boolean;
}

interface Halt extends VersionName {
  app: string;
  since: number;
  reason: string;
}

interface GatewayStatus {
  status: string;
  steering: boolean;
  upstream_up: boolean;
  upstream_failure: string;
  store_up: boolean;
  drift: string[];
  disagreements: { app: string; version: string; jobs: number; last: number }[];
}

interface Status {
  folder: string;
  store: string;
  /** Null while the store is down. */
  hosts: number | null;
  reloads: number;
  refused_edit: string;
  waiting_versions: number;
  boinc_db_failing: boolean;
  halts: Halt[];
  gateway: GatewayStatus | null;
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
  measured_is_lower_bound: boolean;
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
  boinc_numbers: number[];
  unused: boolean;
  excluded_apps: string[];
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
  surveyed: boolean;
  libraries: { name: string; found: boolean }[];
  findings: {
    code: string;
    title: string;
    message: string;
    advice: string;
    command: string;
    resources: string[];
  }[];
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
  undecided?: true;
  /** What it is without the draft, if that differs. The page adds this. */
  was?: AppSelection;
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

interface Diagnostic {
  line: number;
  message: string;
}

interface PasteJudgement extends Judgement {
  notes: Diagnostic[];
}

interface Prospects {
  mode: "steer" | "watch";
  may_be_sent: (VersionName & { app: string })[] | null;
  refusals: { message: string }[];
  unrefused: string[];
}

interface StoredJudgement extends Judgement {
  history: HostHistory;
  gateway?: Prospects;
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
  is_real_job: boolean;
  invalid: boolean;
  forgiven: boolean;
  not_started: boolean;
  not_downloaded: boolean;
}

interface HostHistory {
  id: number;
  boinc_id: number;
  synthetic: boolean;
  imported: boolean;
  network: string;
  first_seen: number;
  last_seen: number;
  told: (VersionName & { app: string; resource: string; reason: string })[];
  trials: Trial[];
}

interface HostRow {
  boinc_id: number;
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

interface Bulletin<Answer> {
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

/** The query that names the hosts behind a count. */
type Group = { of: string } & Record<string, string | number>;

interface HostGroup extends Extent {
  total: number;
  listed: number;
  page: number;
  page_size: number;
  rows: HostRow[];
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

type CensusChart = {
  [Key in keyof Census]: Census[Key] extends Count[] ? Key : never;
}[keyof Census];

interface FleetFindings extends Extent {
  surveyed_hosts: number;
  hosts_with_findings: number;
  findings: { code: string; title: string; hosts: number; gain: Amount; estimated_hosts: number }[];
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
  refusals: {
    plan_class: string;
    text: string;
    hosts: number;
    only_obstacle: number;
  }[];
  gaps: Gap[];
  faults: string[];
}

interface Failures {
  successes: number;
  failures: number;
  worst: (TrialSubject & { successes: number; failures: number; failing_hosts: number })[];
  causes: FailureCause[];
}

interface FailureCause {
  name: string;
  blame: "hosts" | "build" | "unknown";
  summary: string;
  advice: string;
  example: string;
  failing_hosts: number;
  accounts: number;
  addresses: number;
  instruction: string;
  paste: string;
  then: string;
  refused_hosts: number;
  left_without: number;
  working_hosts: number;
  working_elsewhere: number;
}

interface RunFigures {
  succeeded: number;
  failed: number;
  inconclusive: number;
  flops?: number | null;
}

interface FailureGroup {
  kind: string;
  subject: string;
  text: string;
  runs: number;
  hosts: number;
  refused_now: number;
  example: string;
}

interface Rivalry extends VersionName {
  app: string;
  of_real_jobs: boolean;
  hosts: number;
  faster_on: number;
  speed_ratio: number;
}

interface VersionFigures extends VersionName {
  app: string;
  state: "live" | "rollout" | "halted" | "retired";
  rollout_percent: number | null;
  chosen: number;
  hosts: number;
  failing_hosts: number;
  success_rate: number | null;
  trials: RunFigures;
  jobs: RunFigures;
  failures: FailureGroup[];
  rivals: Rivalry[];
}

interface VersionsReport extends Extent {
  versions: VersionFigures[];
}

interface Rollouts {
  evidence: (VersionName & { app: string; text: string })[];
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
  severity: "error" | "warning" | "note";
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
  /** Only the admins' views get it. */
  status?: Status;
}
