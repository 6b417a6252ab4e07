// The page's data, as the Rust files one folder up write it, and as scene.js unpacks it.

type Vector = number[];
type Pen = CanvasRenderingContext2D;
type Team = "red" | "blue" | "green" | "yellow";

interface Timed { time: number }
interface Moment { source: number; start_s: number; end_s: number }

interface Finding {
  check: string;
  verdict: string;
  reason: string;
  false_alarm_rate: number | null;
  encounters_to_decide: number | null;
  moments: Moment[];
}

interface Player {
  id: string;
  name: string;
  verdict: string;
  unusual: boolean;
  false_alarm_rate: number | null;
  findings: Finding[];
  measures: Finding[];
  not_checked: string[];
  files: number;
  shots: number;
  hits: number;
  reported: number;
}

interface Mark { time_s: number; path: Vector[] }
type Pictures = Record<string, Mark[] | undefined>;

/** `stance` holds the feet, the yaw and the crouch. */
interface Figure { stance: Vector; team: number; ends_cm?: Vector[] }
interface Bone { part: string; radius_m: number; standing: Vector[]; crouched: Vector[] }
interface Pose extends Timed { feet: Vector; yaw: number; pitch: number; life: number; crouch: number; eye_m: number; health: number; team: number }
interface Look extends Timed { yaw: number; pitch: number; enemy: number; enemyYaw: number; enemyPitch: number }

interface Shot extends Timed {
  number: number;
  eye: Vector;
  aim: Vector;
  pellets: Vector[];
  reach_m: number;
  distance_m: number | null;
  bodies: Figure[];
  hit: boolean;
  weapon: string;
  outcome: string;
  enemy: string | null;
  error_deg: number | null;
}

interface Track { id: string; name: string; poses: Pose[]; looks: Look[]; shots: Shot[] }
interface Standing extends Timed { phase: string; clock_s: number | null; scores: [string, Team | null, number][] }
interface Round extends Timed { number: number; end_s: number; winner: string | null; team: Team | null }
interface Kill extends Timed { killer: string | null; victim: string; how: string }
interface EntityState extends Timed { label: string | null; team: Team | null; carrier: string | null; way: [number, Vector][] }
interface Travel { slide: Vector; hinge: Vector; axis: Vector; angle_deg: number }

/** Three numbers a corner, and three corners a triangle. */
type Corners = Float32Array;
interface Mover extends Travel { corners: Corners; shares: (Timed & { share: number })[] }

interface SceneBase {
  source: number;
  start_s: number | null;
  end_s: number;
  is_whole: boolean;
  bounds: Vector[];
  bones: Bone[];
  zones: { name: string; corners: Vector[] }[];
  clouds: { centre: Vector; radius_m: number; start_s: number; end_s: number }[];
  standings: Standing[];
  rounds: Round[];
  kills: Kill[];
  lines: (Timed & { text: string })[];
  entities: Record<string, EntityState[]>;
  result: string | null;
  pictures: Record<string, Pictures | undefined>;
  honest: [string, Pictures][];
}

interface PackedScene extends SceneBase {
  corners_cm: number[];
  movers: (Travel & { corners_cm: number[]; shares: number[] })[];
  tracks: { id: string; name: string; poses: number[]; looks: number[]; shots: (Omit<Shot, "time"> & { ms: number })[] }[];
}

interface Scene extends SceneBase {
  start_s: number;
  corners: Corners;
  movers: Mover[];
  tracks: Track[];
  trackById: Map<string, Track>;
  /** The floor plans that have been drawn, by the height of their cut. */
  plans: Map<number, HTMLCanvasElement>;
}

interface Page {
  players: Player[];
  sources: string[];
  problems: { source: string; message: string }[];
  scenes: PackedScene[];
  from_s: number;
  honest_bot: Pictures;
}

/** `zoom` is the focal length over the picture's height. */
interface Camera { eye: Vector; yaw: number; pitch: number; zoom: number }

type Backdrop = (pen: Pen, place: (point: Vector) => Vector) => void;
interface Axis { label: string; range?: Vector }
interface Plot { x: Axis; y: Axis; hint: string; backdrop?: Backdrop }
