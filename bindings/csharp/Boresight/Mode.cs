using System.Runtime.InteropServices;

namespace Boresight
{
    /// <summary>A pick-up, a carried object or a target, as it is to be drawn and as shots meet it.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe struct GameEntity
    {
        private readonly BoresightEntity raw;

        /// <summary>It lasts as long as the entity.</summary>
        public uint Id => raw.id;

        /// <summary>Where it stands.</summary>
        public Vec3 Position => new(raw.position);

        /// <summary>Its radius.</summary>
        public float RadiusMetres => raw.radius_m;

        /// <summary>Its team.</summary>
        public Team Team => raw.team;

        /// <summary>The player who carries it, or null.</summary>
        public int? Carrier => Optional.Of(raw.carrier);

        /// <summary>How long USE has to be held on it, or null if it cannot be used.</summary>
        public float? UseSeconds => Optional.Of(raw.use_s);

        /// <summary>Whether shots hit it.</summary>
        public bool IsShootable => raw.is_shootable;

        /// <summary>What it is, to pick a model by.</summary>
        public string Kind
        {
            get { fixed (byte* text = raw.kind) { return Utf8.Cached(text); } }
        }

        /// <summary>A text to show at it.</summary>
        public string Label
        {
            get { fixed (byte* text = raw.label) { return Utf8.Cached(text); } }
        }
    }

    /// <summary>A variable of the game mode.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe struct Variable
    {
        private readonly BoresightVariable raw;

        /// <summary>What it holds.</summary>
        public ValueKind Kind => raw.kind;

        /// <summary>Its value, unless it is a text.</summary>
        public double Number => raw.number;

        /// <summary>Its name.</summary>
        public string Name
        {
            get { fixed (byte* text = raw.name) { return Utf8.Cached(text); } }
        }

        /// <summary>Its value as it would be shown.</summary>
        public string Text
        {
            get { fixed (byte* text = raw.text) { return Utf8.Cached(text); } }
        }
    }

    /// <summary>A waypoint for the player.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe struct Goal
    {
        private readonly BoresightGoal raw;

        /// <summary>It lasts as long as the goal.</summary>
        public uint Id => raw.id;

        /// <summary>Where it is.</summary>
        public Vec3 Position => new(raw.position);

        /// <summary>How near is near enough.</summary>
        public float RadiusMetres => raw.radius_m;

        /// <summary>What there is to do.</summary>
        public GoalAction Action => raw.action;

        /// <summary>A higher one matters more.</summary>
        public int Priority => (int)raw.priority;

        /// <summary>A text to show at it.</summary>
        public string Label
        {
            get { fixed (byte* text = raw.label) { return Utf8.Cached(text); } }
        }
    }

    /// <summary>An item of the player's menu.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe struct MenuItem
    {
        private readonly BoresightMenuItem raw;

        /// <summary>Whether it can be chosen now.</summary>
        public bool IsEnabled => raw.is_enabled;

        /// <summary>What to show.</summary>
        public string Label
        {
            get { fixed (byte* text = raw.label) { return Utf8.Cached(text); } }
        }

        /// <summary>What to pass to <c>Client.SendMessage</c> to choose it.</summary>
        public string Message
        {
            get { fixed (byte* text = raw.message) { return Utf8.Cached(text); } }
        }
    }

    /// <summary>A column that the game mode adds to the scoreboard.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe struct Column
    {
        private readonly BoresightColumn raw;

        /// <summary>The name of each player's variable to show in it.</summary>
        public string Name
        {
            get { fixed (byte* text = raw.name) { return Utf8.Cached(text); } }
        }
    }

    /// <summary>A line of the scoreboard.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe struct Score
    {
        private readonly BoresightScore raw;

        /// <summary>The player's slot.</summary>
        public int Player => raw.player;

        /// <summary>Its team.</summary>
        public Team Team => raw.team;

        /// <summary>Its kills.</summary>
        public int Kills => (int)raw.kills;

        /// <summary>Its deaths.</summary>
        public int Deaths => (int)raw.deaths;

        /// <summary>The rounds that it has won.</summary>
        public int Rounds => (int)raw.rounds;

        /// <summary>Its name.</summary>
        public string Name
        {
            get { fixed (byte* text = raw.name) { return Utf8.Cached(text); } }
        }
    }
}
