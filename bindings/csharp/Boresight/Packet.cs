using System;
using System.Runtime.InteropServices;

namespace Boresight
{
    /// <summary>Something that a host has to send to a client.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe struct Packet
    {
        private readonly BoresightPacket raw;

        /// <summary>To whom.</summary>
        public int Player => raw.player;

        /// <summary>What it is.</summary>
        public PacketKind Kind => raw.kind;

        /// <summary>The close code, if the client is dropped.</summary>
        public CloseCode CloseCode => (CloseCode)raw.close_code;

        /// <summary>How many bytes it has.</summary>
        public int Length => (int)raw.length;

        /// <summary>Copies them to the start of a buffer.</summary>
        public void CopyTo(byte[] buffer)
        {
            fixed (byte* bytes = raw.bytes)
            {
                Marshal.Copy((IntPtr)bytes, buffer, 0, Length);
            }
        }
    }
}
