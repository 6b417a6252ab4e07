-- Gun game: everybody against everybody. Kills bring the next weapon, and the last one wins.

local WEAPONS: { string } = game.settings.weapons
    or { "machine-gun", "rifle", "carbine", "burst-rifle", "smg", "shotgun", "launcher", "marksman", "pistol" }
local KILLS_PER_WEAPON: number = game.settings.kills_per_weapon or 2

game:auto_respawn(game.settings.respawn_s or 2)
game:columns({ "score", "weapon" })

-- A player's score is its place on the ladder, so it lasts through a reconnect.
local function arm(player: Player)
    local weapon = WEAPONS[player.score // KILLS_PER_WEAPON + 1]
    player:equip({ weapon })
    player:set("weapon", weapon, "all")
end

game:on("joined", arm)

game:on("killed", function(victim: Player, killer: Player?)
    if killer == nil or killer == victim then
        victim.score = math.max(victim.score - 1, 0)
        arm(victim)
        return
    end

    killer.score += 1
    if killer.score >= #WEAPONS * KILLS_PER_WEAPON then
        game:record("ladder_climbed", { player = killer })
        game:finish(killer)
        return
    end
    arm(killer)
    if killer.score == (#WEAPONS - 1) * KILLS_PER_WEAPON then
        game:announce(`{killer.name} has the last weapon`)
    end
end)
