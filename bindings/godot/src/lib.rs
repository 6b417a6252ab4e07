//! Boresight's extension for Godot 4. The nodes that a game uses are in `addon`, in GDScript, on top of these classes.
//!
//! Godot's axes and units are Boresight's own. Comments on exported items appear in Godot's editor.

mod convert;
mod events;
mod geometry;
mod level;
mod match_state;
mod pose;
mod rig;
mod session;
mod settings;
mod view;

#[allow(unsafe_code, missing_docs)]
mod entry {
    use godot::prelude::*;

    struct Boresight;

    #[gdextension]
    unsafe impl ExtensionLibrary for Boresight {}
}
