//! The correlation about zero of two series, in constant space.

use boresight_shared::math::Limit;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Correlation {
    pub count: u32,
    cause_squares: f32,
    effect_squares: f32,
    products: f32,
}

impl Correlation {
    pub fn add(&mut self, cause: f32, effect: f32) {
        self.count += 1;
        self.cause_squares += cause * cause;
        self.effect_squares += effect * effect;
        self.products += cause * effect;
    }

    /// The root mean square of the cause. Where it is small there was nothing to answer.
    pub fn cause_size(&self) -> f32 {
        (self.cause_squares / self.count.max(1) as f32).sqrt()
    }

    /// From −1 to 1, and 0 if either series is still.
    pub fn get(&self) -> f32 {
        self.products / (self.cause_squares * self.effect_squares).sqrt().at_least(1e-9)
    }
}
