//! The cost of one frame of the human aim model.

use boresight_client_sim::human::{Aimer, Device, Focus, Frame, Skill};
use boresight_shared::ids::PlayerId;
use boresight_shared::math::Angles;
use boresight_shared::rng::Seed;

fn main() {
    let mut criterion = criterion::Criterion::default().configure_from_args();
    let mut aimer = Aimer::new(&Seed::from_number(1), Skill::AVERAGE, Device::Mouse);
    let mut frames = 0u32;
    criterion.bench_function("aim step on a strafing enemy", |bencher| {
        bencher.iter(|| {
            frames = frames.wrapping_add(1);
            let angles = Angles::new(0.2 * (frames % 128).abs_diff(64) as f32, 0.0);
            let focus = Focus::Enemy { id: PlayerId(1), angles, radius_deg: 1.2 };
            aimer.step(&Frame {
                elapsed_s: 1.0 / 128.0,
                focus,
                pattern_offset: Angles::ZERO,
                random_offset: Angles::ZERO,
            })
        })
    });
    criterion.final_summary();
}
