// Tests the C library as a game would call it, rightly and wrongly. Its argument is a folder for a replay.

#define _POSIX_C_SOURCE 200809L

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "boresight.h"

#define CHECK(condition) check((condition), #condition, __LINE__)
#define OK(call) CHECK((call) == BORESIGHT_RESULT_OK)
#define FAILS(call, code, words) CHECK((call) == BORESIGHT_RESULT_##code && strstr(boresight_last_error(), words))

static int checks;

static void check(bool holds, const char *text, int line) {
    checks++;
    if (!holds) {
        fprintf(stderr, "api.c:%d: %s\nthe last error: %s\n", line, text, boresight_last_error());
        exit(EXIT_FAILURE);
    }
}

static const BoresightProfile ADA = {.size = sizeof ADA, .name = "Ada \xE2\x9C\x93"};
static const BoresightInput IDLE = {.size = sizeof IDLE};

// A host and a client, joined in memory and on a clock of their own.
typedef struct Match {
    BoresightHost *host;
    BoresightClient *client;
    int32_t player;
    uint64_t time_us;
} Match;

static Match begin_match(const BoresightMatchSettings *settings) {
    Match match = {.time_us = 5000000};
    const uint8_t binding[] = "secret";
    OK(boresight_host_create(settings, &match.host));
    OK(boresight_client_create(&ADA, binding, sizeof binding, &match.client));

    BoresightJoinGrant grant = {.size = sizeof grant, .team = BORESIGHT_TEAM_BLUE};
    uint8_t hello[1024];
    uint32_t length;
    OK(boresight_client_take_stream(match.client, hello, sizeof hello, &length));
    uint32_t code;
    FAILS(boresight_host_connect(match.host, hello, length, &grant, &match.player, &code), CLOSED, "does not prove");
    CHECK(code == BORESIGHT_CLOSE_CODE_PROTOCOL_ERROR);
    grant.binding = binding;
    grant.binding_length = sizeof binding;
    CHECK(boresight_host_connect(match.host, hello, length - 1, &grant, &match.player, NULL) == BORESIGHT_RESULT_EMPTY);
    OK(boresight_host_connect(match.host, hello, length, &grant, &match.player, NULL));
    return match;
}

static void play(Match *match, const BoresightInput *input, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        match->time_us += 4000;
        OK(boresight_client_update_at(match->client, match->time_us, input));
        uint8_t bytes[BORESIGHT_MAX_DATAGRAM_BYTES];
        uint32_t length;
        // A buffer of three bytes shows that the stream can be taken in pieces.
        while (boresight_client_take_stream(match->client, bytes, 3, &length) == BORESIGHT_RESULT_OK) {
            OK(boresight_host_receive_stream(match->host, match->player, bytes, length));
        }
        if (boresight_client_take_datagram(match->client, bytes, sizeof bytes, &length) == BORESIGHT_RESULT_OK) {
            OK(boresight_host_receive_datagram(match->host, match->player, match->time_us, bytes, length));
        }
        OK(boresight_host_advance(match->host, match->time_us));
        BoresightPacket packet = {.size = sizeof packet};
        while (boresight_host_poll_packet(match->host, &packet) == BORESIGHT_RESULT_OK) {
            CHECK(packet.player == match->player && packet.kind != BORESIGHT_PACKET_KIND_CLOSE);
            OK(packet.kind == BORESIGHT_PACKET_KIND_STREAM
                   ? boresight_client_receive_stream(match->client, packet.bytes, packet.length)
                   : boresight_client_receive_datagram(match->client, match->time_us, packet.bytes, packet.length));
        }
    }
}

// Takes events up to the first of this kind, which has to be there.
static BoresightEvent event_of_kind(BoresightClient *client, BoresightEventKind kind) {
    BoresightEvent event = {.size = sizeof event};
    do {
        OK(boresight_client_poll_event(client, &event));
    } while (event.kind != kind);
    return event;
}

