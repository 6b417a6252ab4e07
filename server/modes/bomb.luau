-- Bomb: one team plants a bomb and the other defuses it, in rounds with one life each and money to spend.
-- The level needs zones whose names begin with "site_". Attackers start at red's spawn points, and defenders at blue's.
-- An operator can send "start", "pause" and "resume".

local ROUNDS_TO_WIN: number = game.settings.rounds_to_win or 13
local OVERTIME_HALF: number = game.settings.overtime_half or 3
local MIN_PLAYERS: number = game.settings.min_players or 2
local FREEZE_S: number = game.settings.freeze_s or 10
local ROUND_S: number = game.settings.round_s or 115
local FUSE_S: number = game.settings.fuse_s or 35
local PLANT_S: number = game.settings.plant_s or 3
local DEFUSE_S: number = game.settings.defuse_s or 7
local TIMEOUTS: number = game.settings.timeouts or 3
local TIMEOUT_S: number = game.settings.timeout_s or 30
local HALF = ROUNDS_TO_WIN - 1

local MONEY = { start = 800, overtime = 10000, most = 16000 }
local REWARD = { kill = 300, bomb = 300, win = 3250, loss = 1400, streak = 500 }
local ARMOUR_SHARE = 0.4
local MAX_DROPPED = 64
type Ware = { name: string, price: number, is_gear: boolean? }
-- Bots mostly buy the first thing that they can.
local SHOP: { Ware } = {
    { name = "rifle", price = 2700 },
    { name = "armour", price = 650 },
    { name = "marksman", price = 4750 },
    { name = "smg", price = 1200 },
    { name = "shotgun", price = 1100 },
    { name = "smoke", price = 300, is_gear = true },
    { name = "flash", price = 200, is_gear = true },
    { name = "knife", price = 100, is_gear = true },
}
-- A player has four slots: for a main weapon, the pistol and this much gear.
local MAX_GEAR = 2
local ENEMY = { red = "blue", blue = "red" }

