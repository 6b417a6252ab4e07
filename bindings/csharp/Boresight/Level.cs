using System.Runtime.InteropServices;

namespace Boresight
{
    /// <summary>A triangle of the level or of a mover. Both of its faces count.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Triangle
    {
        private readonly BoresightTriangle raw;

        /// <summary>What it stops.</summary>
        public Surface Surface => raw.surface;

        /// <summary>The first corner. They run anticlockwise, seen from outside.</summary>
        public Vec3 A => new(raw.a);

        /// <summary>The second.</summary>
        public Vec3 B => new(raw.b);

        /// <summary>The third.</summary>
        public Vec3 C => new(raw.c);
    }

    /// <summary>A spawn point, a zone, a marker, a ladder or a jump pad.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe struct Place
    {
        private readonly BoresightPlace raw;

        /// <summary>Which of those it is.</summary>
        public PlaceKind Kind => raw.kind;

        /// <summary>The least corner of its box, or its point.</summary>
        public Vec3 Min => new(raw.min);

        /// <summary>The greatest corner, or its point again.</summary>
        public Vec3 Max => new(raw.max);

        /// <summary>The way that a player faces on a spawn point or a ladder.</summary>
        public Vec3 Facing => new(raw.facing);

        /// <summary>Where a pad throws to.</summary>
        public Vec3 Target => new(raw.target);

        /// <summary>The team of a spawn point.</summary>
        public Team Team => raw.team;

        /// <summary>The name of a zone or a marker.</summary>
        public string Name
        {
            get { fixed (byte* text = raw.name) { return Utf8.Cached(text); } }
        }
    }

    /// <summary>A door, a lift or a platform, as it is to be drawn and as shots meet it. A point <c>P</c> of its closed shape is now at <c>origin + x_axis * p.x + y_axis * p.y + z_axis * p.z</c>.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe struct Mover
    {
        private readonly BoresightMover raw;

        /// <summary>Its place in the level's list.</summary>
        public int Id => raw.id;

        /// <summary>Where it takes the level's origin.</summary>
        public Vec3 Origin => new(raw.origin);

        /// <summary>Where it turns X to.</summary>
        public Vec3 XAxis => new(raw.x_axis);

        /// <summary>Where it turns Y to.</summary>
        public Vec3 YAxis => new(raw.y_axis);

        /// <summary>Where it turns Z to.</summary>
        public Vec3 ZAxis => new(raw.z_axis);

        /// <summary>From 0, closed, to 1, open.</summary>
        public float OpenShare => raw.open_share;

        /// <summary>Whether it opens, or has opened.</summary>
        public bool IsOpening => raw.is_opening;

        /// <summary>Its name.</summary>
        public string Name
        {
            get { fixed (byte* text = raw.name) { return Utf8.Cached(text); } }
        }
    }

    /// <summary>A ball of smoke. Nothing is seen through more than 1.5 m of it.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Smoke
    {
        private readonly BoresightSmoke raw;

        /// <summary>Its centre.</summary>
        public Vec3 Centre => new(raw.centre);

        /// <summary>Its radius now.</summary>
        public float RadiusMetres => raw.radius_m;
    }

    /// <summary>What a ray meets first.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Hit
    {
        private readonly BoresightHit raw;

        /// <summary>Where.</summary>
        public Vec3 Position => new(raw.position);

        /// <summary>Of the surface, or back along the ray from a player.</summary>
        public Vec3 Normal => new(raw.normal);

        /// <summary>From the ray's origin.</summary>
        public float DistanceMetres => raw.distance_m;

        /// <summary>The player, or null.</summary>
        public int? Player => Optional.Of(raw.player);

        /// <summary>The part of that player.</summary>
        public BodyPart Part => raw.part;

        /// <summary>The mover, or null.</summary>
        public int? Mover => Optional.Of(raw.mover);
    }
}
