using static Boresight.BoresightException;

namespace Boresight
{
    // What there is to draw.
    public sealed unsafe partial class Client
    {
        private readonly FrameList<PlayerPose> players = new(128);
        private readonly FrameList<Hitbox> hitboxes = new(32);
        private readonly FrameList<Mover> movers = new(64);
        private readonly FrameList<Smoke> smoke = new(32);
        private readonly FrameList<Triangle> triangles = new(1);
        private readonly FrameList<Place> places = new(1);
        private readonly FrameList<Weapon> weapons = new(32);

        /// <summary>What aim assist grants, and gives to draw.</summary>
        public Assist Assist
        {
            get
            {
                Assist assist;
                Check(Native.boresight_client_assist(Handle, (BoresightAssist*)Sized.Prepare(&assist)));
                return assist;
            }
        }

        /// <summary>The camera of the last update. There is none while the player is dead, or watches.</summary>
        public bool TryGetCamera(out CameraView camera)
        {
            CameraView value = default;
            var raw = (BoresightCamera*)Sized.Prepare(&value);
            bool has = Check(Native.boresight_client_camera(Handle, raw));
            camera = value;
            return has;
        }

        /// <summary>The other players of the last update. Draw them as they are, without smoothing of your own.</summary>
        public FrameList<PlayerPose> GetPlayers() => players.Fill(Handle, 0, static (client, _, items, capacity, count) =>
            Native.boresight_client_players(client, (BoresightPose*)items, capacity, count));

        /// <summary>The hitboxes of one of them.</summary>
        public FrameList<Hitbox> GetHitboxes(int player) => hitboxes.Fill(Handle, player, static (client, player, items, capacity, count) =>
            Native.boresight_client_hitboxes(client, player, (BoresightHitbox*)items, capacity, count));

        /// <summary>Which of the model's animations a clip plays, if the match has a character.</summary>
        public bool TryGetClipSource(Clip clip, bool isCrouched, out ClipSource source)
        {
            ClipSource value = default;
            var raw = (BoresightClipSource*)Sized.Prepare(&value);
            bool has = Check(Native.boresight_client_clip_source(Handle, (uint)clip, isCrouched, raw));
            source = value;
            return has;
        }

        /// <summary>The movers of the last update.</summary>
        public FrameList<Mover> GetMovers() => movers.Fill(Handle, 0, static (client, _, items, capacity, count) =>
            Native.boresight_client_movers(client, (BoresightMover*)items, capacity, count));

        /// <summary>The smoke of the last update.</summary>
        public FrameList<Smoke> GetSmoke() => smoke.Fill(Handle, 0, static (client, _, items, capacity, count) =>
            Native.boresight_client_smoke(client, (BoresightSmoke*)items, capacity, count));

        /// <summary>The triangles of the still level, or of a mover's closed shape.</summary>
        public FrameList<Triangle> GetTriangles(int? mover = null) => triangles.Fill(Handle, mover ?? -1, static (client, id, items, capacity, count) =>
            Native.boresight_client_triangles(client, id, (BoresightTriangle*)items, capacity, count));

        /// <summary>The level's spawn points, zones, markers, ladders and jump pads.</summary>
        public FrameList<Place> GetPlaces() => places.Fill(Handle, 0, static (client, _, items, capacity, count) =>
            Native.boresight_client_places(client, (BoresightPlace*)items, capacity, count));

        /// <summary>The match's weapons. Each one's ID is its place in the list.</summary>
        public FrameList<Weapon> GetWeapons() => weapons.Fill(Handle, 0, static (client, _, items, capacity, count) =>
            Native.boresight_client_weapons(client, (BoresightWeapon*)items, capacity, count));

        /// <summary>The first wall, mover or player that a bullet would meet within the range, if there is one.</summary>
        public bool TryTrace(Vec3 origin, Vec3 direction, float rangeMetres, out Hit hit)
        {
            Hit value = default;
            var raw = (BoresightHit*)Sized.Prepare(&value);
            bool has = Check(Native.boresight_client_trace(Handle, origin.Raw, direction.Raw, rangeMetres, raw));
            hit = value;
            return has;
        }
    }
}
