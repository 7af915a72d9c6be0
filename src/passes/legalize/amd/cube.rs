//! The face of a cube map that a direction points to, by the table of Vulkan's "Cube Map Face Selection".

use crate::base::Id;
use crate::edit::Cursor;
use crate::ir::Type;
use crate::spec::{Glsl, Op};

/// A direction, taken apart. Of equally long components, z wins over y and y over x.
struct Direction {
    float: Id,
    components: [Id; 3],
    is_negative: [Id; 3],
    is_z_major: Id,
    is_y_over_x: Id,
    longest: Id,
}

impl Direction {
    fn new(at: &mut Cursor, mut vector: Id) -> Option<Self> {
        // The extension's text asks for a pointer in one place, and compilers pass a value.
        if let Some(ty) = at.module.pointee(vector) {
            vector = at.add(Op::Load, ty, &[vector]);
        }
        let float = at.module.value_lanes(vector).filter(|lanes| lanes.count == 3)?.component;
        if at.module.decode_type(float) != (Type::Float { width: 32, encoding: None }) {
            return None;
        }
        let (boolean, zero) = (at.module.bool_type(), at.module.null(float));
        let components = [0, 1, 2].map(|lane| at.extract(float, vector, lane));
        let is_negative = components.map(|component| at.add(Op::FOrdLessThan, boolean, &[component, zero]));
        let [x, y, z] = components.map(|component| at.glsl(Glsl::FAbs, float, &[component]));
        let is_y_over_x = at.add(Op::FOrdGreaterThanEqual, boolean, &[y, x]);
        let longer = at.select(is_y_over_x, y, x);
        let is_z_major = at.add(Op::FOrdGreaterThanEqual, boolean, &[z, longer]);
        let longest = at.select(is_z_major, z, longer);
        Some(Self { float, components, is_negative, is_z_major, is_y_over_x, longest })
    }

    /// Chooses among a value for each face, in the order +X, -X, +Y, -Y, +Z, -Z.
    fn by_face(&self, at: &mut Cursor, faces: [Id; 6]) -> Id {
        let [x, y, z] = [0, 1, 2].map(|axis| match (faces[2 * axis], faces[2 * axis + 1]) {
            (positive, negative) if positive == negative => positive,
            (positive, negative) => at.select(self.is_negative[axis], negative, positive),
        });
        let minor = at.select(self.is_y_over_x, y, x);
        at.select(self.is_z_major, z, minor)
    }

    fn constant(&self, at: &mut Cursor, value: f32) -> Id {
        at.module.scalar_constant(self.float, value.to_bits().into())
    }
}

pub fn face_index(at: &mut Cursor, vector: Id) -> Option<Id> {
    let direction = Direction::new(at, vector)?;
    let numbers = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|number| direction.constant(at, number));
    Some(direction.by_face(at, numbers))
}

pub fn face_coordinates(at: &mut Cursor, ty: Id, vector: Id) -> Option<Id> {
    let direction = Direction::new(at, vector)?;
    let Direction { float, components: [x, _, z], longest, .. } = direction;
    let [minus_x, minus_y, minus_z] = direction.components.map(|component| at.add(Op::FNegate, float, &[component]));
    let half = direction.constant(at, 0.5);
    let across = [minus_z, z, x, x, x, minus_x];
    let down = [minus_y, minus_y, z, minus_z, minus_y, minus_y];
    let coordinates = [across, down].map(|faces| {
        let along = direction.by_face(at, faces);
        let ratio = at.add(Op::FDiv, float, &[along, longest]);
        at.glsl(Glsl::Fma, float, &[ratio, half, half])
    });
    Some(at.add(Op::CompositeConstruct, ty, &coordinates))
}