static void the_level_can_be_read(BoresightClient *client) {
    uint32_t count;
    FAILS(boresight_client_triangles(client, BORESIGHT_NONE, NULL, 0, &count), BUFFER_TOO_SMALL, "are needed");
    BoresightTriangle *triangles = calloc(count, sizeof *triangles);
    triangles->size = sizeof *triangles;
    FAILS(boresight_client_triangles(client, BORESIGHT_NONE, triangles, count - 1, &count), BUFFER_TOO_SMALL, "room");
    CHECK(triangles[count - 2].size == sizeof *triangles && triangles[count - 1].size == 0);
    OK(boresight_client_triangles(client, BORESIGHT_NONE, triangles, count, &count));
    FAILS(boresight_client_triangles(client, 63, triangles, count, &count), INVALID_ARGUMENT, "no mover 63");
    OK(boresight_client_triangles(client, 0, triangles, count, &count));
    CHECK(count >= 12);
    free(triangles);

    BoresightMover movers[64] = {{.size = sizeof *movers}};
    OK(boresight_client_movers(client, movers, 64, &count));
    CHECK(count >= 4 && movers[3].id == 3 && movers[3].name[0] && movers[3].y_axis.y == 1);

    BoresightPlace places[128] = {{.size = sizeof *places}};
    unsigned kinds = 0;
    OK(boresight_client_places(client, places, 128, &count));
    for (uint32_t index = 0; index < count; index++) {
        kinds |= 1u << places[index].kind;
    }
    CHECK(kinds == 31);
}

static void players_can_be_drawn_and_traced(BoresightClient *client) {
    BoresightPose players[8] = {{.size = sizeof *players}};
    BoresightHitbox hitboxes[32] = {{.size = sizeof *hitboxes}};
    uint32_t count;
    OK(boresight_client_players(client, players, 8, &count));
    CHECK(count > 0 && players->clip != BORESIGHT_CLIP_NONE && players->eye.y > players->feet.y + 1);
    OK(boresight_client_hitboxes(client, players->player, hitboxes, 32, &count));
    CHECK(count > 6 && hitboxes->part == BORESIGHT_BODY_PART_HEAD);
    FAILS(boresight_client_hitboxes(client, -1, hitboxes, 32, &count), INVALID_ARGUMENT, "no player");

    BoresightVec3 above = hitboxes->start;
    BoresightHit hit = {.size = sizeof hit};
    above.y += 0.4f;
    OK(boresight_client_trace(client, above, (BoresightVec3){0, -5, 0}, 10, &hit));
    CHECK(hit.player == players->player && hit.part == BORESIGHT_BODY_PART_HEAD && hit.distance_m < 0.4f);
    CHECK(boresight_client_trace(client, above, (BoresightVec3){0, 0, 0}, 10, &hit) == BORESIGHT_RESULT_EMPTY);

    BoresightClipSource source = {.size = sizeof source};
    OK(boresight_client_clip_source(client, BORESIGHT_CLIP_RUN, false, &source));
    CHECK(strcmp(source.animation, "run") == 0 && source.to_s > source.from_s);
    FAILS(boresight_client_clip_source(client, 99, false, &source), INVALID_ARGUMENT, "`clip`");
}

