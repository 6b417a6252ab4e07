using System;

namespace Boresight
{
    /// <summary>A call that failed, with the library's code and its message in English.</summary>
    public sealed unsafe class BoresightException : Exception
    {
        private BoresightException(Result code, CloseCode closeCode) : base(Utf8.Decode(Native.boresight_last_error()))
        {
            Code = code;
            CloseCode = closeCode;
        }

        /// <summary>The kind of failure.</summary>
        public Result Code { get; }

        /// <summary>Why a connection was refused or closed.</summary>
        public CloseCode CloseCode { get; }

        /// <summary>This thread's last error.</summary>
        internal static BoresightException Last(Result code, CloseCode closeCode = default) => new(code, closeCode);

        /// <summary>Throws on an error, and otherwise returns whether the call gave something.</summary>
        internal static bool Check(Result result) => result < Result.Ok ? throw Last(result) : result == Result.Ok;

        internal static void CheckVersion() => Check(Native.boresight_check_version(Native.BORESIGHT_API_VERSION));
    }
}
