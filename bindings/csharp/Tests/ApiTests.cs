using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Boresight.Tests
{
    internal static class ApiTests
    {
        public static void Run()
        {
            AFrameReadsTheWholeMatchAndAllocatesNothing();
            ARefusalEndsTheUpdates();
            WrongCallsThrow();
            ALookAndItsDirectionAgreeInUnity();
        }

        private static void Require(bool holds, [CallerLineNumber] int line = 0)
        {
            if (!holds)
            {
                throw new InvalidOperationException($"ApiTests.cs:{line} does not hold");
            }
        }

        private static T Thrown<T>(Action call) where T : Exception
        {
            try
            {
                call();
            }
            catch (T exception)
            {
                return exception;
            }
            throw new InvalidOperationException($"There was no {typeof(T).Name}");
        }

        private static void AFrameReadsTheWholeMatchAndAllocatesNothing()
        {
            using var match = new LocalMatch();
            var client = match.Client;
            match.Play(250);
            client.Say("h\u00e9llo \U0001F600");
            match.Play(500);
            Require(match.LastChat == "h\u00e9llo \U0001F600" && match.Verdicts > 10);
            Require(client.Status.Team == Team.Blue && client.Status.Level == "depot");
            Require(client.GetWeapons()[client.Status.WeaponInSlot(0)!.Value].Name == "rifle");
            Require(client.GetTriangles().Count > client.GetMovers().Count && client.GetMovers().Count > 3);
            Require(client.GetPlaces().Any(place => place.Name == "flag_red"));
            Require(client.GetScores().Count(score => score.Name == "Ada") == 1);
            Require(client.GetColumns().Single().Name == "score");
            Require(client.TryGetClipSource(Clip.Run, false, out var run) && run.Animation == "run");
            Thrown<ArgumentOutOfRangeException>(() => _ = client.GetColumns()[1]);

            long readBefore = match.ItemsRead;
            long allocatedBefore = GC.GetAllocatedBytesForCurrentThread();
            match.Play(250);
            Require(GC.GetAllocatedBytesForCurrentThread() == allocatedBefore);
            Require(match.ItemsRead > readBefore + 250 * 10);
        }

        private static void ARefusalEndsTheUpdates()
        {
            using var server = new ListenServer(new MatchSettings { Map = "depot" }, password: "swordfish");
            var options = new ConnectOptions { Fingerprint = server.Fingerprint };
            using var client = Client.Connect(server.LocalAddress, new Profile("Ada") { Password = "herring" }, options);
            for (int frame = 0; frame < 3000 && client.Update(default); frame++)
            {
                Thread.Sleep(10);
            }
            Require(client.Ending?.Code == Result.Closed && client.Ending.Message.Contains("password"));
            Require(client.Status.State == State.Ended && client.Status.CloseCode == CloseCode.WrongPassword);
        }

        private static void WrongCallsThrow()
        {
            var missing = Thrown<BoresightException>(() => new Host(new MatchSettings { Map = "d\u00e9p\u00f4t.glb" }).Dispose());
            Require(missing.Code == Result.BadContent && missing.Message.Contains("d\u00e9p\u00f4t.glb"));
            Thrown<ArgumentException>(() => Client.Create(new Profile("Ada") { Key = new byte[31] }));

            var client = Client.Create(new Profile("Ada"));
            client.TuneAssist(new AssistTuning { Declined = Techniques.StickyAim | Techniques.Magnetism });
            Require(Thrown<BoresightException>(() => client.Update(default)).Code == Result.WrongState);
            Require(Thrown<BoresightException>(() => client.TakeDatagram(new byte[8])).Code == Result.BufferTooSmall);
            Thrown<ArgumentOutOfRangeException>(() => client.ReceiveStream(new byte[8], 9));
            client.Dispose();
            client.Dispose();
            Thrown<ObjectDisposedException>(() => client.GetPlayers());
        }

        private static void ALookAndItsDirectionAgreeInUnity()
        {
            var look = new Angles(30, 20);
            var way = look.Direction.ToUnity();
            double yaw = look.ToUnity().Yaw * Math.PI / 180;
            double pitch = look.ToUnity().Pitch * Math.PI / 180;
            // Where `Quaternion.Euler(pitch, yaw, 0)` turns Unity's forward, which is +Z.
            Require(Math.Abs(way.X - Math.Cos(pitch) * Math.Sin(yaw)) < 1e-4);
            Require(Math.Abs(way.Y + Math.Sin(pitch)) < 1e-4);
            Require(Math.Abs(way.Z - Math.Cos(pitch) * Math.Cos(yaw)) < 1e-4);
            Require(Math.Abs(Angles.Towards(look.Direction.ToUnreal().FromUnreal()).Yaw - look.Yaw) < 1e-3);
        }
    }
}
