namespace Boresight
{
    /// <summary>Whose a variable is.</summary>
    public readonly struct Owner
    {
        internal Owner(BoresightOwner raw)
        {
            Raw = raw;
        }

        private Owner(OwnerKind kind, uint id) : this(new BoresightOwner { kind = (uint)kind, id = id }) { }

        /// <summary>The match itself.</summary>
        public static Owner Match => default;

        /// <summary>Which kind of owner it is.</summary>
        public OwnerKind Kind => (OwnerKind)Raw.kind;

        /// <summary>The <see cref="Team"/>, the player's slot or the entity's ID.</summary>
        public uint Id => Raw.id;

        internal BoresightOwner Raw { get; }

        /// <summary>A team.</summary>
        public static Owner OfTeam(Team team) => new(OwnerKind.Team, (uint)team);

        /// <summary>A player.</summary>
        public static Owner OfPlayer(int player) => new(OwnerKind.Player, (uint)player);

        /// <summary>An entity.</summary>
        public static Owner OfEntity(uint entity) => new(OwnerKind.Entity, entity);
    }
}
