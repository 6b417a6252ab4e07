namespace Boresight
{
    /// <summary>Converts to an engine's axes and units, as that engine has the level after importing its glTF.</summary>
    public static class Axes
    {
        /// <summary>A point or a direction in Unity: X is mirrored.</summary>
        public static Vec3 ToUnity(this Vec3 point) => new(-point.X, point.Y, point.Z);

        /// <summary>The reverse.</summary>
        public static Vec3 FromUnity(this Vec3 point) => point.ToUnity();

        /// <summary>A look in Unity, for <c>Quaternion.Euler(Pitch, Yaw, 0)</c>.</summary>
        public static Angles ToUnity(this Angles look) => new(180 - look.Yaw, -look.Pitch);

        /// <summary>The reverse.</summary>
        public static Angles FromUnity(this Angles look) => look.ToUnity();

        /// <summary>A point in Unreal: in centimetres, with Y and Z swapped.</summary>
        public static Vec3 ToUnreal(this Vec3 point) => new(Native.boresight_point_to_unreal(point.Raw));

        /// <summary>The reverse.</summary>
        public static Vec3 FromUnreal(this Vec3 point) => new(Native.boresight_point_from_unreal(point.Raw));

        /// <summary>A look as the yaw and pitch of Unreal's <c>FRotator</c>.</summary>
        public static Angles ToUnreal(this Angles look) => new(Native.boresight_angles_to_unreal(look.Raw));

        /// <summary>The reverse.</summary>
        public static Angles FromUnreal(this Angles look) => look.ToUnreal();
    }
}
