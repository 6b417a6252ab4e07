#nullable enable

using System;
using static Boresight.BoresightException;

namespace Boresight
{
    /// <summary>One match in this process, whose bytes the game carries. It has to be disposed.</summary>
    public sealed unsafe class Host : IDisposable
    {
        private BoresightHost* handle;

        /// <summary>Makes the match. That blocks as the start of a <see cref="ListenServer"/> does.</summary>
        public Host(MatchSettings settings)
        {
            CheckVersion();
            using var pins = new Pins();
            var raw = settings.ToRaw(pins);
            BoresightHost* made;
            Check(Native.boresight_host_create(&raw, &made));
            handle = made;
        }

        private BoresightHost* Handle => handle != null ? handle : throw new ObjectDisposedException(nameof(Host));

        /// <summary>Gives a slot to the client whose stream begins with these bytes. No password or token is checked.</summary>
        /// <returns>Its slot, or null if the hello is not whole yet.</returns>
        /// <exception cref="BoresightException">If the client is refused, with the reason to pass on.</exception>
        public int? Connect(byte[] bytes, int length, JoinGrant? grant = null)
        {
            using var pins = new Pins();
            var raw = (grant ?? new JoinGrant()).ToRaw(pins);
            uint count = Pins.CheckedLength(bytes, length);
            int player;
            uint code = 0;
            var result = Native.boresight_host_connect(Handle, pins.Bytes(bytes), count, &raw, &player, &code);
            if (result == Result.Closed)
            {
                throw Last(result, (CloseCode)code);
            }
            return Check(result) ? player : null;
        }

        /// <summary>Takes in further bytes of a client's stream.</summary>
        public void ReceiveStream(int player, byte[] bytes, int length)
        {
            fixed (byte* first = bytes)
            {
                Check(Native.boresight_host_receive_stream(Handle, player, first, Pins.CheckedLength(bytes, length)));
            }
        }

        /// <summary>Takes in a client's datagram that came at this time.</summary>
        public void ReceiveDatagram(int player, TimeSpan time, byte[] bytes, int length)
        {
            uint count = Pins.CheckedLength(bytes, length);
            fixed (byte* first = bytes)
            {
                Check(Native.boresight_host_receive_datagram(Handle, player, Client.Microseconds(time), first, count));
            }
        }

        /// <summary>Plays the ticks that are due at this time, and returns false once the match is over.</summary>
        public bool Advance(TimeSpan time) => Check(Native.boresight_host_advance(Handle, Client.Microseconds(time)));

        /// <summary>Takes the next packet to send, if there is one.</summary>
        public bool TryPollPacket(out Packet packet)
        {
            Packet value = default;
            bool has = Check(Native.boresight_host_poll_packet(Handle, (BoresightPacket*)Sized.Prepare(&value)));
            packet = value;
            return has;
        }

        /// <summary>Disconnects a client, and holds its slot this long for a client of the same identity.</summary>
        public void Disconnect(int player, TimeSpan hold = default) =>
            Check(Native.boresight_host_disconnect(Handle, player, checked((uint)hold.TotalMilliseconds)));

        /// <summary>Completes the replay, and frees the match.</summary>
        public void Dispose()
        {
            Native.boresight_host_destroy(handle);
            handle = null;
        }
    }

    /// <summary>What the game has decided about a client who connects.</summary>
    public sealed class JoinGrant
    {
        /// <summary>Its team. With none, the game mode picks.</summary>
        public Team Team { get; set; }

        /// <summary>Who it is, such as an account ID. Without one, its identity comes from its key.</summary>
        public string? Identity { get; set; }

        /// <summary>The binding that it gave to <see cref="Client.Create"/>.</summary>
        public byte[]? Binding { get; set; }

        internal unsafe BoresightJoinGrant ToRaw(Pins pins) => new()
        {
            size = (uint)sizeof(BoresightJoinGrant),
            team = (uint)Team,
            identity = pins.Text(Identity),
            binding = pins.Bytes(Binding),
            binding_length = (uint)(Binding?.Length ?? 0),
        };
    }
}
