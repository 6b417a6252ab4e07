namespace Boresight
{
    /// <summary>The C library gives -1 for a number that is not there.</summary>
    internal static class Optional
    {
        public static int? Of(int number) => number < 0 ? null : number;

        public static float? Of(float number) => number < 0 ? null : number;
    }
}
