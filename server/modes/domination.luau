-- Domination: take points by standing on them. Each point scores for its team every second.
-- The level needs zones whose names begin with "point_".

local TARGET: number = game.settings.target or 200
local CAPTURE_S: number = game.settings.capture_s or 3
local TEAMS: { string } = game.settings.teams or { "red", "blue" }
local CHECK_S = 0.25

type Point = {
    name: string,
    zone: Zone,
    banner: Entity,
    goals: { [string]: Goal },
    taker: string?,
    progress_s: number,
}

game:teams(TEAMS)
game:auto_respawn(game.settings.respawn_s or 4)
game:columns({ "score" })

local points: { Point } = {}
for _, zone in game:zones("point_") do
    local name = zone.name:sub(#"point_" + 1):upper()
    local goals = {}
    for _, team in TEAMS do
        goals[team] = game:goal(zone, { label = `Take {name}`, audience = team, weight = 4 })
    end
    local banner = game:create({ kind = "banner", position = zone.position, audience = "all" })
    table.insert(points, { name = name, zone = zone, banner = banner, goals = goals, progress_s = 0 })
end
assert(#points > 0, `the level "{game.level.name}" has no zone whose name begins with "point_"`)

-- The team that stands on a point with no enemy there.
local function sole_team(point: Point): string?
    local sole = nil
    for _, player in point.zone:players() do
        if sole ~= nil and sole ~= player.team then
            return nil
        end
        sole = player.team
    end
    return sole
end

local function capture(point: Point, owner: string)
    point.banner.team = owner
    for _, team in TEAMS do
        point.goals[team].label = if team == owner then `Defend {point.name}` else `Take {point.name}`
        point.goals[team].weight = if team == owner then 1 else 4
    end
    for _, player in point.zone:players() do
        player.score += 1
    end
    game:set(point.name, owner)
    game:announce(`{owner} has taken {point.name}`)
    game:record("point_captured", { point = point.zone, team = owner, players = point.zone:players() })
end

game:every(CHECK_S, function()
    for _, point in points do
        local taker = sole_team(point)
        point.progress_s = if taker == point.taker then point.progress_s + CHECK_S else 0
        point.taker = taker
        if taker ~= nil and taker ~= point.banner.team and point.progress_s >= CAPTURE_S then
            capture(point, taker)
        end
    end
end)

game:every(1, function()
    for _, point in points do
        local owner = point.banner.team
        if owner ~= nil then
            game:team(owner).score += 1
        end
    end

    -- A tie at the target is played out.
    local leader, best = nil, TARGET - 1
    for _, team in TEAMS do
        local score = game:team(team).score
        if score >= best then
            leader, best = if score > best then team else nil, score
        end
    end
    if leader ~= nil then
        game:finish(leader)
    end
end)
