//! Errors: each call gives a code, and leaves its message for `boresight_last_error`.

use std::cell::Cell;
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use boresight_bindings::SetupError;
use boresight_client::Error;

use crate::enums::BoresightResult;
use crate::text::c_text;

/// The version of this header. It rises whenever the library gains something.
pub const BORESIGHT_API_VERSION: u32 = 1;

const MAX_MESSAGE_BYTES: usize = 2048;

thread_local! {
    // An array needs no destructor, which would keep the library loaded until the thread ends.
    static LAST_ERROR: Cell<[c_char; MAX_MESSAGE_BYTES]> = const { Cell::new([0; MAX_MESSAGE_BYTES]) };
}

/// Why a call gave no result.
#[derive(Clone, Debug)]
pub struct Failure {
    pub code: BoresightResult,
    message: String,
}

impl Failure {
    /// There is nothing to give, which is no error.
    pub const EMPTY: Self = Self { code: BoresightResult::Empty, message: String::new() };

    pub fn new(code: BoresightResult, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(BoresightResult::InvalidArgument, message)
    }

    pub fn wrong_state(message: &str) -> Self {
        Self::new(BoresightResult::WrongState, message)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::NoServer(_) => BoresightResult::NoServer,
            Error::Closed(_) => BoresightResult::Closed,
            Error::Lost => BoresightResult::Lost,
            Error::Unusable(_) => BoresightResult::BadContent,
            _ => BoresightResult::Failed,
        };
        Self::new(code, error)
    }
}

impl From<SetupError> for Failure {
    fn from(error: SetupError) -> Self {
        let code = match error {
            SetupError::OutOfRange(..) | SetupError::Address(..) => BoresightResult::InvalidArgument,
            SetupError::Content(_) | SetupError::Mode(_) => BoresightResult::BadContent,
            _ => BoresightResult::Failed,
        };
        Self::new(code, error)
    }
}

/// Runs the body of an exported function, so that neither an error nor a panic leaves it as anything but a code.
pub fn guard(body: impl FnOnce() -> Result<(), Failure>) -> BoresightResult {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure::new(BoresightResult::Internal, format!("a fault in Boresight: {}", cause.unwrap_or("unknown"))))
    });
    let Err(failure) = outcome else { return BoresightResult::Ok };
    if failure.code != BoresightResult::Empty {
        LAST_ERROR.set(c_text(&failure.message));
    }
    failure.code
}

/// The message of this thread's last error, in English. It is never null, and lasts until the thread's next error.
#[unsafe(no_mangle)]
pub extern "C" fn boresight_last_error() -> *const c_char {
    LAST_ERROR.with(|message| message.as_ptr().cast_const().cast())
}

/// Checks that the library is no older than the header. Pass `BORESIGHT_API_VERSION`.
#[unsafe(no_mangle)]
pub extern "C" fn boresight_check_version(header_version: u32) -> BoresightResult {
    guard(|| {
        if (1..=BORESIGHT_API_VERSION).contains(&header_version) {
            return Ok(());
        }
        let message = format!("the header is of version {header_version}, and the library of {BORESIGHT_API_VERSION}");
        Err(Failure::new(BoresightResult::VersionMismatch, message))
    })
}
