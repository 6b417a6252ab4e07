using System;
using System.Collections;
using System.Collections.Generic;

namespace Boresight
{
    /// <summary>A list that its client fills again at the next call for it. A <c>foreach</c> over it allocates nothing.</summary>
    /// <typeparam name="T">Its items.</typeparam>
    public sealed class FrameList<T> : IReadOnlyList<T> where T : unmanaged
    {
        private T[] items;

        internal FrameList(int capacity)
        {
            items = new T[capacity];
        }

        /// <summary>One of the C library's calls that fill a list.</summary>
        internal unsafe delegate Result Filler<TArgument>(
            BoresightClient* client, TArgument argument, void* items, uint capacity, uint* count);

        /// <inheritdoc/>
        public int Count { get; private set; }

        /// <summary>One item, without a copy.</summary>
        public ref readonly T this[int index] =>
            ref (uint)index < Count ? ref items[index] : ref Fail(index);

        T IReadOnlyList<T>.this[int index] => this[index];

        /// <summary>For <c>foreach</c>.</summary>
        public Enumerator GetEnumerator() => new(this);

        IEnumerator<T> IEnumerable<T>.GetEnumerator()
        {
            for (int index = 0; index < Count; index++)
            {
                yield return this[index];
            }
        }

        IEnumerator IEnumerable.GetEnumerator() => ((IEnumerable<T>)this).GetEnumerator();

        internal unsafe FrameList<T> Fill<TArgument>(BoresightClient* client, TArgument argument, Filler<TArgument> filler)
        {
            while (true)
            {
                uint count;
                Result result;
                fixed (T* first = items)
                {
                    result = filler(client, argument, Sized.Prepare(first), (uint)items.Length, &count);
                }
                if (result != Result.BufferTooSmall)
                {
                    BoresightException.Check(result);
                    Count = (int)count;
                    return this;
                }
                items = new T[count + count / 2];
            }
        }

        private static ref T Fail(int index) => throw new ArgumentOutOfRangeException(nameof(index));

        /// <summary>Walks through the list.</summary>
        public struct Enumerator
        {
            private readonly FrameList<T> list;
            private int index;

            internal Enumerator(FrameList<T> list)
            {
                this.list = list;
                index = -1;
            }

            /// <summary>The item that it stands on.</summary>
            public readonly ref readonly T Current => ref list[index];

            /// <summary>Goes on to the next item, if there is one.</summary>
            public bool MoveNext() => ++index < list.Count;
        }
    }
}
