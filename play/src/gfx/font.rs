//! Letters, drawn into one texture when they are first needed.

use std::collections::BTreeMap;

use ab_glyph::{Font as _, FontRef, ScaleFont};

pub const ATLAS_PX: usize = 1024;
/// The middle of an opaque patch, for shapes that are no letters.
pub const SOLID_TEXEL: [f32; 2] = [1.0, 1.0];
const SOLID_PX: usize = 2;
const LARGEST_PX: u8 = 200;

#[derive(Clone, Copy, Debug, Default)]
pub struct Glyph {
    /// Its corner in the atlas.
    pub texel: [f32; 2],
    pub size: [f32; 2],
    /// From the pen, on the baseline, to that corner.
    pub offset: [f32; 2],
    pub advance: f32,
}

pub struct Font {
    face: FontRef<'static>,
    glyphs: BTreeMap<(char, u8), Glyph>,
    /// White, with each letter in the opacity.
    pub atlas: Vec<[u8; 4]>,
    pub has_changed: bool,
    /// Letters fill the atlas in rows.
    next: [usize; 2],
    row_height: usize,
}

impl Font {
    pub fn new() -> Self {
        let face = FontRef::try_from_slice(dejavu::sans::bold()).expect("the embedded font is valid");
        let mut atlas = vec![[255, 255, 255, 0]; ATLAS_PX * ATLAS_PX];
        for row in 0..SOLID_PX {
            atlas[row * ATLAS_PX..][..SOLID_PX].fill([255; 4]);
        }
        Self { face, glyphs: BTreeMap::new(), atlas, has_changed: true, next: [SOLID_PX + 1, 0], row_height: SOLID_PX }
    }

    pub fn glyph(&mut self, letter: char, size_px: f32) -> Glyph {
        let size_px = (size_px.round() as u8).clamp(1, LARGEST_PX);
        // Letters that the face lacks share one box, so strange names cannot fill the map.
        let key = (if self.face.glyph_id(letter).0 == 0 { '\0' } else { letter }, size_px);
        if let Some(glyph) = self.glyphs.get(&key) {
            return *glyph;
        }
        let glyph = self.rasterise(key.0, size_px.into());
        self.glyphs.insert(key, glyph);
        glyph
    }

    fn rasterise(&mut self, letter: char, size_px: f32) -> Glyph {
        let face = self.face.as_scaled(size_px);
        let advance = face.h_advance(face.glyph_id(letter));
        let Some(outline) = face.outline_glyph(face.scaled_glyph(letter)) else {
            return Glyph { advance, ..Glyph::default() };
        };
        let bounds = outline.px_bounds();
        let [left, top] = self.make_room(bounds.width() as usize + 1, bounds.height() as usize + 1);
        outline.draw(|x, y, cover| {
            self.atlas[(top + y as usize) * ATLAS_PX + left + x as usize][3] = (cover * 255.0) as u8;
        });
        self.has_changed = true;
        let size = [bounds.width(), bounds.height()];
        let offset = [bounds.min.x, bounds.min.y];
        Glyph { texel: [left as f32, top as f32], size, offset, advance }
    }

    /// A full atlas starts afresh, which garbles the text of one frame.
    fn make_room(&mut self, width: usize, height: usize) -> [usize; 2] {
        if self.next[0] + width > ATLAS_PX {
            self.next = [0, self.next[1] + std::mem::take(&mut self.row_height)];
        }
        if self.next[1] + height > ATLAS_PX {
            *self = Self::new();
        }
        let corner = self.next;
        self.next[0] = corner[0] + width;
        self.row_height = self.row_height.max(height);
        corner
    }
}
