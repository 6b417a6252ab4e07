using System;

namespace Boresight.Tests
{
    /// <summary>With a server's address it plays there. Without one it tests the rest of the API.</summary>
    internal static class Program
    {
        private static int Main(string[] arguments)
        {
            if (arguments.Length > 0)
            {
                return Capture.Run(arguments[0]);
            }
            ApiTests.Run();
            Console.WriteLine("C#: the API's tests passed");
            return 0;
        }
    }
}
