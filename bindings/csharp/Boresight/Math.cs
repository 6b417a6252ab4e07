namespace Boresight
{
    /// <summary>A point or a direction, in metres. Y is up, and the axes are right-handed, as in glTF.</summary>
    public readonly struct Vec3
    {
        /// <summary>From its coordinates.</summary>
        public Vec3(float x, float y, float z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        internal Vec3(BoresightVec3 raw) : this(raw.x, raw.y, raw.z) { }

        /// <summary>To the right of yaw 0.</summary>
        public float X { get; }

        /// <summary>Up.</summary>
        public float Y { get; }

        /// <summary>Behind yaw 0.</summary>
        public float Z { get; }

        internal BoresightVec3 Raw => new() { x = X, y = Y, z = Z };

        /// <summary>The sum.</summary>
        public static Vec3 operator +(Vec3 one, Vec3 other) => new(one.X + other.X, one.Y + other.Y, one.Z + other.Z);

        /// <summary>The difference.</summary>
        public static Vec3 operator -(Vec3 one, Vec3 other) => one + other * -1;

        /// <summary>A multiple.</summary>
        public static Vec3 operator *(Vec3 vector, float scale) => new(vector.X * scale, vector.Y * scale, vector.Z * scale);

        /// <inheritdoc/>
        public override string ToString() => System.FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    /// <summary>A look, in degrees.</summary>
    public readonly struct Angles
    {
        /// <summary>From its angles.</summary>
        public Angles(float yaw, float pitch)
        {
            Yaw = yaw;
            Pitch = pitch;
        }

        internal Angles(BoresightAngles raw) : this(raw.yaw, raw.pitch) { }

        /// <summary>0 is along -Z, and positive is to the left.</summary>
        public float Yaw { get; }

        /// <summary>Positive is up.</summary>
        public float Pitch { get; }

        /// <summary>Its unit direction.</summary>
        public Vec3 Direction => new(Native.boresight_angles_direction(Raw));

        internal BoresightAngles Raw => new() { yaw = Yaw, pitch = Pitch };

        /// <summary>The look along a direction.</summary>
        public static Angles Towards(Vec3 direction) => new(Native.boresight_angles_towards(direction.Raw));

        /// <summary>The turn from one look to another.</summary>
        public static Angles operator -(Angles to, Angles from) => new(to.Yaw - from.Yaw, to.Pitch - from.Pitch);

        /// <inheritdoc/>
        public override string ToString() => System.FormattableString.Invariant($"(yaw {Yaw}, pitch {Pitch})");
    }
}
