using System.Runtime.InteropServices;

namespace Boresight
{
    /// <summary>The living player.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct CameraView
    {
        private readonly BoresightCamera raw;

        /// <summary>Where to draw from. A shot leaves from here.</summary>
        public Vec3 Eye => new(raw.eye);

        /// <summary>Where the camera points: the look with recoil and aim assist.</summary>
        public Angles Angles => new(raw.angles);

        /// <summary>The camera's roll. Positive is anticlockwise.</summary>
        public float RollDegrees => raw.roll_deg;

        /// <summary>The look without them.</summary>
        public Angles Look => new(raw.look);

        /// <summary>The gun's offset from the camera.</summary>
        public Angles Gun => new(raw.gun);

        /// <summary>A signal to animate the gun with: it jumps at each shot, and falls to 0.</summary>
        public float VisualRecoil => raw.visual_recoil;

        /// <summary>The angle from the middle of the spread to its edge.</summary>
        public float ConeDegrees => raw.cone_deg;

        /// <summary>From 0, at the hip, to 1, down the sights.</summary>
        public float AdsShare => raw.ads_share;

        /// <summary>The point between the feet.</summary>
        public Vec3 Feet => new(raw.feet);

        /// <summary>In metres a second.</summary>
        public Vec3 Velocity => new(raw.velocity);

        /// <summary>From 0, standing, to 1, crouched.</summary>
        public float Crouch => raw.crouch;

        /// <summary>The health.</summary>
        public int Health => (int)raw.health;

        /// <summary>The weapon in hand.</summary>
        public int Weapon => raw.weapon;

        /// <summary>The rounds in its magazine.</summary>
        public int Rounds => (int)raw.rounds;

        /// <summary>Its rounds in reserve, or null if they are not limited.</summary>
        public int? Reserve => Optional.Of(raw.reserve);

        /// <summary>How far a reload has come, from 0 to 1, or null without one.</summary>
        public float? ReloadProgress => Optional.Of(raw.reload_progress);

        /// <summary>How much of the fuse of a cooked grenade has burnt, or null.</summary>
        public float? FuseProgress => Optional.Of(raw.fuse_progress);

        /// <summary>How much of the picture a flash has taken, from 0 to 1.</summary>
        public float Blindness => raw.blindness;

        /// <summary>How far a hold of USE has come, or null.</summary>
        public float? UseProgress => Optional.Of(raw.use_progress);

        /// <summary>The mover that USE would act on, or null.</summary>
        public int? UseMover => Optional.Of(raw.use_mover);

        /// <summary>The entity that USE would act on, or null.</summary>
        public uint? UseEntity => raw.use_entity < 0 ? null : (uint)raw.use_entity;

        /// <summary>The share of the usual speed that the game mode allows.</summary>
        public int SpeedPercent => (int)raw.speed_percent;

        /// <summary>Whether the game mode keeps the player from moving.</summary>
        public bool IsFrozen => raw.is_frozen;

        /// <summary>Whether it keeps the player from firing.</summary>
        public bool IsDisarmed => raw.is_disarmed;

        /// <summary>Whether the player stands on something.</summary>
        public bool IsGrounded => raw.is_grounded;

        /// <summary>Whether it sprints.</summary>
        public bool IsSprinting => raw.is_sprinting;
    }

    /// <summary>Another player, as it is to be drawn and as shots meet it.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct PlayerPose
    {
        private readonly BoresightPose raw;

        /// <summary>Its slot.</summary>
        public int Player => raw.player;

        /// <summary>Its team.</summary>
        public Team Team => raw.team;

        /// <summary>Changes at each spawn.</summary>
        public int Life => (int)raw.life;

        /// <summary>The point between its feet.</summary>
        public Vec3 Feet => new(raw.feet);

        /// <summary>Where it looks and shoots from.</summary>
        public Vec3 Eye => new(raw.eye);

        /// <summary>The middle of its chest.</summary>
        public Vec3 Chest => new(raw.chest);

        /// <summary>In metres a second. On a mover, it is relative to that.</summary>
        public Vec3 Velocity => new(raw.velocity);

        /// <summary>Where it faces.</summary>
        public Angles Look => new(raw.look);

        /// <summary>From 0, standing, to 1, crouched.</summary>
        public float Crouch => raw.crouch;

        /// <summary>Roughly the share of its health that is left.</summary>
        public float Health => raw.health;

        /// <summary>The weapon in hand.</summary>
        public int Weapon => raw.weapon;

        /// <summary>The clip that it plays.</summary>
        public Clip Clip => raw.clip;

        /// <summary>How far that has come, from 0 to 1.</summary>
        public float Phase => raw.phase;

        /// <summary>The clip that it takes over from.</summary>
        public Clip PreviousClip => raw.previous_clip;

        /// <summary>Where that one stands.</summary>
        public float PreviousPhase => raw.previous_phase;

        /// <summary>The weight of <c>Clip</c>. The rest is that of <c>PreviousClip</c>.</summary>
        public float Blend => raw.blend;

        /// <summary>How far its aim tilts its spine back.</summary>
        public float SpinePitchDegrees => raw.spine_pitch_deg;

        /// <summary>How far its lean then tilts its spine to the right.</summary>
        public float LeanDegrees => raw.lean_deg;

        /// <summary>Whether its sights are at least half way up.</summary>
        public bool IsAiming => raw.is_aiming;

        /// <summary>Whether it reloads.</summary>
        public bool IsReloading => raw.is_reloading;

        /// <summary>Whether it neither stands on something nor climbs.</summary>
        public bool IsAirborne => raw.is_airborne;

        /// <summary>Whether it sprints.</summary>
        public bool IsSprinting => raw.is_sprinting;

        /// <summary>Whether it is on a ladder.</summary>
        public bool IsClimbing => raw.is_climbing;
    }

    /// <summary>A capsule that shots meet: all points within a radius of a line segment.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Hitbox
    {
        private readonly BoresightHitbox raw;

        /// <summary>The part of the body.</summary>
        public BodyPart Part => raw.part;

        /// <summary>One end of the segment.</summary>
        public Vec3 Start => new(raw.start);

        /// <summary>The other.</summary>
        public Vec3 End => new(raw.end);

        /// <summary>The radius.</summary>
        public float RadiusMetres => raw.radius_m;
    }

    /// <summary>The stretch of a model's animation that a clip plays.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe struct ClipSource
    {
        private readonly BoresightClipSource raw;

        /// <summary>Its time at phase 0.</summary>
        public float FromSeconds => raw.from_s;

        /// <summary>Its time at phase 1.</summary>
        public float ToSeconds => raw.to_s;

        /// <summary>Whether the animation is an upright one, from which a crouch was derived.</summary>
        public bool IsDerivedCrouch => raw.is_derived_crouch;

        /// <summary>The animation's name in the model.</summary>
        public string Animation
        {
            get { fixed (byte* text = raw.animation) { return Utf8.Cached(text); } }
        }
    }
}
