using static Boresight.BoresightException;

namespace Boresight
{
    // The game mode's side of a client.
    public sealed unsafe partial class Client
    {
        private readonly FrameList<GameEntity> entities = new(32);
        private readonly FrameList<Variable> variables = new(16);
        private readonly FrameList<Goal> goals = new(16);
        private readonly FrameList<MenuItem> menu = new(32);
        private readonly FrameList<Column> columns = new(8);
        private readonly FrameList<Score> scores = new(128);

        /// <summary>The entities of the last update.</summary>
        public FrameList<GameEntity> GetEntities() => entities.Fill(Handle, 0, static (client, _, items, capacity, count) =>
            Native.boresight_client_entities(client, (BoresightEntity*)items, capacity, count));

        /// <summary>One variable, if it is set. The score of a player or a team is the one named <c>score</c>.</summary>
        public bool TryGetVariable(Owner owner, string name, out Variable variable)
        {
            byte* buffer = stackalloc byte[Utf8.ShortBytes];
            Variable value = default;
            var raw = (BoresightVariable*)Sized.Prepare(&value);
            bool has = Check(Native.boresight_client_variable(Handle, owner.Raw, Utf8.EncodeShort(name, buffer), raw));
            variable = value;
            return has;
        }

        /// <summary>One owner's variables, in the order of their names.</summary>
        public FrameList<Variable> GetVariables(Owner owner) => variables.Fill(Handle, owner.Raw, static (client, raw, items, capacity, count) =>
            Native.boresight_client_variables(client, raw, (BoresightVariable*)items, capacity, count));

        /// <summary>The player's goals, oldest first.</summary>
        public FrameList<Goal> GetGoals() => goals.Fill(Handle, 0, static (client, _, items, capacity, count) =>
            Native.boresight_client_goals(client, (BoresightGoal*)items, capacity, count));

        /// <summary>The player's menu.</summary>
        public FrameList<MenuItem> GetMenu() => menu.Fill(Handle, 0, static (client, _, items, capacity, count) =>
            Native.boresight_client_menu(client, (BoresightMenuItem*)items, capacity, count));

        /// <summary>The columns that the game mode adds to the scoreboard.</summary>
        public FrameList<Column> GetColumns() => columns.Fill(Handle, 0, static (client, _, items, capacity, count) =>
            Native.boresight_client_columns(client, (BoresightColumn*)items, capacity, count));

        /// <summary>The scoreboard, in slot order.</summary>
        public FrameList<Score> GetScores() => scores.Fill(Handle, 0, static (client, _, items, capacity, count) =>
            Native.boresight_client_scores(client, (BoresightScore*)items, capacity, count));

        /// <summary>Sends the game mode a message of up to 200 characters.</summary>
        public void SendMessage(string text)
        {
            byte* buffer = stackalloc byte[Utf8.ShortBytes];
            GoesOn(Native.boresight_client_send_message(Handle, Utf8.EncodeShort(text, buffer)));
        }

        /// <summary>Says a line of up to 200 characters to everybody, or to the player's team.</summary>
        public void Say(string text, bool isForTeam = false)
        {
            byte* buffer = stackalloc byte[Utf8.ShortBytes];
            GoesOn(Native.boresight_client_say(Handle, Utf8.EncodeShort(text, buffer), isForTeam));
        }

        /// <summary>Reports a player to the server's operator, with a reason of up to 200 characters.</summary>
        public void Report(byte player, string reason)
        {
            byte* buffer = stackalloc byte[Utf8.ShortBytes];
            GoesOn(Native.boresight_client_report(Handle, player, Utf8.EncodeShort(reason, buffer)));
        }
    }
}
