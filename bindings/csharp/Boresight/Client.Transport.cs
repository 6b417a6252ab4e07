#nullable enable

using System;
using static Boresight.BoresightException;

namespace Boresight
{
    // A client whose bytes the game carries.
    public sealed unsafe partial class Client
    {
        /// <summary>No datagram is longer, and no <see cref="Packet"/>.</summary>
        public static int MaxDatagramBytes => (int)Native.BORESIGHT_MAX_DATAGRAM_BYTES;

        /// <summary>Makes a client for the game's own transport. Its hello waits in <see cref="TakeStream"/>.</summary>
        /// <param name="profile">Who joins.</param>
        /// <param name="binding">A secret of this connection that both ends know, so that no host can reuse the hello.</param>
        public static Client Create(Profile profile, byte[]? binding = null)
        {
            CheckVersion();
            using var pins = new Pins();
            var raw = profile.ToRaw(pins);
            BoresightClient* handle;
            Check(Native.boresight_client_create(&raw, pins.Bytes(binding), (uint)(binding?.Length ?? 0), &handle));
            return new Client(handle);
        }

        /// <summary>The update for such a client, at a time on a clock that never runs back.</summary>
        public bool Update(TimeSpan time, in PlayerInput input)
        {
            var raw = input.Raw;
            return GoesOn(Native.boresight_client_update_at(Handle, Microseconds(time), &raw));
        }

        /// <summary>Takes in bytes of the host's stream, which is reliable and ordered.</summary>
        public void ReceiveStream(byte[] bytes, int length)
        {
            fixed (byte* first = bytes)
            {
                GoesOn(Native.boresight_client_receive_stream(Handle, first, Pins.CheckedLength(bytes, length)));
            }
        }

        /// <summary>Takes in a datagram that came at this time.</summary>
        public void ReceiveDatagram(TimeSpan time, byte[] bytes, int length)
        {
            uint count = Pins.CheckedLength(bytes, length);
            fixed (byte* first = bytes)
            {
                GoesOn(Native.boresight_client_receive_datagram(Handle, Microseconds(time), first, count));
            }
        }

        /// <summary>Fills a buffer with the next bytes for the stream to the host, and returns how many, or 0.</summary>
        public int TakeStream(byte[] buffer)
        {
            uint length;
            fixed (byte* first = buffer)
            {
                return GoesOn(Native.boresight_client_take_stream(Handle, first, (uint)buffer.Length, &length)) ? (int)length : 0;
            }
        }

        /// <summary>Fills a buffer of <see cref="MaxDatagramBytes"/> with a datagram, and returns its length, or 0.</summary>
        public int TakeDatagram(byte[] buffer)
        {
            uint length;
            fixed (byte* first = buffer)
            {
                return GoesOn(Native.boresight_client_take_datagram(Handle, first, (uint)buffer.Length, &length)) ? (int)length : 0;
            }
        }

        /// <summary>Ends the client, since its transport was lost or the host has closed it.</summary>
        public void Close(CloseCode code, string reason)
        {
            using var pins = new Pins();
            GoesOn(Native.boresight_client_close(Handle, (uint)code, pins.Text(reason)));
        }

        internal static ulong Microseconds(TimeSpan time) => checked((ulong)time.Ticks) / 10;
    }
}
