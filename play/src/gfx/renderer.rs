//! Puts views and the canvas on the screen. The level is uploaded, and its shadows are cast, once.

use anyhow::anyhow;
use boresight_client::{Angles, Vec3};
use miniquad::{
    BlendFactor, BlendState, BlendValue, BufferId, BufferLayout, BufferSource, BufferType, BufferUsage, Comparison,
    Equation, PassAction, Pipeline, PipelineParams, RenderPass, RenderingBackend, ShaderMeta, ShaderSource,
    TextureFormat, TextureId, TextureParams, UniformBlockLayout, UniformDesc, UniformType, UniformsSource,
    VertexAttribute, VertexFormat,
};

use super::font::ATLAS_PX;
use super::{Area, Canvas, Colour, Lens, Mesh, mesh};

/// The most vertices in one draw call.
const BATCH: usize = 3 * 20_000;
const SHADOW_MAP_PX: u32 = 2048;
const SUN: Angles = Angles::new(-145.0, 48.0);
const HAZE: Colour = Colour::hex(0xd3e0ea);
const ZENITH: Colour = Colour::hex(0x2f6fc4);

/// One picture of the world.
pub struct View {
    pub lens: Lens,
    /// Without the level and the sky, it lies over whatever was drawn before.
    pub has_level: bool,
    /// Drawn in order, after the level and before its glass.
    pub mesh: Mesh,
}

#[repr(C)]
struct WorldUniforms {
    /// In the order of [`WORLD_VECTORS`].
    vectors: [[f32; 3]; 8],
    bounds: [f32; 4],
    is_level: f32,
}

const WORLD_VECTORS: [&str; 8] = ["eye", "right", "up", "ahead", "haze", "sun", "sun_right", "sun_up"];

/// Buffers of vertices, each with their number.
type Batches = Vec<(BufferId, usize)>;

pub struct Renderer {
    gl: Box<dyn RenderingBackend>,
    world: Pipeline,
    shadow: Pipeline,
    flat: Pipeline,
    /// Counts up from zero, since the library draws only by index.
    indices: BufferId,
    scratch: BufferId,
    atlas: TextureId,
    shadow_map: TextureId,
    shadow_pass: RenderPass,
    walls: Batches,
    glass: Batches,
    bounds: [f32; 4],
}

impl Renderer {
    pub fn new() -> anyhow::Result<Self> {
        let mut gl = miniquad::window::new_rendering_backend();
        let [world, shadow, flat] = pipelines(gl.as_mut())?;
        let indices: Vec<_> = (0..BATCH as u16).collect();
        let indices = gl.new_buffer(BufferType::IndexBuffer, BufferUsage::Immutable, BufferSource::slice(&indices));
        let room = BufferSource::empty::<mesh::Vertex>(BATCH);
        let scratch = gl.new_buffer(BufferType::VertexBuffer, BufferUsage::Stream, room);
        let mut square = |side_px, format| {
            gl.new_render_texture(TextureParams { width: side_px, height: side_px, format, ..Default::default() })
        };
        let atlas = square(ATLAS_PX as u32, TextureFormat::RGBA8);
        let unused = square(SHADOW_MAP_PX, TextureFormat::RGBA8);
        let shadow_map = square(SHADOW_MAP_PX, TextureFormat::Depth32);
        let shadow_pass = gl.new_render_pass(unused, Some(shadow_map));
        let walls = Vec::new();
        let glass = Vec::new();
        let bounds = [1.0; 4];
        Ok(Self { gl, world, shadow, flat, indices, scratch, atlas, shadow_map, shadow_pass, walls, glass, bounds })
    }

    /// Takes the place of the last level. `bounds` are two opposite corners of a box around it.
    pub fn set_level(&mut self, walls: &Mesh, glass: &Mesh, least: Vec3, most: Vec3) {
        for &(buffer, _) in self.walls.iter().chain(&self.glass) {
            self.gl.delete_buffer(buffer);
        }
        [self.walls, self.glass] = [walls, glass].map(|mesh| {
            let upload = |batch: &[mesh::Vertex]| {
                let source = BufferSource::slice(batch);
                (self.gl.new_buffer(BufferType::VertexBuffer, BufferUsage::Immutable, source), batch.len())
            };
            mesh.0.chunks(BATCH).map(upload).collect()
        });
        let middle = least.lerp(most, 0.5);
        self.bounds = [middle.x, middle.y, middle.z, middle.distance(most) + 2.0];

        self.gl.begin_pass(Some(self.shadow_pass), PassAction::default());
        self.gl.apply_pipeline(&self.shadow);
        let uniforms = self.uniforms(&sun(), true);
        for &(buffer, count) in &self.walls {
            self.gl.apply_bindings_from_slice(&[buffer], self.indices, &[]);
            self.gl.apply_uniforms(UniformsSource::table(&uniforms));
            self.gl.draw(0, count as i32, 1);
        }
        self.gl.end_render_pass();
    }

    pub fn draw(&mut self, views: &[View], canvas: &mut Canvas) {
        self.gl.begin_default_pass(if views.is_empty() { PassAction::default() } else { PassAction::Nothing });
        self.gl.apply_pipeline(&self.world);
        for view in views {
            self.confine(view.lens.area, canvas.area);
            self.draw_view(view);
        }
        if std::mem::take(&mut canvas.font.has_changed) {
            self.gl.texture_update(self.atlas, canvas.font.atlas.as_flattened());
        }
        self.confine(canvas.area, canvas.area);
        self.gl.apply_pipeline(&self.flat);
        self.gl.apply_uniforms(UniformsSource::table(&[canvas.area.width, canvas.area.height]));
        self.stream(&canvas.vertices, self.atlas);
        self.gl.end_render_pass();
        self.gl.commit_frame();
    }

