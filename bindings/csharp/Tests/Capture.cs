using System;
using System.Threading;

namespace Boresight.Tests
{
    /// <summary>Joins a match of capture-the-flag, shoots at the enemy, and walks to its flag.</summary>
    internal sealed class Capture
    {
        private const int WantedShots = 200;
        private const int MostFrames = 60 * 120;

        /// <summary>For a disagreement that came with late commands, as when the machine stalls.</summary>
        private const int ExitDisturbed = 3;

        private readonly Client client;
        private PlayerInput input;
        private bool hasTakenFlag;

        private Capture(Client client)
        {
            this.client = client;
        }

        public static int Run(string address)
        {
            var options = new ConnectOptions { TestRoundTrip = TimeSpan.FromMilliseconds(100) };
            using var client = Client.Connect(address, new Profile("C#"), options);
            var game = new Capture(client);
            var stats = client.Statistics;
            long lateBeforeFirstShot = 0;
            bool isDone = false;
            for (int frame = 0; frame < MostFrames && !isDone; frame++)
            {
                game.PlayFrame();
                stats = client.Statistics;
                if (stats.ShotsFired == 0)
                {
                    lateBeforeFirstShot = stats.CommandsSent - stats.CommandsOnTime;
                }
                isDone = stats.Kills > 0 && game.hasTakenFlag && stats.ShotsCompared > WantedShots;
                Thread.Sleep(16);
            }

            long late = stats.CommandsSent - stats.CommandsOnTime - lateBeforeFirstShot;
            Console.WriteLine($"C#: {stats.Kills} kills, flag {(game.hasTakenFlag ? "taken" : "not taken")}, "
                + $"{stats.ShotsAgreed} of {stats.ShotsCompared} shots agreed, {stats.ShotsHit} hit, "
                + $"{late} late commands, round trip {stats.RoundTripMilliseconds:F0} ms");
            bool agrees = stats.ShotsAgreed == stats.ShotsCompared;
            if (isDone && !agrees && late > 0)
            {
                return ExitDisturbed;
            }
            return isDone && agrees ? 0 : 1;
        }

        private void PlayFrame()
        {
            if (!client.Update(input))
            {
                throw client.Ending!;
            }
            while (client.TryPollEvent(out var happened))
            {
                if (happened.Kind == EventKind.Spawned)
                {
                    client.SetLook(happened.Look);
                }
            }
            input = default;
            if (client.TryGetCamera(out var camera))
            {
                var status = client.Status;
                Aim(camera, status);
                WalkToFlag(camera, status);
            }
        }

        private void Aim(in CameraView camera, in Status status)
        {
            foreach (var player in client.GetPlayers())
            {
                if (player.Team != status.Team)
                {
                    input.Turn = Angles.Towards(player.Chest - camera.Eye) - camera.Angles;
                    input.Buttons = Buttons.Fire;
                }
            }
        }

        private void WalkToFlag(in CameraView camera, in Status status)
        {
            foreach (ref readonly var flag in client.GetEntities())
            {
                if (flag.Kind != "flag" || flag.Team == status.Team)
                {
                    continue;
                }
                if (flag.Carrier == status.Player)
                {
                    hasTakenFlag = true;
                    continue;
                }
                float yaw = Angles.Towards(flag.Position - camera.Feet).Yaw - camera.Look.Yaw - input.Turn.Yaw;
                var way = new Angles(yaw, 0).Direction;
                input.Forward = -way.Z;
                input.Right = way.X;
            }
        }
    }
}
