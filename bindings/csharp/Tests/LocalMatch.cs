using System;

namespace Boresight.Tests
{
    /// <summary>A host and a client, joined in memory and on a clock of their own. Each frame reads all that a game would.</summary>
    internal sealed class LocalMatch : IDisposable
    {
        private readonly Host host = new(new MatchSettings { Map = "depot", Mode = "capture-the-flag", Character = "human", Fill = 4 });
        private readonly byte[] buffer = new byte[Client.MaxDatagramBytes];
        private readonly int player;
        private TimeSpan time;

        public LocalMatch()
        {
            player = host.Connect(buffer, Client.TakeStream(buffer), new JoinGrant { Team = Team.Blue })!.Value;
        }

        public Client Client { get; } = Client.Create(new Profile("Ada"));

        public string LastChat { get; private set; } = "";

        public int Verdicts { get; private set; }

        public long ItemsRead { get; private set; }

        public void Play(int frames)
        {
            for (int frame = 0; frame < frames; frame++)
            {
                time += TimeSpan.FromMilliseconds(4);
                Client.Update(time, new PlayerInput { Buttons = Buttons.Fire });
                TakeEvents();
                Draw();
                Exchange();
            }
        }

        public void Dispose()
        {
            Client.Dispose();
            host.Dispose();
        }

        private void TakeEvents()
        {
            while (Client.TryPollEvent(out var happened))
            {
                if (happened.Kind == EventKind.Chat)
                {
                    LastChat = happened.Text;
                }
                else if (happened.Kind == EventKind.Judged && happened.PelletCount == 1 && happened.Pellet(0).Y < 1)
                {
                    Verdicts++;
                }
            }
        }

        private void Draw()
        {
            foreach (var pose in Client.GetPlayers())
            {
                ItemsRead += Client.GetHitboxes(pose.Player).Count;
            }
            foreach (ref readonly var entity in Client.GetEntities())
            {
                ItemsRead += entity.Kind == "flag" ? 1 : 0;
            }
            foreach (ref readonly var score in Client.GetScores())
            {
                ItemsRead += score.Name.Length > 0 ? 1 : 0;
            }
            ItemsRead += Client.GetMovers().Count + Client.GetSmoke().Count + Client.GetGoals().Count + Client.GetMenu().Count;
            ItemsRead += Client.GetVariables(Owner.Match).Count + (Client.TryGetVariable(Owner.Match, "red flag", out _) ? 1 : 0);
            ItemsRead += Client.Status.Level.Length + (Client.Statistics.Snapshots > 0 ? 1 : 0) + (Client.Assist.Locked ?? 0);
            if (Client.TryGetCamera(out var camera) && Client.TryTrace(camera.Eye, camera.Angles.Direction, 100, out _))
            {
                ItemsRead++;
            }
        }

        private void Exchange()
        {
            host.ReceiveStream(player, buffer, Client.TakeStream(buffer));
            int length = Client.TakeDatagram(buffer);
            if (length > 0)
            {
                host.ReceiveDatagram(player, time, buffer, length);
            }
            host.Advance(time);
            while (host.TryPollPacket(out var packet))
            {
                packet.CopyTo(buffer);
                if (packet.Kind == PacketKind.Stream)
                {
                    Client.ReceiveStream(buffer, packet.Length);
                }
                else
                {
                    Client.ReceiveDatagram(time, buffer, packet.Length);
                }
            }
        }
    }
}
