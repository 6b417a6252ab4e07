namespace Boresight
{
    /// <summary>Each public struct holds nothing but the C library's, so that can be filled in place.</summary>
    internal static unsafe class Sized
    {
        /// <summary>Sets the <c>size</c> that the struct begins with.</summary>
        public static void* Prepare<T>(T* value) where T : unmanaged
        {
            *(uint*)value = (uint)sizeof(T);
            return value;
        }
    }
}