static void the_mode_can_be_read(Match *match) {
    BoresightClient *client = match->client;
    BoresightOwner of_match = {BORESIGHT_OWNER_KIND_MATCH, 0};
    BoresightVariable variables[8] = {{.size = sizeof *variables}};
    uint32_t count;
    OK(boresight_client_variable(client, of_match, "red flag", variables));
    CHECK(variables->kind == BORESIGHT_VALUE_KIND_TEXT && strcmp(variables->text, "home") == 0);
    CHECK(boresight_client_variable(client, of_match, "nothing", variables) == BORESIGHT_RESULT_EMPTY);
    OK(boresight_client_variables(client, of_match, variables, 8, &count));
    CHECK(count == 2 && strcmp(variables->name, "blue flag") == 0);
    BoresightOwner of_no_team = {BORESIGHT_OWNER_KIND_TEAM, BORESIGHT_TEAM_NONE};
    FAILS(boresight_client_variables(client, of_no_team, variables, 8, &count), INVALID_ARGUMENT, "owner.id");

    BoresightGoal goals[16] = {{.size = sizeof *goals}};
    OK(boresight_client_goals(client, goals, 16, &count));
    CHECK(count >= 2 && goals->label[0]);
    BoresightColumn column = {.size = sizeof column};
    OK(boresight_client_columns(client, &column, 1, &count));
    CHECK(strcmp(column.name, "score") == 0);
    OK(boresight_client_menu(client, NULL, 0, &count));
    BoresightScore scores[8] = {{.size = sizeof *scores}};
    OK(boresight_client_scores(client, scores, 8, &count));
    CHECK(count == 4 && strcmp(scores[match->player].name, ADA.name) == 0);

    OK(boresight_client_say(client, "h\xC3\xA9llo", true));
    FAILS(boresight_client_say(client, "h\xE9llo", true), INVALID_ARGUMENT, "UTF-8");
    play(match, &IDLE, 20);
    BoresightEvent chat = event_of_kind(client, BORESIGHT_EVENT_KIND_CHAT);
    CHECK(chat.player == match->player && chat.is_for_team && strcmp(chat.text, "h\xC3\xA9llo") == 0);
}

static void a_match_is_played_over_the_games_own_transport(const char *replays) {
    BoresightMatchSettings settings = {.size = sizeof settings, .map = "depot", .character = "human", .fill = 4};
    settings.mode = "capture-the-flag";
    settings.replays = replays;
    Match match = begin_match(&settings);
    play(&match, &IDLE, 250);

    BoresightStatus status = {.size = sizeof status};
    OK(boresight_client_status(match.client, &status));
    CHECK(status.state == BORESIGHT_STATE_PLAYING && status.team == BORESIGHT_TEAM_BLUE);
    CHECK(status.player == match.player && status.tick_rate == 128 && strcmp(status.level, "depot") == 0);
    BoresightWeapon weapons[32] = {{.size = sizeof *weapons}};
    uint32_t count;
    OK(boresight_client_weapons(match.client, weapons, 32, &count));
    CHECK(strcmp(weapons[status.weapons[0]].name, "rifle") == 0 && status.weapons[3] == BORESIGHT_NONE);

    // A call that fails takes no event.
    BoresightEvent unsized = {0};
    FAILS(boresight_client_poll_event(match.client, &unsized), VERSION_MISMATCH, "sizeof");
    event_of_kind(match.client, BORESIGHT_EVENT_KIND_MATCH_BEGAN);
    BoresightEvent spawn = event_of_kind(match.client, BORESIGHT_EVENT_KIND_SPAWNED);
    OK(boresight_client_set_look(match.client, spawn.look));
    the_level_can_be_read(match.client);
    players_can_be_drawn_and_traced(match.client);
    the_mode_can_be_read(&match);

    BoresightCamera before = {.size = sizeof before};
    BoresightCamera after = {.size = sizeof after};
    OK(boresight_client_camera(match.client, &before));
    CHECK(fabsf(before.look.yaw - spawn.look.yaw) < 0.01f && before.rounds == 30);
    play(&match, &(BoresightInput){.size = sizeof IDLE, .forward = 1, .buttons = BORESIGHT_BUTTONS_FIRE}, 100);
    play(&match, &IDLE, 20);
    OK(boresight_client_camera(match.client, &after));
    CHECK(after.rounds == 26 && hypotf(after.feet.x - before.feet.x, after.feet.z - before.feet.z) > 1);
    BoresightEvent verdict = event_of_kind(match.client, BORESIGHT_EVENT_KIND_JUDGED);
    CHECK(verdict.agreement == BORESIGHT_AGREEMENT_AGREED && verdict.pellet_count == 1);
    CHECK(verdict.pellets[0] * verdict.direction.x + verdict.pellets[2] * verdict.direction.z > 0.99f);

    FAILS(boresight_client_update_at(match.client, match.time_us - 1, &IDLE), INVALID_ARGUMENT, "run back");
    FAILS(boresight_host_advance(match.host, match.time_us - 1), INVALID_ARGUMENT, "run back");
    FAILS(boresight_client_receive_stream(match.client, (const uint8_t *)"\xFF\xFF\xFF\xFF\xFF\xFF", 6), BAD_CONTENT,
          "malformed");
    FAILS(boresight_client_update_at(match.client, match.time_us, &IDLE), BAD_CONTENT, "malformed");
    OK(boresight_host_disconnect(match.host, match.player, 0));
    boresight_client_destroy(match.client);
    boresight_host_destroy(match.host);
}

