//! The numbers in a glTF file's buffers: plain, quantised or sparse.
//!
//! Elements are fetched one by one, so the work follows the triangles, however many vertices go unused. The `gltf`
//! crate's readers are not used, since they panic on sizes that do not fit.

use std::borrow::Cow;

use boresight_shared::level::MAX_TRIANGLES;
use boresight_shared::math::Limit;

use super::error::{GltfError, item};
use super::schema::GltfRoot;

/// A file's JSON and its buffers.
pub struct GltfData<'a> {
    pub root: &'a GltfRoot,
    pub buffers: Vec<Cow<'a, [u8]>>,
}

#[derive(Clone, Copy, PartialEq)]
enum ComponentType {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl ComponentType {
    fn of_code(code: u32) -> Option<Self> {
        Some(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return None,
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// An `f32` holds every index within the limits exactly.
    fn decode(self, bytes: &[u8], normalized: bool) -> f32 {
        let bits = bytes[..self.size()].iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
        let (value, greatest) = match self {
            Self::I8 => (f32::from(bits as i8), 127.0),
            Self::U8 => (bits as f32, 255.0),
            Self::I16 => (f32::from(bits as i16), 32767.0),
            Self::U16 => (bits as f32, 65535.0),
            Self::U32 => return bits as f32,
            Self::F32 => return f32::from_bits(bits),
        };
        if normalized { (value / greatest).at_least(-1.0) } else { value }
    }
}

/// Elements that are known to lie within their bytes.
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    count: usize,
    component: ComponentType,
}

impl Elements<'_> {
    fn get<const N: usize>(&self, index: usize, normalized: bool) -> [f32; N] {
        let element = &self.bytes[index * self.stride..];
        std::array::from_fn(|part| self.component.decode(&element[part * self.component.size()..], normalized))
    }

    /// The place of a number in a rising list of them.
    fn find(&self, wanted: usize) -> Option<usize> {
        let mut range = 0..self.count;
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            let [value] = self.get(middle, false);
            match (value as usize).cmp(&wanted) {
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Less => range.start = middle + 1,
                std::cmp::Ordering::Greater => range.end = middle,
            }
        }
        None
    }
}

/// An accessor whose elements have `N` components.
pub struct Accessor<'a, const N: usize> {
    index: usize,
    pub count: usize,
    normalized: bool,
    /// Without them, every element that is not replaced is zero.
    base: Option<Elements<'a>>,
    sparse: Option<Replacements<'a>>,
}

struct Replacements<'a> {
    indices: Elements<'a>,
    values: Elements<'a>,
}

impl<const N: usize> Accessor<'_, N> {
    pub fn get(&self, element: usize) -> Result<[f32; N], GltfError> {
        if element >= self.count {
            return Err(GltfError::MissingElement { accessor: self.index, element });
        }
        if let Some(sparse) = &self.sparse
            && let Some(place) = sparse.indices.find(element)
        {
            return Ok(sparse.values.get(place, self.normalized));
        }
        Ok(self.base.as_ref().map_or([0.0; N], |base| base.get(element, self.normalized)))
    }
}

impl GltfData<'_> {
    pub fn accessor<const N: usize>(&self, index: usize) -> Result<Accessor<'_, N>, GltfError> {
        let accessor = item(&self.root.accessors, "accessor", index)?;
        if !matches!((accessor.shape.as_str(), N), ("SCALAR", 1) | ("VEC3", 3) | ("VEC4", 4) | ("MAT4", 16)) {
            return Err(GltfError::WrongType(index));
        }
        if accessor.count > 3 * MAX_TRIANGLES {
            return Err(GltfError::PastBuffer(index));
        }
        let elements = |view, offset, count, type_code, components| {
            let component = ComponentType::of_code(type_code).ok_or(GltfError::WrongType(index))?;
            self.elements(view, offset, count, component, components).ok_or(GltfError::PastBuffer(index))
        };
        let offset = accessor.byte_offset.unwrap_or(0);
        let base = accessor.buffer_view.map(|view| elements(view, offset, accessor.count, accessor.component_type, N));
        let sparse = match &accessor.sparse {
            Some(sparse) => {
                let indices = &sparse.indices;
                let values = &sparse.values;
                Some(Replacements {
                    indices: elements(
                        indices.buffer_view,
                        indices.byte_offset,
                        sparse.count,
                        indices.component_type,
                        1,
                    )?,
                    values: elements(values.buffer_view, values.byte_offset, sparse.count, accessor.component_type, N)?,
                })
            }
            None => None,
        };
        Ok(Accessor { index, count: accessor.count, normalized: accessor.normalized, base: base.transpose()?, sparse })
    }

    pub fn optional_accessor<const N: usize>(
        &self,
        index: Option<usize>,
    ) -> Result<Option<Accessor<'_, N>>, GltfError> {
        index.map(|index| self.accessor(index)).transpose()
    }

    fn elements(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        component: ComponentType,
        components: usize,
    ) -> Option<Elements<'_>> {
        let view = self.root.buffer_views.get(view)?;
        let buffer = self.buffers.get(view.buffer)?;
        let bytes = buffer.get(view.byte_offset.unwrap_or(0)..)?.get(..view.byte_length)?.get(offset..)?;
        let size = component.size() * components;
        let stride = view.byte_stride.unwrap_or(size).max(size);
        let needed = if count == 0 { 0 } else { (count - 1).checked_mul(stride)?.checked_add(size)? };
        (needed <= bytes.len()).then_some(Elements { bytes, stride, count, component })
    }
}