    fn draw_view(&mut self, View { lens, has_level, mesh }: &View) {
        self.gl.clear(has_level.then_some(HAZE.shares().into()), Some(1.0), None);
        if *has_level {
            self.gl.apply_uniforms(UniformsSource::table(&self.uniforms(lens, true)));
            self.draw_batches(&self.walls.clone());
            self.stream(&sky(lens.eye, 4.0 * self.bounds[3] + 100.0).0, self.shadow_map);
        }
        self.gl.apply_uniforms(UniformsSource::table(&self.uniforms(lens, false)));
        self.stream(&mesh.0, self.shadow_map);
        if *has_level {
            self.draw_batches(&self.glass.clone());
        }
    }

    fn draw_batches(&mut self, batches: &Batches) {
        for &(buffer, count) in batches {
            self.gl.apply_bindings_from_slice(&[buffer], self.indices, &[self.shadow_map]);
            self.gl.draw(0, count as i32, 1);
        }
    }

    fn stream<V>(&mut self, vertices: &[V], texture: TextureId) {
        for batch in vertices.chunks(BATCH) {
            self.gl.buffer_update(self.scratch, BufferSource::slice(batch));
            self.gl.apply_bindings_from_slice(&[self.scratch], self.indices, &[texture]);
            self.gl.draw(0, batch.len() as i32, 1);
        }
    }

    /// OpenGL counts from the bottom left.
    fn confine(&mut self, area: Area, window: Area) {
        let [x, y, width, height] =
            [area.left, window.height - area.top - area.height, area.width, area.height].map(|px| px.round() as i32);
        self.gl.apply_viewport(x, y, width, height);
        self.gl.apply_scissor_rect(x, y, width, height);
    }

    fn uniforms(&self, lens: &Lens, is_level: bool) -> WorldUniforms {
        let sun = sun();
        let [red, green, blue, _] = HAZE.shares();
        let right = lens.right * (2.0 * lens.focal_px / lens.area.width);
        let up = lens.up * (2.0 * lens.focal_px / lens.area.height);
        let vectors = [lens.eye, right, up, lens.ahead, Vec3::new(red, green, blue), sun.ahead, sun.right, sun.up];
        WorldUniforms { vectors: vectors.map(Vec3::to_array), bounds: self.bounds, is_level: u8::from(is_level).into() }
    }
}

/// A lens that looks at the sun.
fn sun() -> Lens {
    Lens::new(Vec3::ZERO, SUN, 0.0, 90.0, Area::new(0.0, 0.0, 1.0, 1.0))
}

fn sky(eye: Vec3, radius_m: f32) -> Mesh {
    let mut sky = Mesh::default();
    let horizon = |side: u8| (eye + Angles::new(f32::from(side) * 15.0, 0.0).direction() * radius_m, HAZE);
    for side in 0..24 {
        sky.glow([horizon(side), horizon(side + 1), (eye + Vec3::UP * (radius_m / 2.0), ZENITH)]);
    }
    sky
}

/// For the world, the shadow map and the canvas.
fn pipelines(gl: &mut dyn RenderingBackend) -> anyhow::Result<[Pipeline; 3]> {
    use VertexFormat::{Byte4, Float2, Float3};

    let mut pipeline = |[vertex, fragment]: [&str; 2], uniforms, image: Option<&str>, inputs: [_; 3], depth_write| {
        let images = image.into_iter().map(String::from).collect();
        let meta = ShaderMeta { uniforms: UniformBlockLayout { uniforms }, images };
        let shader = gl.new_shader(ShaderSource::Glsl { vertex, fragment }, meta).map_err(|error| {
            anyhow!("OpenGL 3.2 is needed, and this display says: {}", error.to_string().replace('\n', " "))
        })?;
        let opacity = BlendValue::SourceAlpha;
        let blend = BlendState::new(Equation::Add, BlendFactor::Value(opacity), BlendFactor::OneMinusValue(opacity));
        let depth_test = Comparison::LessOrEqual;
        let params = PipelineParams { depth_test, depth_write, color_blend: Some(blend), ..Default::default() };
        let attributes = inputs.map(|(name, format)| VertexAttribute::new(name, format));
        anyhow::Ok(gl.new_pipeline(&[BufferLayout::default()], &attributes, shader, params))
    };
    let vectors = WORLD_VECTORS.map(|name| (name, UniformType::Float3)).into_iter();
    let uniforms = vectors.chain([("bounds", UniformType::Float4), ("is_level", UniformType::Float1)]);
    let uniforms: Vec<_> = uniforms.map(|(name, kind)| UniformDesc::new(name, kind)).collect();
    let in_world = [("position", Float3), ("normal", Float3), ("colour", Byte4)];
    let on_canvas = [("position", Float2), ("texel", Float2), ("colour", Byte4)];
    let world = [include_str!("world.vert"), include_str!("world.frag")];
    let shadow = [include_str!("shadow.vert"), include_str!("shadow.frag")];
    let flat = [include_str!("flat.vert"), include_str!("flat.frag")];
    Ok([
        pipeline(world, uniforms.clone(), Some("shadow_map"), in_world, true)?,
        pipeline(shadow, uniforms, None, in_world, true)?,
        pipeline(flat, vec![UniformDesc::new("window", UniformType::Float2)], Some("atlas"), on_canvas, false)?,
    ])
}
