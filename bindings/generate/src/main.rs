//! Writes `boresight.h` and the C# declarations from the C library's sources.

use std::error::Error;
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    let bindings = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    write_header(&bindings.join("c"))?;
    write_csharp(&bindings.join("c/src"), &bindings.join("csharp/Boresight"))
}

fn write_header(library: &Path) -> Result<(), Box<dyn Error>> {
    let config = cbindgen::Config::from_file(library.join("cbindgen.toml"))?;
    let header = cbindgen::Builder::new().with_config(config).with_src(library.join("src/lib.rs")).generate()?;
    header.write_to_file(library.join("include/boresight.h"));
    Ok(())
}

/// The enums are public as they are. The structs and functions are internal, and wrapped by hand.
fn write_csharp(sources: &Path, folder: &Path) -> Result<(), Box<dyn Error>> {
    let enums = sources.join("enums.rs");
    let enum_source = std::fs::read_to_string(&enums)?;
    let enum_names = enum_source.lines().filter_map(|line| line.strip_prefix("pub enum ")?.strip_suffix(" {"));
    let enums_file = folder.join("Enums.g.cs");
    csharp_builder()
        .input_extern_file(&enums)
        .always_included_types(enum_names)
        .csharp_class_accessibility("public")
        .generate_csharp_file(&enums_file)?;
    let mut text = std::fs::read_to_string(&enums_file)?;
    for name in ["Buttons", "Techniques"] {
        text = text.replace(&format!("public enum {name} "), &format!("[Flags]\n    public enum {name} "));
    }
    std::fs::write(&enums_file, text)?;

    let mut files = sources.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<PathBuf>>>()?;
    files.retain(|file| *file != enums);
    files.sort();
    files
        .iter()
        .fold(csharp_builder(), csbindgen::Builder::input_extern_file)
        .csharp_class_name("Native")
        .csharp_dll_name("boresight_c")
        .csharp_generate_const_filter(|name| name.starts_with("BORESIGHT_"))
        .generate_csharp_file(folder.join("Native.g.cs"))
}

fn csharp_builder() -> csbindgen::Builder {
    csbindgen::Builder::default().csharp_namespace("Boresight").csharp_type_rename(without_prefix_if_enum)
}

fn without_prefix_if_enum(name: String) -> String {
    let is_enum = include_str!("../../c/src/enums.rs").contains(&format!("pub enum {name} {{"));
    name.strip_prefix("Boresight").filter(|_| is_enum).unwrap_or(&name).to_owned()
}
