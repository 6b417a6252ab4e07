namespace Boresight
{
    /// <summary>What the player does in a frame.</summary>
    public struct PlayerInput
    {
        /// <summary>How far the look has turned since the last update.</summary>
        public Angles Turn { get; set; }

        /// <summary>Movement ahead, from -1 to 1.</summary>
        public float Forward { get; set; }

        /// <summary>Movement to the right, from -1 to 1.</summary>
        public float Right { get; set; }

        /// <summary>The buttons that are down.</summary>
        public Buttons Buttons { get; set; }

        /// <summary>The weapon slot that is wanted, from 0 to 3.</summary>
        public int Slot { get; set; }

        internal readonly unsafe BoresightInput Raw => new()
        {
            size = (uint)sizeof(BoresightInput),
            turn = Turn.Raw,
            forward = Forward,
            right = Right,
            buttons = (uint)Buttons,
            slot = (uint)Slot,
        };
    }
}
