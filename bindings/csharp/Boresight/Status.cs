using System.Runtime.InteropServices;

namespace Boresight
{
    /// <summary>How the connection and the match stand.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe struct Status
    {
        private readonly BoresightStatus raw;

        /// <summary>Where the client stands with its server.</summary>
        public State State => raw.state;

        /// <summary>The close code, once the server has closed the connection.</summary>
        public CloseCode CloseCode => (CloseCode)raw.close_code;

        /// <summary>The player's slot, or null.</summary>
        public int? Player => Optional.Of(raw.player);

        /// <summary>The player's team.</summary>
        public Team Team => raw.team;

        /// <summary>The weapon in one of the player's slots, from 0, or null.</summary>
        public int? WeaponInSlot(int slot)
        {
            fixed (int* weapons = raw.weapons)
            {
                return slot is >= 0 and < 4 ? Optional.Of(weapons[slot]) : null;
            }
        }

        /// <summary>Ticks a second.</summary>
        public int TickRate => (int)raw.tick_rate;

        /// <summary>The health that a player spawns with.</summary>
        public int FullHealth => (int)raw.full_health;

        /// <summary>The phase.</summary>
        public Phase Phase => raw.phase;

        /// <summary>The number of the round, from 1.</summary>
        public int Round => (int)raw.round;

        /// <summary>The team that has won this round.</summary>
        public Team RoundWinnerTeam => raw.round_winner_team;

        /// <summary>Or the player who has, or null.</summary>
        public int? RoundWinnerPlayer => Optional.Of(raw.round_winner_player);

        /// <summary>The rounds that red has won.</summary>
        public int RedRounds => (int)raw.red_rounds;

        /// <summary>The rounds that blue has won.</summary>
        public int BlueRounds => (int)raw.blue_rounds;

        /// <summary>The time left in the phase, or null if it has no set end.</summary>
        public float? TimeLeftSeconds => Optional.Of(raw.time_left_s);

        /// <summary>The level's name.</summary>
        public string Level
        {
            get { fixed (byte* text = raw.level) { return Utf8.Cached(text); } }
        }

        /// <summary>The game mode's name for the phase.</summary>
        public string ModePhase
        {
            get { fixed (byte* text = raw.mode_phase) { return Utf8.Cached(text); } }
        }
    }

    /// <summary>Totals since the client was made, and its delays as they stand.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Statistics
    {
        private readonly BoresightStats raw;

        /// <summary>The round trip of prompt packets.</summary>
        public float RoundTripMilliseconds => raw.round_trip_ms;

        /// <summary>How far the server has to rewind for a shot.</summary>
        public float RewindMilliseconds => raw.rewind_ms;

        /// <summary>How long a prompt command waits at the server.</summary>
        public float CommandBufferMilliseconds => raw.command_buffer_ms;

        /// <summary>How long a prompt snapshot waits before it is shown in full.</summary>
        public float InterpolationMilliseconds => raw.interpolation_ms;

        /// <summary>The time since the newest snapshot came.</summary>
        public float SinceSnapshotMilliseconds => raw.since_snapshot_ms;

        /// <summary>Ticks for which the server needed a command.</summary>
        public long CommandsSent => (long)raw.commands_sent;

        /// <summary>Those for which one came in time.</summary>
        public long CommandsOnTime => (long)raw.commands_on_time;

        /// <summary>Snapshots that were read.</summary>
        public long Snapshots => (long)raw.snapshots;

        /// <summary>Ticks from the first snapshot to the newest.</summary>
        public long SnapshotTicks => (long)raw.snapshot_ticks;

        /// <summary>How often the server's state differed from the predicted one.</summary>
        public long Corrections => (long)raw.corrections;

        /// <summary>Shots that the server fired.</summary>
        public long ShotsFired => (long)raw.shots_fired;

        /// <summary>Those that hurt somebody else.</summary>
        public long ShotsHit => (long)raw.shots_hit;

        /// <summary>Those whose view the server moved.</summary>
        public long ShotsClamped => (long)raw.shots_clamped;

        /// <summary>Shots whose verdicts were compared with the client's own rays.</summary>
        public long ShotsCompared => (long)raw.shots_compared;

        /// <summary>Those on which both ends agreed.</summary>
        public long ShotsAgreed => (long)raw.shots_agreed;

        /// <summary>Enemies killed.</summary>
        public long Kills => (long)raw.kills;

        /// <summary>Deaths.</summary>
        public long Deaths => (long)raw.deaths;

        /// <summary>UDP payload that has come over QUIC.</summary>
        public long BytesReceived => (long)raw.bytes_received;

        /// <summary>UDP payload that has gone over QUIC.</summary>
        public long BytesSent => (long)raw.bytes_sent;
    }

    /// <summary>One of the match's weapons.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe struct Weapon
    {
        private readonly BoresightWeapon raw;

        /// <summary>The number by which poses and events name it.</summary>
        public int Id => raw.id;

        /// <summary>The rounds in a full magazine.</summary>
        public int Magazine => (int)raw.magazine;

        /// <summary>The pellets in a shot.</summary>
        public int Pellets => (int)raw.pellets;

        /// <summary>The time between shots.</summary>
        public float ShotIntervalSeconds => raw.shot_interval_s;

        /// <summary>How far its ray reaches, or 0 if it has none.</summary>
        public float RayRangeMetres => raw.ray_range_m;

        /// <summary>How far its blast reaches, or 0 if it has none.</summary>
        public float BlastRadiusMetres => raw.blast_radius_m;

        /// <summary>Whether it fires for as long as the trigger is held.</summary>
        public bool IsAutomatic => raw.is_automatic;

        /// <summary>Whether it is swung.</summary>
        public bool IsMelee => raw.is_melee;

        /// <summary>Its name.</summary>
        public string Name
        {
            get { fixed (byte* text = raw.name) { return Utf8.Cached(text); } }
        }
    }

    /// <summary>What aim assist grants, and gives to draw.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Assist
    {
        private readonly BoresightAssist raw;

        /// <summary>The techniques that the rules grant to the player's device.</summary>
        public Techniques Granted => (Techniques)raw.granted;

        /// <summary>The enemy to highlight, or null.</summary>
        public int? Highlighted => Optional.Of(raw.highlighted);

        /// <summary>The enemy that is locked on to, or null.</summary>
        public int? Locked => Optional.Of(raw.locked);

        /// <summary>The nearest enemy in sight, or null.</summary>
        public int? NearestEnemy => Optional.Of(raw.nearest_enemy);

        /// <summary>Where that one is.</summary>
        public Vec3 NearestEnemyPosition => new(raw.nearest_enemy_position);

        /// <summary>Where to aim to lead a moving target.</summary>
        public Vec3? LeadPoint => raw.has_lead_point ? new Vec3(raw.lead_point) : null;
    }
}
