//! Reads and writes the caller's memory.
//!
//! Each function here is sound if its pointers are null or valid for the lengths that the caller states.

use std::ffi::{CStr, c_char};
use std::path::PathBuf;

use crate::enums::BoresightResult;
use crate::result::{Failure, guard};

/// The length of the `size` that each struct begins with.
const SIZE_BYTES: usize = size_of::<u32>();

/// A struct that can gain fields at its end, since it begins with the size that the caller's header gave it.
///
/// # Safety
/// It is `repr(C)`, begins with `size: u32`, and is valid with every byte zero.
pub unsafe trait Growable: Copy {
    /// Its size in the first release that had it. A later field has to begin at or after this offset.
    const FIRST_SIZE: usize = size_of::<Self>();

    fn zeroed() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

fn null(name: &str) -> Failure {
    Failure::new(BoresightResult::NullPointer, format!("`{name}` is null"))
}

/// The value behind a handle, or another pointer that must not be null.
pub unsafe fn required<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut T, Failure> {
    unsafe { pointer.as_mut() }.ok_or_else(|| null(name))
}

/// Gives the caller a new handle, or null if `make` fails.
pub unsafe fn create<T>(name: &str, out: *mut *mut T, make: impl FnOnce() -> Result<T, Failure>) -> BoresightResult {
    guard(|| {
        let out = unsafe { required(name, out) }?;
        *out = std::ptr::null_mut();
        *out = Box::into_raw(Box::new(make()?));
        Ok(())
    })
}

/// Frees a handle that [`create`] made, unless it is null.
pub unsafe fn destroy<T>(handle: *mut T) {
    guard(|| {
        if !handle.is_null() {
            drop(unsafe { Box::from_raw(handle) });
        }
        Ok(())
    });
}

unsafe fn stated_size<T: Growable>(name: &str, pointer: *const T) -> Result<usize, Failure> {
    if pointer.is_null() {
        return Err(null(name));
    }
    let size = unsafe { pointer.cast::<u32>().read_unaligned() } as usize;
    if (T::FIRST_SIZE..=size_of::<T>()).contains(&size) {
        return Ok(size);
    }
    let message = format!(
        "the `size` of `{name}` is {size}, where this library has {}: set it with sizeof, and use a header that is no newer",
        size_of::<T>()
    );
    Err(Failure::new(BoresightResult::VersionMismatch, message))
}

/// The caller's struct. Fields that its header does not have yet are zero.
pub unsafe fn read<T: Growable>(name: &str, pointer: *const T) -> Result<T, Failure> {
    let size = unsafe { stated_size(name, pointer) }?;
    let mut value = T::zeroed();
    unsafe { pointer.cast::<u8>().copy_to_nonoverlapping((&raw mut value).cast(), size) };
    Ok(value)
}

/// The same, or all zeros for null.
pub unsafe fn read_optional<T: Growable>(name: &str, pointer: *const T) -> Result<T, Failure> {
    if pointer.is_null() { Ok(T::zeroed()) } else { unsafe { read(name, pointer) } }
}

unsafe fn put<T: Growable>(value: &T, to: *mut u8, size: usize) {
    unsafe {
        to.cast::<u32>().write_unaligned(size as u32);
        let fields = std::ptr::from_ref(value).cast::<u8>().add(SIZE_BYTES);
        fields.copy_to_nonoverlapping(to.add(SIZE_BYTES), size - SIZE_BYTES);
    }
}

/// Fills the caller's struct. That is checked before `make` runs, so a bad call takes nothing out of a queue.
pub unsafe fn write<T: Growable>(
    name: &str,
    pointer: *mut T,
    make: impl FnOnce() -> Result<T, Failure>,
) -> Result<(), Failure> {
    let size = unsafe { stated_size(name, pointer) }?;
    unsafe { put(&make()?, pointer.cast(), size) };
    Ok(())
}

/// Fills the caller's array as far as it goes, and counts all of `values`. Its first item's size is its stride.
pub unsafe fn write_list<T: Growable>(
    items: *mut T,
    capacity: u32,
    count: *mut u32,
    values: impl IntoIterator<Item = T>,
) -> Result<(), Failure> {
    let count = unsafe { required("count", count) }?;
    *count = 0;
    let stride = if capacity == 0 { 0 } else { unsafe { stated_size("items", items) }? };
    for value in values {
        if *count < capacity {
            unsafe { put(&value, items.cast::<u8>().add(*count as usize * stride), stride) };
        }
        *count += 1;
    }
    check_room("items", capacity, *count as usize)
}

pub fn check_room(name: &str, capacity: u32, needed: usize) -> Result<(), Failure> {
    if needed <= capacity as usize {
        return Ok(());
    }
    let message = format!("`{name}` has room for {capacity}, and {needed} are needed");
    Err(Failure::new(BoresightResult::BufferTooSmall, message))
}

/// The caller's bytes. With a length of 0 the pointer may be null.
pub unsafe fn bytes<'a>(name: &str, pointer: *const u8, length: u32) -> Result<&'a [u8], Failure> {
    match (length, pointer.is_null()) {
        (0, _) => Ok(&[]),
        (_, true) => Err(null(name)),
        (_, false) => Ok(unsafe { std::slice::from_raw_parts(pointer, length as usize) }),
    }
}

/// A buffer of the caller's, which need not be initialised.
pub struct Buffer {
    start: *mut u8,
    capacity: usize,
}

impl Buffer {
    pub unsafe fn new(start: *mut u8, capacity: u32, needed: usize) -> Result<Self, Failure> {
        if start.is_null() {
            return Err(null("buffer"));
        }
        check_room("buffer", capacity, needed)?;
        Ok(Self { start, capacity: capacity as usize })
    }

    /// Copies as much of `bytes` as fits, and returns how much that is.
    pub fn fill(self, bytes: &[u8]) -> usize {
        let length = bytes.len().min(self.capacity);
        unsafe { bytes.as_ptr().copy_to_nonoverlapping(self.start, length) };
        length
    }
}

/// A text that must be there.
pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str, Failure> {
    if pointer.is_null() {
        return Err(null(name));
    }
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| Failure::invalid(format!("`{name}` is not UTF-8")))
}

/// A text that is left out by being null or empty.
pub unsafe fn optional_text(name: &str, pointer: *const c_char) -> Result<Option<String>, Failure> {
    let text = if pointer.is_null() { "" } else { unsafe { text(name, pointer) }? };
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

pub unsafe fn optional_path(name: &str, pointer: *const c_char) -> Result<Option<PathBuf>, Failure> {
    Ok(unsafe { optional_text(name, pointer) }?.map(PathBuf::from))
}
