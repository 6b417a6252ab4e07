//! Asks the processor for memory before it is read. This changes no result.
//!
//! A server sleeps between ticks, so each tick begins with cold caches, and would wait for one cache line after another.

const LINE_BYTES: usize = 64;
/// The processor follows a longer run of memory by itself.
const MAX_BYTES: usize = 8 << 10;
const INTO_L1: i32 = 0;

/// Begins to load `value`, but not what it points to.
#[inline]
pub fn prefetch<T: ?Sized>(value: &T) {
    let first = std::ptr::from_ref(value).cast::<u8>();
    let into_line = first.addr() % LINE_BYTES;
    for offset in (0..into_line + size_of_val(value).min(MAX_BYTES)).step_by(LINE_BYTES) {
        branches::prefetch_read_data::<u8, INTO_L1>(first.wrapping_add(offset));
    }
}
