#nullable enable

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Boresight
{
    /// <summary>Texts on their way out of the C library and into it.</summary>
    internal static unsafe class Utf8
    {
        /// <summary>Holds the longest message or name of a variable.</summary>
        public const int ShortBytes = 4 * MaxShortChars + 1;

        private const int MaxShortChars = 400;
        private const int MaxCached = 4096;
        private static readonly Dictionary<long, string> Cache = new();

        public static string Decode(byte* text) => Encoding.UTF8.GetString(text, Length(text));

        /// <summary>A text that was seen before costs no allocation.</summary>
        public static string Cached(byte* text)
        {
            // FNV-1a. Only a 64-bit collision could show a wrong text.
            long hash = unchecked((long)0xcbf29ce484222325);
            for (byte* next = text; *next != 0; next++)
            {
                hash = unchecked((hash ^ *next) * 0x100000001b3);
            }
            lock (Cache)
            {
                if (!Cache.TryGetValue(hash, out var known))
                {
                    if (Cache.Count == MaxCached)
                    {
                        Cache.Clear();
                    }
                    known = Cache[hash] = Decode(text);
                }
                return known;
            }
        }

        /// <summary>Writes the start of a text to a buffer of <see cref="ShortBytes"/>, and returns that.</summary>
        public static byte* EncodeShort(string text, byte* buffer)
        {
            fixed (char* chars = text ?? throw new ArgumentNullException(nameof(text)))
            {
                buffer[Encoding.UTF8.GetBytes(chars, Math.Min(text.Length, MaxShortChars), buffer, ShortBytes - 1)] = 0;
            }
            return buffer;
        }

        private static int Length(byte* text)
        {
            int length = 0;
            while (text[length] != 0)
            {
                length++;
            }
            return length;
        }
    }

    /// <summary>Keeps texts and bytes in place for the length of a call.</summary>
    internal sealed unsafe class Pins : IDisposable
    {
        private readonly List<GCHandle> handles = new();

        public byte* Text(string? text) => text == null ? null : Bytes(Encoding.UTF8.GetBytes(text + "\0"));

        public byte* Bytes(byte[]? bytes)
        {
            if (bytes == null)
            {
                return null;
            }
            var handle = GCHandle.Alloc(bytes, GCHandleType.Pinned);
            handles.Add(handle);
            return (byte*)handle.AddrOfPinnedObject();
        }

        /// <summary>Refuses a length that the array does not have, since the library cannot tell.</summary>
        public static uint CheckedLength(byte[] bytes, int length) =>
            length >= 0 && length <= bytes.Length ? (uint)length : throw new ArgumentOutOfRangeException(nameof(length));

        public void Dispose() => handles.ForEach(handle => handle.Free());
    }
}