static void wrong_calls_give_a_code_and_a_message(void) {
    BoresightClient *client;
    uint8_t bytes[16];
    uint32_t count;
    FAILS(boresight_check_version(BORESIGHT_API_VERSION + 1), VERSION_MISMATCH, "the library of");
    FAILS(boresight_client_create(NULL, NULL, 0, &client), NULL_POINTER, "`profile`");
    CHECK(client == NULL);
    FAILS(boresight_client_create(&ADA, NULL, 0, NULL), NULL_POINTER, "`client`");
    FAILS(boresight_client_create(&ADA, NULL, 5, &client), NULL_POINTER, "`binding`");
    FAILS(boresight_client_create(&(BoresightProfile){.size = sizeof ADA}, NULL, 0, &client), NULL_POINTER, "`name`");
    FAILS(boresight_client_create(&(BoresightProfile){.size = sizeof ADA + 8}, NULL, 0, &client), VERSION_MISMATCH,
          "no newer");
    FAILS(boresight_client_update(NULL, &IDLE), NULL_POINTER, "`client`");
    boresight_client_destroy(NULL);

    OK(boresight_client_create(&ADA, NULL, 0, &client));
    FAILS(boresight_client_update(client, &IDLE), WRONG_STATE, "update_at");
    FAILS(boresight_client_reconnect(client, NULL), WRONG_STATE, "boresight_client_connect");
    FAILS(boresight_client_say(client, "early", false), WRONG_STATE, "no match");
    FAILS(boresight_client_places(client, NULL, 0, &count), WRONG_STATE, "no match");
    FAILS(boresight_client_players(client, NULL, 4, &count), NULL_POINTER, "`items`");
    FAILS(boresight_client_players(client, NULL, 0, NULL), NULL_POINTER, "`count`");
    FAILS(boresight_client_take_datagram(client, bytes, sizeof bytes, &count), BUFFER_TOO_SMALL, "1100");
    FAILS(boresight_client_take_stream(client, NULL, 16, &count), NULL_POINTER, "`buffer`");
    FAILS(boresight_client_update_at(client, UINT64_MAX, &IDLE), INVALID_ARGUMENT, "`time_us`");
    FAILS(boresight_client_update_at(client, 0, &(BoresightInput){.size = sizeof IDLE, .right = NAN}),
          INVALID_ARGUMENT, "`right`");
    FAILS(boresight_client_update_at(client, 0, &(BoresightInput){.size = sizeof IDLE, .slot = 4}), INVALID_ARGUMENT,
          "`slot`");
    FAILS(boresight_client_update_at(client, 0, &(BoresightInput){.size = sizeof IDLE, .buttons = 1u << 20}),
          INVALID_ARGUMENT, "`buttons`");
    BoresightAssistTuning tuning = {.size = sizeof tuning, .selector = 3};
    FAILS(boresight_client_tune_assist(client, &tuning), INVALID_ARGUMENT, "`selector`");
    BoresightStatus status = {.size = sizeof status};
    OK(boresight_client_close(client, BORESIGHT_CLOSE_CODE_KICKED, "rude"));
    FAILS(boresight_client_update_at(client, 0, &IDLE), CLOSED, "rude");
    OK(boresight_client_status(client, &status));
    CHECK(status.state == BORESIGHT_STATE_ENDED && status.close_code == BORESIGHT_CLOSE_CODE_KICKED);
    boresight_client_destroy(client);

    BoresightConnectOptions options = {.size = sizeof options, .address = "127.0.0.1:port"};
    FAILS(boresight_client_connect(&ADA, &options, &client), INVALID_ARGUMENT, "is no address");
    BoresightHost *host;
    BoresightMatchSettings settings = {.size = sizeof settings, .map = "missing.glb"};
    FAILS(boresight_host_create(&settings, &host), BAD_CONTENT, "missing.glb");
    settings = (BoresightMatchSettings){.size = sizeof settings, .fill = 65};
    FAILS(boresight_host_create(&settings, &host), INVALID_ARGUMENT, "`fill`");
}

