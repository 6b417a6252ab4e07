-- Capture the flag: bring the enemy's flag to your own, while that is at home.
-- The level needs the markers "flag_red" and "flag_blue". Each marker that begins with "health" has a health pack.

local CAPTURES: number = game.settings.captures or 3
local RETURN_S: number = game.settings.return_s or 20
local PACK_HEALTH: number = game.settings.pack_health or 50
local PACK_RESPAWN_S: number = game.settings.pack_respawn_s or 20
local ENEMY = { red = "blue", blue = "red" }

type Flag = {
    team: string,
    home: vector,
    entity: Entity,
    is_home: boolean,
    goals: { Goal },
    return_timer: Timer?,
}

game:teams({ "red", "blue" })
game:auto_respawn(game.settings.respawn_s or 6)
game:columns({ "score" })

local flags: { [string]: Flag } = {}

-- Tells both teams what to do about a flag, wherever it now is.
local function show(flag: Flag, state: string)
    for _, goal in flag.goals do
        goal:remove()
    end
    if flag.return_timer then
        flag.return_timer:cancel()
    end
    flag.is_home = state == "home"
    game:set(`{flag.team} flag`, state)

    local enemy = ENEMY[flag.team]
    local carrier = flag.entity.carrier
    flag.goals = {
        if flag.is_home
            then game:goal(flag.home, { label = "Defend", audience = flag.team, radius = 6 })
            else game:goal(flag.entity, { label = "Recover", audience = flag.team, weight = 6 }),
        game:goal(flag.entity, { label = if carrier then "Escort" else "Take", audience = enemy, weight = 5 }),
    }
    if carrier then
        local options: GoalOptions = { label = "Bring it home", action = "touch", audience = carrier, priority = 2 }
        table.insert(flag.goals, game:goal(game:marker(`flag_{enemy}`), options))
    end
end

local function send_home(flag: Flag)
    flag.entity.position = flag.home
    show(flag, "home")
end

for _, team in { "red", "blue" } do
    local home = game:marker(`flag_{team}`)
    local entity = game:create({ kind = "flag", position = home, team = team, radius = 0.6, audience = "all" })
    flags[team] = { team = team, home = home, entity = entity, is_home = true, goals = {} }
    show(flags[team], "home")
end

local function capture(player: Player, team: string)
    send_home(flags[ENEMY[team]])
    player.score += 1
    game:team(team).score += 1
    game:announce(`{player.name} scores for {team}`)
    game:record("flag_captured", { player = player, team = team })
    if game:team(team).score >= CAPTURES then
        game:finish(team)
    end
end

local function touch_flag(player: Player, flag: Flag)
    if player.team ~= flag.team then
        flag.entity:attach(player)
        show(flag, "taken")
        game:announce(`{player.name} has the {flag.team} flag`)
        game:record("flag_taken", { player = player, flag = flag.team })
    elseif not flag.is_home then
        send_home(flag)
        game:announce(`{player.name} has returned the {flag.team} flag`)
        game:record("flag_returned", { player = player, flag = flag.team })
    elseif flags[ENEMY[flag.team]].entity.carrier == player then
        capture(player, flag.team)
    end
end

game:on("dropped", function(_: Player, entity: Entity)
    local flag = flags[entity.team :: string]
    show(flag, "dropped")
    flag.return_timer = game:after(RETURN_S, function()
        send_home(flag)
    end)
end)

local function place_pack(position: vector)
    local pack = game:create({ kind = "health", position = position, label = `+{PACK_HEALTH}` })
    game:goal(pack, { action = "heal", audience = "sight", weight = 20 })
end

local pack_positions = game:markers("health")
for _, position in pack_positions do
    place_pack(position)
end

game:on("touched", function(player: Player, entity: Entity)
    if entity.kind == "flag" then
        touch_flag(player, flags[entity.team :: string])
    elseif player:heal(PACK_HEALTH) > 0 then
        local position = entity.position
        entity:remove()
        game:after(PACK_RESPAWN_S, function()
            place_pack(position)
        end)
    end
end)
