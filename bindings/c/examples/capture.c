// Joins a match of capture-the-flag, shoots at the enemy, and walks to its flag.
//
//     capture ADDRESS          plays until it has a kill, a flag and 200 verdicts, with 100 ms added
//     capture ADDRESS VISITS   joins, spawns and leaves that many times

#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "boresight.h"

enum { WANTED_SHOTS = 200, MOST_FRAMES = 60 * 120, MOST_ITEMS = 16 };

// The exit code for a disagreement that came with late commands, as when the machine stalls.
enum { EXIT_DISTURBED = 3 };

typedef struct Game {
    BoresightClient *client;
    BoresightInput input;
    bool has_spawned;
    bool has_taken_flag;
} Game;

// Returns whether the call gave something, and ends the program on an error.
static bool has(BoresightResult result) {
    if (result < BORESIGHT_RESULT_OK) {
        fprintf(stderr, "error %d: %s\n", result, boresight_last_error());
        exit(EXIT_FAILURE);
    }
    return result == BORESIGHT_RESULT_OK;
}

static BoresightAngles look_at(BoresightVec3 from, BoresightVec3 to) {
    return boresight_angles_towards((BoresightVec3){to.x - from.x, to.y - from.y, to.z - from.z});
}

static void take_events(Game *game) {
    BoresightEvent event = {.size = sizeof event};
    while (has(boresight_client_poll_event(game->client, &event))) {
        if (event.kind == BORESIGHT_EVENT_KIND_SPAWNED) {
            has(boresight_client_set_look(game->client, event.look));
            game->has_spawned = true;
        } else if (event.kind == BORESIGHT_EVENT_KIND_ANNOUNCEMENT) {
            puts(event.text);
        }
    }
}

static void aim(Game *game, const BoresightCamera *camera, const BoresightStatus *status) {
    BoresightPose players[MOST_ITEMS] = {{.size = sizeof *players}};
    uint32_t count;
    has(boresight_client_players(game->client, players, MOST_ITEMS, &count));
    for (uint32_t index = 0; index < count; index++) {
        if (players[index].team != status->team) {
            BoresightAngles look = look_at(camera->eye, players[index].chest);
            game->input.turn = (BoresightAngles){look.yaw - camera->angles.yaw, look.pitch - camera->angles.pitch};
            game->input.buttons = BORESIGHT_BUTTONS_FIRE;
        }
    }
}

static void walk_to_flag(Game *game, const BoresightCamera *camera, const BoresightStatus *status) {
    BoresightEntity entities[MOST_ITEMS] = {{.size = sizeof *entities}};
    uint32_t count;
    has(boresight_client_entities(game->client, entities, MOST_ITEMS, &count));
    for (uint32_t index = 0; index < count; index++) {
        const BoresightEntity *flag = &entities[index];
        if (strcmp(flag->kind, "flag") != 0 || flag->team == status->team) {
            continue;
        }
        if (flag->carrier == status->player) {
            game->has_taken_flag = true;
        } else {
            float yaw = look_at(camera->feet, flag->position).yaw - camera->look.yaw - game->input.turn.yaw;
            BoresightVec3 way = boresight_angles_direction((BoresightAngles){yaw, 0});
            game->input.forward = -way.z;
            game->input.right = way.x;
        }
    }
}

static void play_frame(Game *game) {
    has(boresight_client_update(game->client, &game->input));
    take_events(game);

    BoresightStatus status = {.size = sizeof status};
    BoresightCamera camera = {.size = sizeof camera};
    has(boresight_client_status(game->client, &status));
    game->input = (BoresightInput){.size = sizeof game->input};
    if (has(boresight_client_camera(game->client, &camera))) {
        aim(game, &camera, &status);
        walk_to_flag(game, &camera, &status);
    }
    nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
}

static Game join(const char *address, float rtt_ms) {
    BoresightProfile profile = {.size = sizeof profile, .name = "C"};
    BoresightConnectOptions options = {.size = sizeof options, .address = address, .test_rtt_ms = rtt_ms};
    Game game = {.input = {.size = sizeof game.input}};
    has(boresight_client_connect(&profile, &options, &game.client));
    return game;
}

static int capture(const char *address) {
    Game game = join(address, 100);
    BoresightStats stats = {.size = sizeof stats};
    uint64_t late_before_first_shot = 0;
    bool is_done = false;
    for (int frame = 0; frame < MOST_FRAMES && !is_done; frame++) {
        play_frame(&game);
        has(boresight_client_stats(game.client, &stats));
        if (stats.shots_fired == 0) {
            late_before_first_shot = stats.commands_sent - stats.commands_on_time;
        }
        is_done = stats.kills > 0 && game.has_taken_flag && stats.shots_compared > WANTED_SHOTS;
    }
    boresight_client_destroy(game.client);

    unsigned late = (unsigned)(stats.commands_sent - stats.commands_on_time - late_before_first_shot);
    printf("C: %u kills, flag %s, %u of %u shots agreed, %u hit, %u late commands, round trip %.0f ms\n",
           (unsigned)stats.kills, game.has_taken_flag ? "taken" : "not taken", (unsigned)stats.shots_agreed,
           (unsigned)stats.shots_compared, (unsigned)stats.shots_hit, late, (double)stats.round_trip_ms);
    if (is_done && stats.shots_agreed != stats.shots_compared && late > 0) {
        return EXIT_DISTURBED;
    }
    return is_done && stats.shots_agreed == stats.shots_compared ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int visit(const char *address, int visits) {
    int spawns = 0;
    for (int visit = 0; visit < visits; visit++) {
        Game game = join(address, 0);
        for (int frame = 0; frame < MOST_FRAMES && !game.has_spawned; frame++) {
            play_frame(&game);
        }
        spawns += game.has_spawned;
        boresight_client_destroy(game.client);
    }
    printf("C: spawned in %d of %d visits\n", spawns, visits);
    return spawns == visits ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int count, char **arguments) {
    if (count < 2) {
        fputs("usage: capture ADDRESS [VISITS]\n", stderr);
        return 2;
    }
    has(boresight_check_version(BORESIGHT_API_VERSION));
    return count > 2 ? visit(arguments[1], atoi(arguments[2])) : capture(arguments[1]);
}