local sites = game:zones("site_")
assert(#sites > 0, `the level "{game.level.name}" has no zone whose name begins with "site_"`)

local attackers, defenders = "red", "blue"
local round = 0
local losses: { [string]: number } = { red = 0, blue = 0 }
local timeouts_left = { red = TIMEOUTS, blue = TIMEOUTS }
local pause_wanted: ("timeout" | "operator")? = nil
local bomb: Entity? = nil
local goals: { Goal } = {}
local begin_round: () -> ()

game:teams({ "red", "blue" })
game:columns({ "money" })

-- Money and the menu ---------------------------------------------------------------------------------------------------

local function primary_of(player: Player): string?
    local first = player.weapons[1]
    return if first == "pistol" then nil else first
end

-- What a player carries behind the pistol.
local function gear_of(player: Player): { string }
    local weapons = player.weapons
    return table.move(weapons, (table.find(weapons, "pistol") or #weapons) + 1, #weapons, 1, {})
end

local function equip_primary(player: Player, name: string?)
    local weapons = gear_of(player)
    table.insert(weapons, 1, "pistol")
    if name then
        table.insert(weapons, 1, name)
    end
    player:equip(weapons)
end

-- Gear that has been thrown frees its slot.
local function drop_spent_gear(player: Player)
    local weapons = player.weapons
    for _, name in gear_of(player) do
        if player:ammo(name) == 0 then
            table.remove(weapons, table.find(weapons, name))
        end
    end
    player:equip(weapons)
end

local function can_buy(player: Player, ware: Ware): boolean
    local has_it = if ware.name == "armour" then player:get("armour") == 100 else table.find(player.weapons, ware.name)
    local has_room = not ware.is_gear or #gear_of(player) < MAX_GEAR
    return game.phase == "freeze" and player.alive and player:get("money") >= ware.price and has_room and not has_it
end

local function show_menu(player: Player)
    local items: { MenuItem } = {}
    if game.phase == "warmup" then
        items[1] = { label = "Ready", message = "ready", enabled = not player:get("ready") }
    elseif game.phase == "freeze" then
        local is_armed = primary_of(player) ~= nil
        for _, ware in SHOP do
            table.insert(items, {
                label = `{ware.name}  ${ware.price}`,
                message = `buy {ware.name}`,
                enabled = can_buy(player, ware),
                bots = if ware.is_gear then is_armed else ware.name == "armour" or not is_armed,
            })
        end
        local left = timeouts_left[player.team :: string]
        table.insert(items, { label = `Timeout ({left} left)`, message = "timeout", enabled = left > 0, bots = false })
    end
    player:menu(items)
end

local function pay(player: Player, amount: number)
    player:set("money", math.min(player:get("money") + amount, MONEY.most))
end

local function strip(player: Player)
    player:equip({ "pistol" })
    player:set("armour", 0)
end

local function forget_offer(player: Player)
    if player.data.offer then
        player.data.offer:remove()
    end
end

-- Sends a bot that has only a pistol to a weapon that has fallen near it.
local function offer(weapon: Entity, dropper: Player)
    local position = weapon.position
    for _, player in game:players() do
        local is_near = player ~= dropper and player.alive and vector.magnitude(player.position - position) < 8
        if is_near and primary_of(player) == nil then
            forget_offer(player)
            player.data.offer = game:goal(weapon, { action = "use", audience = player, weight = 20 })
        end
    end
end

local function drop_primary(player: Player)
    local name = primary_of(player)
    if name == nil or game.phase == "warmup" then
        return
    end
    if #game:entities("weapon") < MAX_DROPPED then
        local weapon = game:create({ kind = "weapon", position = player.position, label = name, use_time = 0 })
        weapon:drop()
        weapon.data.rounds, weapon.data.reserve = player:ammo(name)
        if game.phase == "round" or game.phase == "planted" then
            offer(weapon, player)
        end
    end
    equip_primary(player, nil)
end

-- Rounds ---------------------------------------------------------------------------------------------------------------

-- Tells each team where to go, given where the bomb is.
local function show_goals()
    for _, goal in goals do
        goal:remove()
    end
    goals = {}
    local function add(target: Zone | Entity, options: GoalOptions)
        table.insert(goals, game:goal(target, options))
    end

    if bomb and game.phase == "planted" then
        add(bomb, { label = "Guard", action = "hold", audience = attackers, radius = 6 })
        add(bomb, { label = "Defuse", action = "use", audience = defenders })
    elseif bomb then
        local carrier = bomb.carrier
        for _, site in sites do
            local label = site.name:sub(#"site_" + 1):upper()
            local is_planned = game:team(attackers):get("plan") == site.name
            add(site, { label = label, audience = defenders })
            add(site, { label = label, audience = attackers, weight = if is_planned then 1 else 0 })
            if carrier and is_planned then
                add(site, { label = "", action = "use", audience = carrier, priority = 2 })
            end
        end
        if not carrier then
            add(bomb, { label = "Bomb", audience = attackers, weight = 10 })
        end
    end
end

local function set_phase(name: string, seconds: number?, on_end: (() -> ())?)
    game:set_phase(name, seconds, on_end)
    for _, player in game:players() do
        player.frozen = name == "freeze" or name == "pause"
        player.disarmed = player.frozen
        show_menu(player)
    end
    show_goals()
end

-- The rounds that win: those of the match, and then a half and one more in each overtime.
local function rounds_needed(): number
    local overtime = math.max(math.ceil((round - 2 * HALF) / (2 * OVERTIME_HALF)), 0)
    return ROUNDS_TO_WIN + overtime * OVERTIME_HALF
end

local function end_round(winner: string, cause: string)
    local loser = ENEMY[winner]
    game:team(winner).score += 1
    game:announce(`{winner} wins the round: {cause}`)
    local side = if winner == attackers then "attackers" else "defenders"
    game:record("round_won", { round = round, team = winner, side = side, cause = cause })
    for _, player in game:players() do
        pay(player, if player.team == winner then REWARD.win else REWARD.loss + REWARD.streak * losses[loser])
    end
    losses[winner] = math.max(losses[winner] - 1, 0)
    losses[loser] = math.min(losses[loser] + 1, 4)

    if game:team(winner).score >= rounds_needed() then
        game:finish(winner)
    else
        set_phase("round over", 4, begin_round)
    end
end

local function explode()
    local centre = (bomb :: Entity).position
    game:record("bomb_exploded", { round = round })
    end_round(attackers, "the bomb exploded")
    for _, player in game:players() do
        if player.alive then
            player:hurt(math.max(300 - 20 * vector.magnitude(player.position - centre), 0))
        end
    end
end

local function has_survivor(team: string, leaver: Player?): boolean
    for _, player in game:team(team):players() do
        if player.alive and player ~= leaver then
            return true
        end
    end
    return false
end

local function check_survivors(leaver: Player?)
    if game.phase == "round" and not has_survivor(attackers, leaver) then
        end_round(defenders, "the attackers are dead")
    elseif game.phase == "round" and not has_survivor(defenders, leaver) then
        end_round(attackers, "the defenders are dead")
    elseif game.phase == "planted" and not has_survivor(defenders, leaver) then
        -- Nobody can defuse it now, so the wait is cut short.
        game:set_phase("planted", math.min(game.time_left :: number, 5), explode)
    end
end

local function spawn_on_side(player: Player)
    player:spawn(if player.team == attackers then "red" else "blue")
end

local function begin_freeze()
    for _, player in game:players() do
        if player.alive then
            drop_spent_gear(player)
        end
    end
    game:clear()
    for _, entity in game:entities() do
        entity:remove()
    end
    for _, player in game:players() do
        spawn_on_side(player)
    end

    local squad = game:team(attackers):players()
    local site = sites[math.random(#sites)]
    local new_bomb = game:create({ kind = "bomb", position = site.position, team = attackers, use_time = PLANT_S })
    if #squad > 0 then
        new_bomb:attach(squad[math.random(#squad)])
    end
    bomb = new_bomb
    game:team(defenders):set("plan", nil)
    game:team(attackers):set("plan", site.name)
    set_phase("freeze", FREEZE_S, function()
        set_phase("round", ROUND_S, function()
            end_round(defenders, "time ran out")
        end)
        check_survivors()
    end)
end

-- A pause comes before a round's freeze time, or interrupts it. What has been bought is kept.
local function freeze_or_pause()
    local wanted = pause_wanted
    pause_wanted = nil
    if wanted then
        game:record("paused", { by = wanted })
        set_phase("pause", if wanted == "timeout" then TIMEOUT_S else nil, freeze_or_pause)
    else
        begin_freeze()
    end
end

function begin_round()
    round += 1
    local into_overtime = round - 1 - 2 * HALF
    local is_overtime_half = into_overtime >= 0 and into_overtime % OVERTIME_HALF == 0
    if round == HALF + 1 or (is_overtime_half and into_overtime % (2 * OVERTIME_HALF) > 0) then
        attackers, defenders = defenders, attackers
        game:announce(`Half-time: {attackers} attacks`)
        game:record("half_time", { round = round })
    elseif is_overtime_half then
        game:announce("Overtime")
        game:record("overtime", { round = round })
    end
    if round == 1 or round == HALF + 1 or is_overtime_half then
        losses = { red = 0, blue = 0 }
        for _, player in game:players() do
            strip(player)
            player:set("money", if is_overtime_half then MONEY.overtime else MONEY.start)
        end
    end
    game:set("round", round)
    game:set("attacking", attackers)
    freeze_or_pause()
end

local function start_match()
    game:auto_respawn(false)
    game:reset_scores()
    for _, player in game:players() do
        player:set("ready", nil)
    end
    begin_round()
end

local function request_pause(by: "timeout" | "operator")
    pause_wanted = by
    if game.phase == "freeze" then
        freeze_or_pause()
    end
end

local function is_everybody_ready(): boolean
    for _, player in game:players() do
        if not player:get("ready") then
            return false
        end
    end
    return #game:players() >= MIN_PLAYERS and #game:team("red"):players() > 0 and #game:team("blue"):players() > 0
end

game:auto_respawn(2)
set_phase("warmup")
game:every(3, function()
    if game.phase == "warmup" and is_everybody_ready() then
        start_match()
    end
end)

-- Events ---------------------------------------------------------------------------------------------------------------

game:on("joined", function(player: Player)
    -- A player who comes back has its money still, and waits for the next round like any newcomer.
    player:set("money", player:get("money") or MONEY.start)
    strip(player)
    if game.phase == "warmup" then
        player:equip({ "rifle", "pistol" })
    end
    show_menu(player)
end)

game:on("left", function(player: Player)
    if player.alive then
        drop_primary(player)
    end
    check_survivors(player)
end)

game:on("damage", function(hit: Hit)
    local armour = hit.victim:get("armour")
    local absorbed = if hit.part == "leg" then 0 else math.min(math.round(hit.damage * ARMOUR_SHARE), armour)
    hit.victim:set("armour", armour - absorbed)
    return hit.damage - absorbed
end)

game:on("killed", function(victim: Player, killer: Player?)
    if game.phase ~= "warmup" then
        drop_primary(victim)
        strip(victim)
        if killer and killer.team ~= victim.team then
            pay(killer, REWARD.kill)
        end
        check_survivors()
    end
end)

game:on("message", function(player: Player, text: string)
    local team = player.team :: string
    if text == "ready" and game.phase == "warmup" then
        player:set("ready", true, "all")
    elseif text == "timeout" and game.phase == "freeze" and timeouts_left[team] > 0 then
        timeouts_left[team] -= 1
        game:announce(`{team} takes a timeout`)
        request_pause("timeout")
    end
    for _, ware in SHOP do
        if text == `buy {ware.name}` and can_buy(player, ware) then
            pay(player, -ware.price)
            if ware.name == "armour" then
                player:set("armour", 100)
            elseif ware.is_gear then
                local weapons = player.weapons
                table.insert(weapons, ware.name)
                player:equip(weapons)
                player:set_ammo(ware.name, 1, if ware.name == "knife" then nil else 0)
            else
                drop_primary(player)
                equip_primary(player, ware.name)
            end
        end
    end
    show_menu(player)
end)

game:on("admin_message", function(text: string)
    if text == "start" and game.phase == "warmup" then
        start_match()
    elseif text == "pause" and game.phase ~= "pause" then
        request_pause("operator")
    elseif text == "resume" then
        pause_wanted = nil
        if game.phase == "pause" then
            begin_freeze()
        end
    end
end)

-- The first spare button drops the bomb, or else the main weapon.
game:on("pressed", function(player: Player, button: number)
    if button == 1 and bomb and bomb.carrier == player then
        bomb:drop()
        show_goals()
    elseif button == 1 and player.alive and primary_of(player) then
        drop_primary(player)
        show_menu(player)
    end
end)

game:on("dropped", show_goals)

game:on("touched", function(player: Player, entity: Entity)
    if entity == bomb and entity.team == attackers and player.team == attackers then
        entity:attach(player)
        show_goals()
    end
end)

local function site_under(player: Player): Zone?
    for _, site in sites do
        if site:contains(player) then
            return site
        end
    end
    return nil
end

local function may_use(player: Player, entity: Entity?): boolean
    if entity ~= bomb then
        return true
    elseif game.phase == "planted" then
        return player.team == defenders
    end
    return game.phase == "round" and entity ~= nil and entity.carrier == player and site_under(player) ~= nil
end

game:on("use", may_use)

game:on("used", function(player: Player, entity: Entity)
    if entity.kind == "weapon" then
        local name = entity.label
        drop_primary(player)
        equip_primary(player, name)
        -- Without a count, it is full.
        if entity.data.rounds then
            player:set_ammo(name, entity.data.rounds, entity.data.reserve)
        end
        entity:remove()
        forget_offer(player)
        show_menu(player)
    elseif may_use(player, entity) and game.phase == "round" then
        entity:drop()
        entity.team = nil
        entity.use_time = DEFUSE_S
        pay(player, REWARD.bomb)
        game:announce("The bomb has been planted")
        game:record("bomb_planted", { round = round, player = player, site = site_under(player) })
        set_phase("planted", FUSE_S, explode)
    elseif may_use(player, entity) then
        entity.use_time = nil
        pay(player, REWARD.bomb)
        game:record("bomb_defused", { round = round, player = player })
        end_round(defenders, "the bomb was defused")
    end
end)
