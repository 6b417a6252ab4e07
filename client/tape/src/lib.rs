//! A tape holds all that one client was given in a match, and a hash of what it made of that in each frame.
//!
//! Playing it needs no server, file or clock, so it shows that the client core computes alike on any platform.

use std::time::Duration;

use boresight_client::{Angles, Buttons, Client, Error, Profile, Vec3};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

/// One call to the client.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Entry {
    /// Bytes of the server's stream.
    Stream(Vec<u8>),
    /// A datagram, and when it came.
    Datagram(Duration, Vec<u8>),
    /// A frame, and the hash of its [`Output`].
    Frame(FrameInput, u64),
}

/// What the player does in a frame.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FrameInput {
    /// The client's time.
    pub at: Duration,
    /// Yaw and pitch, in degrees.
    pub look: [f32; 2],
    /// Movement ahead.
    pub forward: f32,
    /// The bits of [`Buttons`].
    pub buttons: u16,
}

/// What a client makes of a frame.
#[derive(Debug)]
pub struct Output {
    /// For the stream to the server.
    pub stream: Vec<u8>,
    /// For the server, if a tick has ended.
    pub datagram: Option<Vec<u8>>,
    /// Of those, the camera, the hitboxes, the movers and the counts of shots and corrections.
    pub hash: u64,
}

/// The client that every tape begins with.
pub fn new_client() -> Client {
    Client::new(Profile::new("taped", [7; 32]))
}

/// Plays one frame.
pub fn play_frame(client: &mut Client, frame: FrameInput) -> Output {
    client.edit_input(frame.at, |input| {
        input.look = Angles::new(frame.look[0], frame.look[1]);
        input.forward = frame.forward;
        input.buttons = Buttons(frame.buttons);
    });
    let stream = client.take_stream();
    let datagram = client.take_datagram().map(<[u8]>::to_vec);

    let mut hasher = Xxh3::new();
    hasher.update(&stream);
    hasher.update(datagram.as_deref().unwrap_or_default());
    for number in drawn_points(client).into_iter().flat_map(Vec3::to_array) {
        hasher.update(&number.to_le_bytes());
    }
    let stats = client.stats();
    for count in [stats.shots_compared, stats.shots_agreed, stats.corrections] {
        hasher.update(&count.to_le_bytes());
    }
    Output { stream, datagram, hash: hasher.digest() }
}

fn drawn_points(client: &mut Client) -> Vec<Vec3> {
    let mut points = Vec::new();
    if let Some(camera) = client.camera() {
        points.extend([camera.eye, camera.angles.direction()]);
    }
    if let Some(content) = client.content() {
        let hitboxes = client.players().flat_map(|(_, pose)| content.skeleton().hitboxes(&pose).collect::<Vec<_>>());
        points.extend(hitboxes.flat_map(|hitbox| hitbox.ends));
    }
    if let Some(level) = client.level() {
        points.extend(level.movers().map(|mover| mover.transform.point(Vec3::ZERO)));
    }
    points
}

/// Plays a tape to a new client, and counts the frames whose hash differs.
///
/// # Errors
/// If the client refuses the tape's stream.
pub fn count_mismatches(tape: &[Entry]) -> Result<usize, Error> {
    let mut client = new_client();
    let mut mismatches = 0;
    for entry in tape {
        match entry {
            Entry::Stream(bytes) => client.receive_stream(bytes)?,
            Entry::Datagram(at, bytes) => client.receive_datagram(*at, bytes),
            Entry::Frame(input, hash) => mismatches += usize::from(play_frame(&mut client, *input).hash != *hash),
        }
    }
    Ok(mismatches)
}

/// A tape as it is stored.
pub fn encode(tape: &[Entry]) -> Option<Vec<u8>> {
    bincode::serde::encode_to_vec(tape, bincode::config::standard()).ok()
}

/// A stored tape.
pub fn decode(bytes: &[u8]) -> Option<Vec<Entry>> {
    let config = bincode::config::standard().with_limit::<{ 16 << 20 }>();
    bincode::serde::decode_from_slice(bytes, config).ok().map(|(tape, _)| tape)
}
