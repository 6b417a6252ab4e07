//! Turns the VM's errors into a line and a cause.

use mlua::{Error, FromLuaMulti, Function, IntoLuaMulti, MetaMethod, UserDataMethods, Value};

use super::sandbox::{CHUNK_NAME, out_of_memory};
use crate::mode::ModeError;

/// The most callers that an error names.
const MAX_CALLERS: usize = 4;

#[derive(Debug)]
pub struct ScriptError {
    /// Where it happened, and then the lines that called that.
    lines: Vec<usize>,
    cause: String,
}

impl ScriptError {
    /// An error in what `function` did or returned, where no closer line is known.
    pub fn of_function(function: &Function, cause: String) -> Self {
        Self { lines: Vec::new(), cause }.or_at(function)
    }

    /// The same error, at the start of `function` unless it has a line.
    pub fn or_at(mut self, function: &Function) -> Self {
        if self.lines.is_empty() {
            self.lines.extend(function.info().line_defined);
        }
        self
    }

    pub fn in_file(self, file: &str) -> ModeError {
        let callers: Vec<_> = self.lines.iter().skip(1).take(MAX_CALLERS).map(|line| format!("line {line}")).collect();
        let trail = if callers.is_empty() { String::new() } else { format!(" (called from {})", callers.join(", ")) };
        ModeError::new(self.cause + &trail).at(file, self.lines.first().copied())
    }
}

impl From<Error> for ScriptError {
    fn from(error: Error) -> Self {
        Self { lines: lines_in(&error.to_string()), cause: cause_of(&error) }
    }
}

/// Calls one of the script's functions.
pub fn call<R: FromLuaMulti>(function: &Function, arguments: impl IntoLuaMulti) -> Result<R, ScriptError> {
    function.call(arguments).map_err(|error| ScriptError::from(error).or_at(function))
}

/// Makes it an error to read or set a field that an object lacks. `hints` say what to do instead of setting a field.
/// The hint for the empty name fits any.
pub fn refuse_unknown_fields<T>(
    methods: &mut impl UserDataMethods<T>,
    class: &'static str,
    hints: &'static [(&str, &str)],
) {
    methods.add_meta_function(MetaMethod::Index, move |_, (_, name): (Value, String)| -> mlua::Result<()> {
        Err(Error::runtime(format!("{class} has no field or method `{name}`")))
    });
    methods.add_meta_function(MetaMethod::NewIndex, move |_, (_, name): (Value, String)| -> mlua::Result<()> {
        let hint = hints.iter().find(|(field, _)| *field == name || field.is_empty());
        let hint = hint.map(|(_, hint)| format!("; {hint}")).unwrap_or_default();
        Err(Error::runtime(format!("{class} has no field `{name}` that can be set{hint}")))
    });
}

/// The VM gives places only within its messages and tracebacks, as `script:12:`. The innermost comes first.
fn lines_in(text: &str) -> Vec<usize> {
    let marker = format!("{CHUNK_NAME}:");
    let mut lines: Vec<_> =
        text.split(&marker).skip(1).filter_map(|after| after.split(':').next()?.parse().ok()).collect();
    lines.dedup();
    lines
}

pub fn cause_of(error: &Error) -> String {
    match error {
        Error::CallbackError { cause, .. } => cause_of(cause),
        Error::MemoryError(_) => out_of_memory(),
        Error::BadArgument { to, name, pos, cause } => {
            let method = to.as_deref().and_then(|path| path.rsplit('.').next()).unwrap_or("the function");
            if name.as_deref() == Some("self") {
                return format!("call `{method}` with a colon, as in `thing:{method}(...)`");
            }
            // A method's first argument is the object.
            let number = pos.saturating_sub(usize::from(to.is_some()));
            format!("argument {number} of `{method}`: {}", cause_of(cause))
        }
        Error::FromLuaConversionError { from, to, .. } => format!("expected {}, not {from}", type_name(to)),
        Error::SyntaxError { message, .. } | Error::RuntimeError(message) => without_place(message).to_owned(),
        other => other.to_string(),
    }
}

fn without_place(message: &str) -> &str {
    let message = message.split("\nstack traceback:").next().unwrap_or(message);
    match message.split_once(": ") {
        Some((place, cause)) if place.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok()) => cause,
        _ => message,
    }
}

/// What a script's author calls one of Rust's types.
fn type_name(name: &str) -> &str {
    match name {
        "f32" | "f64" => "a number",
        "u8" | "u16" | "u32" | "i32" => "a whole number in range",
        "String" | "string" => "a text",
        _ if name.starts_with("Vec") => "a list in braces",
        "table" => "a table",
        "function" => "a function",
        other => other,
    }
}