// Updates until the client has left this state, and returns its status then.
static BoresightStatus leave_state(BoresightClient *client, BoresightState state) {
    BoresightStatus status = {.size = sizeof status, .state = state};
    for (int frame = 0; frame < 3000 && status.state == state; frame++) {
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
        boresight_client_update(client, &IDLE);
        OK(boresight_client_status(client, &status));
    }
    return status;
}

static void a_listen_server_admits_and_refuses(void) {
    BoresightMatchSettings settings = {.size = sizeof settings, .map = "depot", .fill = 2};
    BoresightListenOptions listen = {.size = sizeof listen, .password = "swordfish"};
    BoresightServerInfo info = {.size = sizeof info};
    BoresightServer *server;
    OK(boresight_server_start(&settings, &listen, &server));
    OK(boresight_server_info(server, &info));

    BoresightConnectOptions options = {.size = sizeof options, .address = info.local_address};
    options.fingerprint = info.fingerprint;
    BoresightProfile profile = ADA;
    BoresightClient *client;
    profile.password = "herring";
    OK(boresight_client_connect(&profile, &options, &client));
    BoresightStatus status = leave_state(client, BORESIGHT_STATE_CONNECTING);
    CHECK(status.state == BORESIGHT_STATE_ENDED && status.close_code == BORESIGHT_CLOSE_CODE_WRONG_PASSWORD);
    FAILS(boresight_client_update(client, &IDLE), CLOSED, "password");
    boresight_client_destroy(client);

    profile.password = listen.password;
    OK(boresight_client_connect(&profile, &options, &client));
    CHECK(leave_state(client, BORESIGHT_STATE_CONNECTING).state == BORESIGHT_STATE_PLAYING);
    FAILS(boresight_client_receive_stream(client, NULL, 0), WRONG_STATE, "boresight_client_create");
    OK(boresight_client_reconnect(client, NULL));
    CHECK(leave_state(client, BORESIGHT_STATE_CONNECTING).state == BORESIGHT_STATE_PLAYING);
    boresight_server_destroy(server);
    CHECK(leave_state(client, BORESIGHT_STATE_PLAYING).close_code == BORESIGHT_CLOSE_CODE_SHUTDOWN);
    boresight_client_destroy(client);
}

static void a_look_and_its_direction_agree_in_unreal(void) {
    const float radians = 3.14159265f / 180;
    BoresightAngles look = {30, 20};
    BoresightAngles rotator = boresight_angles_to_unreal(look);
    BoresightVec3 way = boresight_point_to_unreal(boresight_angles_direction(look));
    CHECK(fabsf(way.x - 100 * cosf(rotator.pitch * radians) * cosf(rotator.yaw * radians)) < 0.01f);
    CHECK(fabsf(way.y - 100 * cosf(rotator.pitch * radians) * sinf(rotator.yaw * radians)) < 0.01f);
    CHECK(fabsf(way.z - 100 * sinf(rotator.pitch * radians)) < 0.01f);
    CHECK(fabsf(boresight_angles_towards(boresight_point_from_unreal(way)).yaw - look.yaw) < 0.01f);
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    wrong_calls_give_a_code_and_a_message();
    a_match_is_played_over_the_games_own_transport(arguments[1]);
    a_listen_server_admits_and_refuses();
    a_look_and_its_direction_agree_in_unreal();
    printf("C: %d checks of the API passed\n", checks);
    return EXIT_SUCCESS;
}
