#nullable enable

using System;

namespace Boresight
{
    /// <summary>Who joins.</summary>
    public sealed class Profile
    {
        /// <summary>A player with the name that others see, of up to 32 characters.</summary>
        public Profile(string name)
        {
            Name = name;
        }

        /// <summary>That name.</summary>
        public string Name { get; set; }

        /// <summary>What the player aims with.</summary>
        public Device Device { get; set; }

        /// <summary>32 secret random bytes, which the player's identity comes from.</summary>
        public byte[]? Key { get; set; }

        /// <summary>Or a file that keeps them, which is made if it is not there. With neither, the identity is new.</summary>
        public string? KeyFile { get; set; }

        /// <summary>The server's password.</summary>
        public string? Password { get; set; }

        /// <summary>Or a token from the game's backend.</summary>
        public string? Token { get; set; }

        /// <summary>The loadout, or the weapon, to ask for.</summary>
        public string? Loadout { get; set; }

        /// <summary>The match to ask for, by its number on the server.</summary>
        public string? Room { get; set; }

        /// <summary>Whether to watch instead of playing.</summary>
        public bool IsSpectator { get; set; }

        internal unsafe BoresightProfile ToRaw(Pins pins) => new()
        {
            size = (uint)sizeof(BoresightProfile),
            name = pins.Text(Name),
            device = (uint)Device,
            key = Key == null || Key.Length == 32 ? pins.Bytes(Key) : throw new ArgumentException("A key is 32 bytes."),
            key_file = pins.Text(KeyFile),
            password = pins.Text(Password),
            token = pins.Text(Token),
            loadout = pins.Text(Loadout),
            room = pins.Text(Room),
            is_spectator = IsSpectator,
        };
    }

    /// <summary>How to know a server: by its fingerprint, or else by <see cref="CaPem"/>, or else by the system's
    /// authorities. One on loopback needs none.</summary>
    public sealed class ConnectOptions
    {
        /// <summary>The SHA-256 of the server's certificate in hex, which it prints as it starts.</summary>
        public string? Fingerprint { get; set; }

        /// <summary>The authorities that may vouch for the server, as PEM text.</summary>
        public string? CaPem { get; set; }

        /// <summary>The name in its certificate, if that is not the one in its address.</summary>
        public string? ServerName { get; set; }

        /// <summary>A round trip to add, for tests.</summary>
        public TimeSpan TestRoundTrip { get; set; }

        /// <summary>Jitter to add, for tests.</summary>
        public TimeSpan TestJitter { get; set; }

        /// <summary>The share of packets to lose, for tests.</summary>
        public float TestLoss { get; set; }

        internal unsafe BoresightConnectOptions ToRaw(Pins pins, string address) => new()
        {
            size = (uint)sizeof(BoresightConnectOptions),
            address = pins.Text(address),
            fingerprint = pins.Text(Fingerprint),
            ca_pem = pins.Text(CaPem),
            server_name = pins.Text(ServerName),
            test_rtt_ms = (float)TestRoundTrip.TotalMilliseconds,
            test_jitter_ms = (float)TestJitter.TotalMilliseconds,
            test_loss = TestLoss,
        };
    }

    /// <summary>What is played, and by how many. What is left out is built in.</summary>
    public sealed class MatchSettings
    {
        /// <summary>A rules file.</summary>
        public string? Rules { get; set; }

        /// <summary>A level file or a mesh, or <c>arena</c> or <c>depot</c>.</summary>
        public string? Map { get; set; }

        /// <summary>A folder of weapon files.</summary>
        public string? Weapons { get; set; }

        /// <summary>A built-in game mode's name, or a <c>.luau</c> file.</summary>
        public string? Mode { get; set; }

        /// <summary>A character file, or <c>human</c>.</summary>
        public string? Character { get; set; }

        /// <summary>A folder for replays.</summary>
        public string? Replays { get; set; }

        /// <summary>The most players, up to 128.</summary>
        public int MaxPlayers { get; set; } = 64;

        /// <summary>Bots fill the match up to this many players, and give way to people.</summary>
        public int Fill { get; set; }

        /// <summary>From 0, a novice, to 1, a professional. Without it, each bot draws its own.</summary>
        public float? BotSkill { get; set; }

        internal unsafe BoresightMatchSettings ToRaw(Pins pins) => new()
        {
            size = (uint)sizeof(BoresightMatchSettings),
            rules = pins.Text(Rules),
            map = pins.Text(Map),
            weapons = pins.Text(Weapons),
            mode = pins.Text(Mode),
            character = pins.Text(Character),
            replays = pins.Text(Replays),
            max_players = checked((uint)MaxPlayers),
            fill = checked((uint)Fill),
            bot_skill = BotSkill ?? 0,
            has_bot_skill = BotSkill.HasValue,
        };
    }

    /// <summary>The player's own settings for aim assist. As it is made, it takes all that is granted.</summary>
    public sealed class AssistTuning
    {
        /// <summary>The techniques that the player does not want.</summary>
        public Techniques Declined { get; set; }

        /// <summary>How a target is picked.</summary>
        public Selector Selector { get; set; }

        /// <summary>The order for switching targets by hand.</summary>
        public SwitchOrder SwitchOrder { get; set; }

        /// <summary>From 0 to 3.5 for crosshair, distance, health, exposure and recent hit. Null takes the designer's.</summary>
        public float?[] Weights { get; } = new float?[5];

        internal unsafe BoresightAssistTuning ToRaw()
        {
            var raw = new BoresightAssistTuning
            {
                size = (uint)sizeof(BoresightAssistTuning),
                declined = (uint)Declined,
                selector = (uint)Selector,
                switch_order = (uint)SwitchOrder,
                has_weights = true,
            };
            for (int index = 0; index < Weights.Length; index++)
            {
                raw.weights[index] = Weights[index] ?? -1;
            }
            return raw;
        }
    }
}
