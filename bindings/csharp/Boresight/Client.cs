#nullable enable

using System;
using static Boresight.BoresightException;

namespace Boresight
{
    /// <summary>One player's end of a match. One thread at a time uses it, and it has to be disposed.</summary>
    /// <remarks>In each frame, call <see cref="Update(in PlayerInput)"/>, take the events, and draw. None of that allocates.</remarks>
    public sealed unsafe partial class Client : IDisposable
    {
        private BoresightClient* handle;

        private Client(BoresightClient* handle)
        {
            this.handle = handle;
        }

        /// <summary>Why the connection has ended, once an update has returned false.</summary>
        public BoresightException? Ending { get; private set; }

        /// <summary>How the connection and the match stand.</summary>
        public Status Status
        {
            get
            {
                Status status;
                Check(Native.boresight_client_status(Handle, (BoresightStatus*)Sized.Prepare(&status)));
                return status;
            }
        }

        /// <summary>The totals and the delays.</summary>
        public Statistics Statistics
        {
            get
            {
                Statistics stats;
                Check(Native.boresight_client_stats(Handle, (BoresightStats*)Sized.Prepare(&stats)));
                return stats;
            }
        }

        private BoresightClient* Handle => handle != null ? handle : throw new ObjectDisposedException(nameof(Client));

        /// <summary>Begins to join a server over QUIC. It blocks only while a host name is looked up.</summary>
        public static Client Connect(string address, Profile profile, ConnectOptions? options = null)
        {
            CheckVersion();
            using var pins = new Pins();
            var rawProfile = profile.ToRaw(pins);
            var rawOptions = (options ?? new ConnectOptions()).ToRaw(pins, address);
            BoresightClient* handle;
            Check(Native.boresight_client_connect(&rawProfile, &rawOptions, &handle));
            return new Client(handle);
        }

        /// <summary>Gives the player's input at this moment, and fixes what the frame shows.</summary>
        /// <returns>False once the connection has ended. <see cref="Ending"/> then says why.</returns>
        public bool Update(in PlayerInput input)
        {
            var raw = input.Raw;
            return GoesOn(Native.boresight_client_update(Handle, &raw));
        }

        /// <summary>Sets the look, as after a spawn. Otherwise use the input's turn, since recoil moves the look too.</summary>
        public void SetLook(Angles look) => Check(Native.boresight_client_set_look(Handle, look.Raw));

        /// <summary>Takes the next event up to the last update, if there is one.</summary>
        public bool TryPollEvent(out GameEvent next)
        {
            GameEvent value = default;
            bool has = Check(Native.boresight_client_poll_event(Handle, (BoresightEvent*)Sized.Prepare(&value)));
            next = value;
            return has;
        }

        /// <summary>Connects again, with a fresh token if one is needed. The server gives the slot back if it is in time.</summary>
        public void Reconnect(string? token = null)
        {
            using var pins = new Pins();
            Check(Native.boresight_client_reconnect(Handle, pins.Text(token)));
            Ending = null;
        }

        /// <summary>Sets the player's own settings for aim assist.</summary>
        public void TuneAssist(AssistTuning tuning)
        {
            var raw = tuning.ToRaw();
            Check(Native.boresight_client_tune_assist(Handle, &raw));
        }

        /// <summary>Says goodbye to the server, and frees the client.</summary>
        public void Dispose()
        {
            Native.boresight_client_destroy(handle);
            handle = null;
        }

        /// <summary>The end of a connection is part of any game, so it is no exception.</summary>
        private bool GoesOn(Result result)
        {
            if (result is Result.NoServer or Result.Closed or Result.Lost or Result.Failed or Result.BadContent)
            {
                Ending ??= Last(result, Status.CloseCode);
                return false;
            }
            return Check(result);
        }
    }
}
