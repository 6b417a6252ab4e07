-- The API of Boresight's game modes, for editors. With luau-lsp, add this file to `luau-lsp.types.definitionFiles`.

-- "all", "team", "owner", "sight", "nobody", or a team's name.
export type Audience = string | Team | Player
-- A number, a text, a boolean or nil.
export type Value = any

export type Hit = { victim: Player, attacker: Player, weapon: string, part: string, damage: number, from: vector }
export type MenuItem = { label: string, message: string, enabled: boolean?, bots: boolean? }
export type RayEnd = { position: vector, player: Player?, entity: Entity? }

export type EntityOptions = {
    kind: string,
    position: vector,
    label: string?,
    team: (string | Team)?,
    radius: number?,
    shootable: boolean?,
    use_time: number?,
    audience: Audience?,
}

export type GoalOptions = {
    label: string?,
    action: string?,
    radius: number?,
    priority: number?,
    weight: number?,
    audience: Audience?,
}

declare extern type Player with
    name: string
    identity: string
    data: { [any]: any }
    present: boolean
    alive: boolean
    position: vector
    eye: vector
    direction: vector
    weapon: string
    weapons: { string }
    kills: number
    deaths: number
    team: string?
    health: number
    score: number
    speed: number
    frozen: boolean
    disarmed: boolean
    function spawn(self, place: (vector | string | Team)?): ()
    function despawn(self): ()
    function teleport(self, position: vector): ()
    function push(self, velocity: vector): ()
    function hurt(self, damage: number, attacker: Player?): ()
    function heal(self, amount: number): number
    function equip(self, weapons: { string }): ()
    function give(self, weapon: string): ()
    function take(self, weapon: string): ()
    function ammo(self, weapon: string): (number?, number?)
    function set_ammo(self, weapon: string, rounds: number, reserve: number?): ()
    function carried(self): { Entity }
    function menu(self, items: { MenuItem }): ()
    function set(self, name: string, value: Value, audience: Audience?): ()
    function get(self, name: string): Value
end

declare extern type Entity with
    kind: string
    data: { [any]: any }
    exists: boolean
    carrier: Player?
    position: vector
    label: string
    team: string?
    radius: number
    shootable: boolean
    use_time: number?
    function attach(self, carrier: Player): ()
    function drop(self): ()
    function move(self, to: vector, seconds: number): ()
    function show(self, audience: Audience): ()
    function remove(self): ()
    function players(self): { Player }
    function set(self, name: string, value: Value, audience: Audience?): ()
    function get(self, name: string): Value
end

declare extern type Team with
    name: string
    score: number
    function players(self): { Player }
    function set(self, name: string, value: Value, audience: Audience?): ()
    function get(self, name: string): Value
end

declare extern type Zone with
    name: string
    min: vector
    max: vector
    position: vector
    function players(self): { Player }
    function contains(self, player: Player): boolean
end

declare extern type Mover with
    name: string
    openness: number
    function open(self): ()
    function close(self): ()
end

declare extern type Goal with
    label: string
    radius: number
    priority: number
    weight: number
    function remove(self): ()
end

declare extern type Timer with
    function cancel(self): ()
end

declare extern type Game with
    settings: { [string]: any }
    rules: { health: number, respawn_s: number, score_limit: number, time_limit_s: number }
    phase: string
    time: number
    time_left: number?
    level: { name: string, min: vector, max: vector }
    function on(self, event: string, handler: (...any) -> ...any): ()
    function after(self, seconds: number, callback: () -> ()): Timer
    function every(self, seconds: number, callback: () -> ()): Timer
    function teams(self, names: { string }): ()
    function team(self, name: string): Team
    function players(self): { Player }
    function auto_respawn(self, seconds: number | false): ()
    function clear(self): ()
    function set_phase(self, name: string, seconds: number?, on_end: (() -> ())?): ()
    function finish(self, winner: (Player | Team | string)?): ()
    function zone(self, name: string): Zone
    function marker(self, name: string): vector
    function mover(self, name: string): Mover
    function zones(self, prefix: string?): { Zone }
    function markers(self, prefix: string?): ({ vector }, { string })
    function spawn_points(self, team: (string | Team)?): { vector }
    function ground(self, near: vector): vector?
    function create(self, options: EntityOptions): Entity
    function entities(self, kind: string?): { Entity }
    function goal(self, target: Zone | Entity | Player | vector, options: GoalOptions?): Goal
    function ray(self, from: vector, to: vector, ignored: Player?): RayEnd?
    function set(self, name: string, value: Value, audience: Audience?): ()
    function get(self, name: string): Value
    function columns(self, names: { string }): ()
    function announce(self, text: string, audience: Audience?): ()
    function record(self, name: string, data: any): ()
    function reset_scores(self): ()
end

declare game: Game
