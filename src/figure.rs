//! Plots, as SVG or PNG. The font is embedded, so a machine without any draws the same picture.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::terminal;

pub const FONT: &str = "sans-serif";
pub const INK: RGBColor = RGBColor(40, 40, 40);
pub const GRID: RGBColor = RGBColor(228, 228, 228);
pub const TITLE_HEIGHT_PX: u32 = 40;

pub type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

/// A picture that can be drawn in either format.
pub trait Figure {
    /// The width and the height.
    fn size_px(&self) -> (u32, u32);
    /// Draws it on a white area of that size.
    fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>) -> Drawn<B>;
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Parses a picture's path, so that a wrong name is refused before any work is done.
pub fn path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if has_extension(&path, "svg") || has_extension(&path, "png") { Ok(path) } else { Err("must end in .svg or .png") }
}

/// Draws a figure in the format that the file's name asks for.
pub fn save(path: &Path, figure: &impl Figure) -> Result<()> {
    register_font()?;
    write(path, &if has_extension(path, "svg") { svg(figure)? } else { png(figure)? })
}

pub fn register_font() -> Result<()> {
    plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| anyhow!("the embedded font cannot be read"))
}

/// Writes a picture's file, and says so.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(path, bytes).with_context(|| format!("{}: cannot be written", path.display()))?;
    Ok(writeln!(terminal::stderr(), "wrote {}", path.display())?)
}

fn paint<B: DrawingBackend>(backend: B, figure: &impl Figure) -> Result<()> {
    let area = backend.into_drawing_area();
    let painted = area.fill(&WHITE).and_then(|()| figure.draw(&area)).and_then(|()| area.present());
    painted.map_err(|error| anyhow!("the plot cannot be drawn: {error}"))
}

fn svg(figure: &impl Figure) -> Result<Vec<u8>> {
    let mut text = String::new();
    paint(SVGBackend::with_string(&mut text, figure.size_px()), figure)?;
    Ok(text.into_bytes())
}

fn png(figure: &impl Figure) -> Result<Vec<u8>> {
    let (width, height) = figure.size_px();
    let mut pixels = vec![0; width as usize * height as usize * 3];
    paint(BitMapBackend::with_buffer(&mut pixels, (width, height)), figure)?;
    encode_png(&pixels, (width, height))
}

pub fn encode_png(rgb_pixels: &[u8], (width, height): (u32, u32)) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgb_pixels)?;
    writer.finish()?;
    Ok(bytes)
}

pub fn text_style(size_px: u32) -> TextStyle<'static> {
    (FONT, size_px).into_font().color(&INK)
}

/// Writes the title across the top, and returns the area below it.
pub fn below_title<B: DrawingBackend>(
    area: &DrawingArea<B, Shift>,
    title: &str,
) -> Result<DrawingArea<B, Shift>, DrawingAreaErrorKind<B::ErrorType>> {
    let (top, rest) = area.split_vertically(TITLE_HEIGHT_PX);
    top.draw_text(title, &text_style(19), (16, 12))?;
    Ok(rest)
}

/// A tick's label, with no more digits than it needs.
pub fn tick_label(value: f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}
