#nullable enable

using System;
using static Boresight.BoresightException;

namespace Boresight
{
    /// <summary>A server in this process, which players join over QUIC. It has to be disposed.</summary>
    public sealed unsafe class ListenServer : IDisposable
    {
        private BoresightServer* handle;

        /// <summary>Starts it. That blocks while the files are read, and longer the first time that a level is baked.</summary>
        /// <param name="settings">What is played.</param>
        /// <param name="address">The UDP address, such as <c>0.0.0.0:27500</c>. Without one, a free port on loopback.</param>
        /// <param name="password">What a player has to know.</param>
        public ListenServer(MatchSettings settings, string? address = null, string? password = null)
        {
            CheckVersion();
            using var pins = new Pins();
            var rawSettings = settings.ToRaw(pins);
            var options = new BoresightListenOptions { address = pins.Text(address), password = pins.Text(password) };
            Sized.Prepare(&options);
            BoresightServer* started;
            Check(Native.boresight_server_start(&rawSettings, &options, &started));
            handle = started;

            BoresightServerInfo info;
            Check(Native.boresight_server_info(handle, (BoresightServerInfo*)Sized.Prepare(&info)));
            Port = (int)info.port;
            LocalAddress = Utf8.Decode(info.local_address);
            Fingerprint = Utf8.Decode(info.fingerprint);
        }

        /// <summary>Its UDP port.</summary>
        public int Port { get; }

        /// <summary>The address at which this machine's own player joins.</summary>
        public string LocalAddress { get; }

        /// <summary>What players on other machines know it by.</summary>
        public string Fingerprint { get; }

        /// <summary>Tells the clients, completes the replay, and frees the server.</summary>
        public void Dispose()
        {
            Native.boresight_server_destroy(handle);
            handle = null;
        }
    }
}
