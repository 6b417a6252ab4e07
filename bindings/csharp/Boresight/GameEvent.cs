using System;
using System.Runtime.InteropServices;

namespace Boresight
{
    /// <summary>Something to draw, play or show. Its <c>Kind</c> says which fields are set. The others are 0 or null.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe struct GameEvent
    {
        private readonly BoresightEvent raw;

        /// <summary>What happened. Skip a kind that you do not know.</summary>
        public EventKind Kind => raw.kind;

        /// <summary>The victim, the shooter or the speaker.</summary>
        public int? Player => Optional.Of(raw.player);

        /// <summary>Who killed.</summary>
        public int? Killer => Optional.Of(raw.killer);

        /// <summary>The weapon.</summary>
        public int? Weapon => Optional.Of(raw.weapon);

        /// <summary>The part that was hit.</summary>
        public BodyPart Part => raw.part;

        /// <summary>The damage.</summary>
        public int Damage => (int)raw.damage;

        /// <summary>Counts the player's shots, or tells one missile from another.</summary>
        public int Number => (int)raw.number;

        /// <summary>Where it is, or where it came from.</summary>
        public Vec3 Position => new(raw.position);

        /// <summary>A shot's unit direction.</summary>
        public Vec3 Direction => new(raw.direction);

        /// <summary>A missile's velocity.</summary>
        public Vec3 Velocity => new(raw.velocity);

        /// <summary>The way to face, for <c>Client.SetLook</c>.</summary>
        public Angles Look => new(raw.look);

        /// <summary>Roughly the yaw that it came from.</summary>
        public float FromYawDegrees => raw.from_yaw_deg;

        /// <summary>How long it lasts.</summary>
        public float DurationSeconds => raw.duration_s;

        /// <summary>How the client's own ray compares with the server's.</summary>
        public Agreement Agreement => raw.agreement;

        /// <summary>Whose variable it is.</summary>
        public Owner Owner => new(raw.owner);

        /// <summary>How many pellets the server fired.</summary>
        public int PelletCount => (int)raw.pellet_count;

        /// <summary>The unit direction of one of those, with the server's spread.</summary>
        public Vec3 Pellet(int index)
        {
            if (index < 0 || index >= PelletCount)
            {
                throw new ArgumentOutOfRangeException(nameof(index));
            }
            fixed (float* pellets = raw.pellets)
            {
                return ((Vec3*)pellets)[index];
            }
        }

        /// <summary>Whether it sounds near.</summary>
        public bool IsNear => raw.is_near;

        /// <summary>Whether only the speaker's team was told.</summary>
        public bool IsForTeam => raw.is_for_team;

        /// <summary>A line, or a variable's name.</summary>
        public string Text
        {
            get { fixed (byte* text = raw.text) { return Utf8.Cached(text); } }
        }
    }
}
