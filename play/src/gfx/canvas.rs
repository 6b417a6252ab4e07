//! Flat shapes and text over the world, in pixels from the top left.

use super::Colour;
use super::font::{Font, SOLID_TEXEL};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
}

impl Area {
    pub const fn new(left: f32, top: f32, width: f32, height: f32) -> Self {
        Self { left, top, width, height }
    }

    pub fn centre(&self) -> [f32; 2] {
        [self.left + self.width / 2.0, self.top + self.height / 2.0]
    }

    pub fn holds(&self, [x, y]: [f32; 2]) -> bool {
        self.overlaps(&Self::new(x, y, 0.0, 0.0))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let [x, y] = self.centre();
        let [other_x, other_y] = other.centre();
        2.0 * (x - other_x).abs() < self.width + other.width && 2.0 * (y - other_y).abs() < self.height + other.height
    }

    fn corners(&self) -> [[f32; 2]; 4] {
        let right = self.left + self.width;
        let bottom = self.top + self.height;
        [[self.left, self.top], [right, self.top], [right, bottom], [self.left, bottom]]
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Align {
    Left,
    Centre,
    Right,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct Vertex {
    pixel: [f32; 2],
    texel: [f32; 2],
    colour: Colour,
}

pub struct Canvas {
    /// The whole window.
    pub area: Area,
    /// The height of a line of ordinary text. Layouts count in it, so they suit any window.
    pub em: f32,
    pub(super) vertices: Vec<Vertex>,
    pub(super) font: Font,
}

impl Canvas {
    pub fn new() -> Self {
        Self { area: Area::default(), em: 0.0, vertices: Vec::new(), font: Font::new() }
    }

    pub fn begin(&mut self, width: f32, height: f32) {
        self.area = Area::new(0.0, 0.0, width.max(1.0), height.max(1.0));
        self.em = (height / 42.0).min(width / 70.0).round().max(8.0);
        self.vertices.clear();
    }

    pub fn fill(&mut self, area: Area, colour: Colour) {
        self.quad(area.corners(), [SOLID_TEXEL; 4], colour);
    }

    pub fn line(&mut self, from: [f32; 2], to: [f32; 2], width: f32, colour: Colour) {
        let scale = width / 2.0 / (to[0] - from[0]).hypot(to[1] - from[1]).max(1e-3);
        let beside = |[x, y]: [f32; 2], side: f32| [x + (from[1] - to[1]) * side, y + (to[0] - from[0]) * side];
        let corners = [beside(from, scale), beside(to, scale), beside(to, -scale), beside(from, -scale)];
        self.quad(corners, [SOLID_TEXEL; 4], colour);
    }

    /// A line between two distances from `centre`, at `bearing_deg` anticlockwise from straight up.
    pub fn spoke(&mut self, centre: [f32; 2], bearing_deg: f32, radii: [f32; 2], width: f32, colour: Colour) {
        let (sin, cos) = bearing_deg.to_radians().sin_cos();
        let [from, to] = radii.map(|radius| [centre[0] - sin * radius, centre[1] - cos * radius]);
        self.line(from, to, width, colour);
    }

    /// Writes one line, `size` ems high, with its baseline at `y`.
    pub fn text(&mut self, text: &str, [x, y]: [f32; 2], size: f32, align: Align, colour: Colour) {
        let left = match align {
            Align::Left => x,
            Align::Centre => x - self.width_of(text, size) / 2.0,
            Align::Right => x - self.width_of(text, size),
        };
        for (shift, colour) in [(1.0, Colour::BLACK.faded(colour.shares()[3] * 0.7)), (0.0, colour)] {
            let mut pen = left;
            for letter in text.chars() {
                let glyph = self.font.glyph(letter, size * self.em);
                let left = pen.round() + glyph.offset[0] + shift;
                let top = y.round() + glyph.offset[1] + shift;
                let corners = |left, top| Area::new(left, top, glyph.size[0], glyph.size[1]).corners();
                self.quad(corners(left, top), corners(glyph.texel[0], glyph.texel[1]), colour);
                pen += glyph.advance;
            }
        }
    }

    pub fn width_of(&mut self, text: &str, size: f32) -> f32 {
        text.chars().map(|letter| self.font.glyph(letter, size * self.em).advance).sum()
    }

    /// Breaks text into lines of at most `width` pixels, between words where it can.
    pub fn wrap<'a>(&mut self, mut text: &'a str, size: f32, width: f32) -> Vec<&'a str> {
        let mut lines = Vec::new();
        while !text.is_empty() {
            let mut used = 0.0;
            let too_far = text.char_indices().find(|&(at, letter)| {
                used += self.font.glyph(letter, size * self.em).advance;
                used > width && at > 0
            });
            let end = too_far.map_or(text.len(), |(at, _)| text[..at].rfind(' ').map_or(at, |space| space + 1));
            lines.push(text[..end].trim_end());
            text = &text[end..];
        }
        lines
    }

    fn quad(&mut self, pixels: [[f32; 2]; 4], texels: [[f32; 2]; 4], colour: Colour) {
        self.vertices.extend([0, 1, 2, 0, 2, 3].map(|at| Vertex { pixel: pixels[at], texel: texels[at], colour }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_text_wraps_without_loss_even_if_it_has_no_spaces() {
        let mut canvas = Canvas::new();
        canvas.begin(1280.0, 720.0);
        let text = format!("{}: line 3: unknown field", "/größe".repeat(30));
        let lines = canvas.wrap(&text, 1.0, 200.0);
        assert!(lines.iter().all(|line| canvas.width_of(line, 1.0) <= 200.0));
        assert_eq!(lines.concat().replace(' ', ""), text.replace(' ', ""));
    }

    #[test]
    fn more_letters_than_the_atlas_holds_can_be_written() {
        let mut canvas = Canvas::new();
        canvas.begin(3840.0, 2160.0);
        let letters: String = (' '..'\u{250}').collect();
        canvas.text(&letters, [0.0, 0.0], 9.0, Align::Left, Colour::WHITE);
        assert!(canvas.vertices.iter().all(|vertex| vertex.texel.iter().all(|&texel| texel <= 1024.0)));
    }
}
