//! A Luau VM that guards against a script's mistakes: no files or clock, and a budget of steps and memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Error, Function, Lua, LuaOptions, MultiValue, Result, StdLib, Table, Value, VmState};

/// What Luau calls the script in its messages.
pub const CHUNK_NAME: &str = "script";
/// A step is a call or one turn of a loop. These take some milliseconds.
const STEPS_PER_TICK: i64 = 200_000;
const STEPS_AT_START: i64 = 500_000;
const MAX_MEMORY_BYTES: usize = 16 << 20;
const MAX_SOURCE_BYTES: usize = 256 << 10;
/// Garbage is collected once there may be as much of it as of live data, and at least this much.
const MIN_GARBAGE_BYTES: usize = 256 << 10;
/// Each reaches files, the clock or the collector.
const REMOVED_GLOBALS: [&str; 7] =
    ["require", "loadstring", "getfenv", "setfenv", "collectgarbage", "gcinfo", "newproxy"];

/// The steps that one call of a library function costs, given its arguments.
type Cost = fn(&MultiValue) -> usize;

/// The library functions that can run for long without taking a step or memory.
const COSTLY_FUNCTIONS: [(&str, &[&str], Cost); 5] = [
    ("string", &["find", "match", "gmatch", "gsub", "split"], |arguments| {
        length_of(arguments.front()).saturating_pow(2) / 256
    }),
    ("table", &["find", "remove", "clear", "maxn"], |arguments| length_of(arguments.front()) / 16),
    ("table", &["insert"], |arguments| if arguments.len() > 2 { length_of(arguments.front()) / 16 } else { 0 }),
    ("table", &["sort"], |arguments| length_of(arguments.front()).saturating_mul(2)),
    ("table", &["move"], |arguments| (number_of(arguments.get(2)) - number_of(arguments.get(1))) as usize / 4),
];

#[derive(Clone, Debug)]
struct StepsLeft(Arc<AtomicI64>);

impl StepsLeft {
    /// It goes on failing once the steps are used up, so that `pcall` cannot keep a loop alive.
    fn spend(&self, steps: usize) -> Result<()> {
        let steps = steps.min(i32::MAX as usize) as i64;
        if self.0.fetch_sub(steps, Ordering::Relaxed) >= steps {
            return Ok(());
        }
        Err(Error::runtime(format!("the script takes over {STEPS_PER_TICK} steps in one tick; does a loop never end?")))
    }
}

/// Takes steps from the tick's budget, for work that the host does for the script.
pub fn spend(lua: &Lua, steps: usize) -> Result<()> {
    lua.app_data_ref::<StepsLeft>().map_or(Ok(()), |left| left.spend(steps))
}

#[derive(Debug)]
pub struct Sandbox {
    pub lua: Lua,
    steps_left: StepsLeft,
    /// The memory in use after the last collection.
    live_bytes: usize,
}

impl Sandbox {
    pub fn new() -> Result<Self> {
        let libraries = StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::BIT | StdLib::MATH | StdLib::VECTOR;
        let lua = Lua::new_with(libraries, LuaOptions::default())?;
        // The collector is paced by the wall clock, which would change the order of a table's keys from run to run.
        lua.gc_stop();
        // The interrupt stops a script sooner, and can say where. This limit stops a single vast allocation.
        lua.set_memory_limit(2 * MAX_MEMORY_BYTES)?;
        for name in REMOVED_GLOBALS {
            lua.globals().raw_remove(name)?;
        }
        charge_for_costly_functions(&lua)?;

        let steps_left = StepsLeft(Arc::new(AtomicI64::new(STEPS_AT_START)));
        lua.set_app_data(steps_left.clone());
        let counter = steps_left.clone();
        lua.set_interrupt(move |lua| {
            let checked = counter.spend(1).and_then(|()| check_memory(lua));
            checked.map(|()| VmState::Continue).map_err(|error| at_running_line(lua, error))
        });
        Ok(Self { live_bytes: lua.used_memory(), lua, steps_left })
    }

    pub fn compile(&self, source: &str) -> Result<Function> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(Error::runtime(format!("the script is larger than the limit of {MAX_SOURCE_BYTES} bytes")));
        }
        // Luau would take it for the end of the script, and say nothing.
        if let Some((before, _)) = source.split_once('\0') {
            let line = before.split('\n').count();
            return Err(Error::runtime(format!("{CHUNK_NAME}:{line}: the script has a NUL character here")));
        }
        // The compiler would otherwise call its own `table.insert`, and not the one that is charged for.
        let compiler = Compiler::new().set_disabled_builtins(["table.insert"]);
        let chunk = self.lua.load(source).set_name(format!("={CHUNK_NAME}")).set_mode(ChunkMode::Text);
        chunk.set_compiler(compiler).into_function()
    }

    pub fn begin_tick(&self) {
        self.steps_left.0.store(STEPS_PER_TICK, Ordering::Relaxed);
    }

    /// Collects garbage if that is due. It fails if the script has caught the error of a limit.
    pub fn after_call(&mut self) -> Result<()> {
        self.steps_left.spend(0)?;
        let room_bytes = MAX_MEMORY_BYTES.saturating_sub(self.live_bytes);
        let allowed_garbage_bytes = self.live_bytes.max(MIN_GARBAGE_BYTES).min(room_bytes / 2);
        if self.lua.used_memory() > self.live_bytes + allowed_garbage_bytes {
            self.lua.gc_collect()?;
            // A collection sets the collector going again.
            self.lua.gc_stop();
            self.live_bytes = self.lua.used_memory();
            self.steps_left.spend(self.live_bytes / 1024)?;
        }
        check_memory(&self.lua)
    }
}

pub fn out_of_memory() -> String {
    format!("the script uses over {} MiB of memory", MAX_MEMORY_BYTES >> 20)
}

/// The traceback of an interrupt leaves out the function that was running.
fn at_running_line(lua: &Lua, error: Error) -> Error {
    match (lua.inspect_stack(0, |frame| frame.current_line()).flatten(), error) {
        (Some(line), Error::RuntimeError(cause)) => Error::runtime(format!("{CHUNK_NAME}:{line}: {cause}")),
        (_, error) => error,
    }
}

fn check_memory(lua: &Lua) -> Result<()> {
    if lua.used_memory() <= MAX_MEMORY_BYTES { Ok(()) } else { Err(Error::runtime(out_of_memory())) }
}

fn charge_for_costly_functions(lua: &Lua) -> Result<()> {
    for (library, names, cost) in COSTLY_FUNCTIONS {
        let library: Table = lua.globals().get(library)?;
        for &name in names {
            let original: Function = library.get(name)?;
            let charged = lua.create_function(move |lua, arguments: MultiValue| {
                spend(lua, cost(&arguments).saturating_add(2))?;
                original.call::<MultiValue>(arguments)
            })?;
            library.set(name, charged)?;
        }
    }
    Ok(())
}

fn length_of(value: Option<&Value>) -> usize {
    match value {
        Some(Value::String(text)) => text.as_bytes().len(),
        Some(Value::Table(table)) => table.raw_len(),
        _ => 0,
    }
}

fn number_of(value: Option<&Value>) -> f64 {
    value.and_then(|value| value.as_number().or(value.as_integer().map(|whole| whole as f64))).unwrap_or(0.0)
}
